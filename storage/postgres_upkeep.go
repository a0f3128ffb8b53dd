package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// leavingTime outlasts the moment for which the server keeps the locks of a process that has just ended.
const leavingTime = time.Second

// insist returns the refusal unless try, which selects whether it got a lock, soon does.
func insist(try func() pgx.Row, refusal string) error {
	for deadline := time.Now().Add(leavingTime); time.Now().Before(deadline); time.Sleep(leavingTime / 20) {
		var taken bool
		if err := try().Scan(&taken); taken || err != nil {
			return err
		}
	}
	return errors.New(refusal)
}

// hold takes a lock for as long as the connection lasts.
func hold(ctx context.Context, conn *pgx.Conn, function string, lock int, refusal string) error {
	return insist(func() pgx.Row { return conn.QueryRow(ctx, `SELECT `+function+`($1, 0)`, lock) }, refusal)
}

// ClaimPostgres opens the database for a restore or a rotation, and changes nothing. It refuses while a node runs,
// and keeps nodes out until it is closed.
func ClaimPostgres(ctx context.Context, p Postgres, key []byte) (db *DB, sealed bool, err error) {
	db = &DB{postgres: &p, audited: func(plugin.UserID) {}}
	if db.vault, err = newVault(key); err != nil {
		return nil, false, err
	}
	db.writer = p.pool(1, upkeepPatience, func(ctx context.Context, conn *pgx.Conn) error {
		return hold(ctx, conn, "pg_try_advisory_lock", lockUse, "it is in use; stop every node first")
	})
	db.reader = db.writer
	stored := &Stored{db: db}
	if err := stored.readHead(ctx); err != nil && !errors.Is(err, ErrNoDatabase) {
		return nil, false, errors.Join(p.failure(err), db.Close())
	}
	return db, stored.Sealed(), nil
}

// Upgrade checks the key of a database that was claimed, and migrates it.
func (db *DB) Upgrade(ctx context.Context) error {
	return db.migratePostgres(ctx, func() error { return nil })
}

// InspectPostgres is Inspect for a cluster's database.
func InspectPostgres(ctx context.Context, p Postgres) (*Stored, error) {
	s := &Stored{db: &DB{postgres: &p, reader: p.pool(1, upkeepPatience, nil)}}
	if err := s.readHead(ctx); err != nil {
		return nil, errors.Join(p.failure(err), s.Close())
	}
	return s, nil
}

// FetchPackage unpacks one of a cluster's packages into dir. One that is lost is no error, and is not there afterwards.
func (s *Stored) FetchPackage(ctx context.Context, dir, digest string) error {
	packages, err := NewSharedPackages(s.db, dir)
	if err == nil {
		err = packages.Fetch(ctx, digest)
	}
	if errors.Is(err, registry.ErrPackageLost) {
		return nil
	}
	return err
}

// Volume returns a cluster's name, and whether it has had a shared volume.
func (s *Stored) Volume(ctx context.Context) (cluster string, hasVolume bool, err error) {
	err = s.db.reader.QueryRowContext(ctx, `SELECT name, has_volume FROM cluster`).Scan(&cluster, &hasVolume)
	return cluster, hasVolume, err
}

// Volume is Stored.Volume, and empty for a database that has no tables yet.
func (db *DB) Volume(ctx context.Context) (cluster string, err error) {
	var made bool
	if err := db.reader.GetContext(ctx, &made, `SELECT to_regclass('cluster') IS NOT NULL`); err != nil || !made {
		return "", err
	}
	cluster, _, err = (&Stored{db: db}).Volume(ctx)
	return cluster, err
}

// scrubTables rewrites the tables that hold sealed values, since an update leaves the old row in its page.
func (db *DB) scrubTables(ctx context.Context) error {
	for _, c := range sealedColumns {
		if _, err := db.writer.ExecContext(ctx, `VACUUM FULL `+c.table); err != nil {
			return fmt.Errorf("rewrite %s: %w", c.table, err)
		}
	}
	return nil
}
