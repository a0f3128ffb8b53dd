package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"

	"plughost/domain/plugin"
	"plughost/migrations"
)

const (
	postgresDriver = "pgx"
	// maxWriters and maxReaders are separate pools, so that a transaction can always read beside itself.
	maxWriters = 6
	// statementPatience is far past any statement of a running node.
	statementPatience = 30 * time.Second
	// upkeepPatience is for migrations, and for moving a whole database.
	upkeepPatience = 24 * time.Hour
)

// OpenPostgres migrates the database and checks the master key against it or, for a new one, adopts the key.
// Any number of nodes may do so at once. One that it refuses is left as it was.
func OpenPostgres(ctx context.Context, p Postgres, key []byte) (*DB, error) {
	v, err := newVault(key)
	if err != nil {
		return nil, err
	}
	db := &DB{postgres: &p, vault: v, audited: func(plugin.UserID) {}}
	var admitted atomic.Bool
	admit := func(ctx context.Context, conn *pgx.Conn) error {
		err := hold(ctx, conn, "pg_try_advisory_lock_shared", lockUse, "a restore or a key rotation is under way")
		if err != nil || !admitted.Load() {
			return err
		}
		return stillFits(ctx, conn, v)
	}
	upkeep := &DB{vault: v, writer: p.pool(2, upkeepPatience, admit), audited: db.audited}
	upkeep.reader = upkeep.writer
	defer upkeep.Close()
	if err := upkeep.preparePostgres(ctx); err != nil {
		return nil, p.failure(err)
	}
	admitted.Store(true)
	db.writer, db.reader = p.pool(maxWriters, statementPatience, admit), p.pool(maxReaders, statementPatience, admit)
	if err := db.Ping(ctx); err != nil {
		return nil, errors.Join(p.failure(err), db.Close())
	}
	return db, nil
}

// stillFits refuses a node whose database was upgraded, or got another key, while it was cut off.
func stillFits(ctx context.Context, conn *pgx.Conn, v *vault) error {
	if err := hold(ctx, conn, "pg_try_advisory_lock_shared", lockFormat, "a newer plughost is upgrading it"); err != nil {
		return err
	}
	var format int
	var check []byte
	if err := conn.QueryRow(ctx, `SELECT (`+storedFormat+`), vault_check FROM host`).Scan(&format, &check); err != nil {
		return err
	}
	return cmp.Or(refuseNewer(format, migrations.Postgres{}.Latest()), v.verify(check))
}

// failure is for whoever runs the command, who needs the cause and not what a caller of the API is told.
func (p Postgres) failure(err error) error {
	if both, ok := err.(interface{ Unwrap() []error }); ok && errors.Is(both.Unwrap()[0], ErrUnavailable) {
		err = both.Unwrap()[1]
	}
	return fmt.Errorf("open %s: %w", p, err)
}

// pool connects on first use, and keeps its connections. admit, if not nil, may refuse each new one.
func (p Postgres) pool(size int, patience time.Duration, admit func(context.Context, *pgx.Conn) error) *sqlx.DB {
	config := p.Config()
	// The repositories' locks rely on the first. With the second, a node that freezes loses its locks.
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(patience.Milliseconds())
	connector := stdlib.GetConnector(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) (err error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
			err = fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
		} else if admit != nil {
			err = admit(ctx, conn)
		}
		if err != nil {
			_ = conn.Close(ctx)
		}
		return err
	}))
	pool := sqlx.NewDb(sql.OpenDB(pgConnector{connector, patience}), postgresDriver)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

// preparePostgres lets one node at a time look, migrate and adopt its key. Goose's own lock would leave the look
// and the key outside it.
func (db *DB) preparePostgres(ctx context.Context) error {
	turn, err := db.writer.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }()
	if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock(?, 0)`, lockMigration); err != nil {
		return err
	}
	// An older node would go on writing in its own format.
	err = db.migratePostgres(ctx, func() error {
		return insist(func() pgx.Row { return turn.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock(?, 0)`, lockFormat) },
			"this version must upgrade it, and nodes of an older one are using it; stop every node first")
	})
	if err != nil {
		return err
	}
	return db.adoptKey(ctx)
}

// migratePostgres changes nothing of a database that is newer, another program's, or sealed with another key.
// If there is anything to do, it first calls beAlone.
func (db *DB) migratePostgres(ctx context.Context, beAlone func() error) error {
	stored := &Stored{db: db}
	err := stored.readHead(ctx)
	if err == nil && stored.Sealed() {
		err = db.vault.verify(stored.check)
	}
	if err != nil && !errors.Is(err, ErrNoDatabase) {
		return err
	}
	if stored.format == (migrations.Postgres{}).Latest() {
		return nil
	}
	if err := beAlone(); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db.writer.DB, migrations.Postgres{})
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

// checkVacant says why a schema with no install in it cannot take one. Locks and notifications are the whole
// database's, so that can hold only one; and a node with another search_path must not start a second, empty one.
func checkVacant(ctx context.Context, db *sqlx.DB, tables []string) error {
	var other string
	var mayCreate bool
	err := db.QueryRowContext(ctx, `
		SELECT coalesce(max(schemaname), ''), coalesce(has_schema_privilege(current_schema(), 'CREATE'), FALSE)
		FROM pg_tables WHERE tablename = 'package_parts' AND schemaname IS DISTINCT FROM current_schema()`).Scan(&other, &mayCreate)
	foreign := slices.DeleteFunc(slices.Clone(tables), isVersionTable)
	switch {
	case err != nil:
		return err
	case other != "":
		return fmt.Errorf("its schema %q holds an install, and a database can hold only one; name that schema in search_path, or use another database", other)
	case len(foreign) > 0:
		return fmt.Errorf("it holds tables that are not plughost's, such as %s; give plughost a database or a schema of its own", foreign[0])
	case !mayCreate:
		return errors.New("this account may not create tables there; make it the owner of the database, or of a schema in its search_path")
	}
	return nil
}

// beginSnapshot returns a transaction that reads PostgreSQL as of one moment.
func (db *DB) beginSnapshot(ctx context.Context) (*sqlx.Tx, error) {
	return db.reader.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
}

// Postgres returns where the database is, or nil for SQLite.
func (db *DB) Postgres() *Postgres { return db.postgres }

// onPostgres takes a transaction or a pool.
func onPostgres(handle interface{ DriverName() string }) bool {
	return handle.DriverName() == postgresDriver
}

// tablesOf lists the tables of a database, by name.
func tablesOf(ctx context.Context, from sqlx.ExtContext) (tables []string, err error) {
	query := `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name`
	if onPostgres(from) {
		query = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename`
	}
	err = sqlx.SelectContext(ctx, from, &tables, query)
	return tables, err
}
