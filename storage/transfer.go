package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"

	"plughost/migrations"
)

// Import fills an empty PostgreSQL database from a SQLite one of this format and the packages beside it, in one
// transaction. Its last step is placeFiles, which is given the cluster's name. It names the plugins whose package is
// missing or has been altered, which no node would take.
func (db *DB) Import(ctx context.Context, from *DB, packages *Packages, placeFiles func(cluster string) error) (damaged []string, err error) {
	records, err := from.Plugins(ctx)
	if err != nil {
		return nil, err
	}
	var whole []string
	for _, record := range records {
		for _, digest := range record.Digests() {
			if isCopy(packages.Dir(digest), nil, digest) {
				whole = append(whole, digest)
			} else if digest == record.Digest {
				damaged = append(damaged, record.ID)
			}
		}
	}
	tables, err := tablesInOrder(ctx, from.reader)
	if err != nil {
		return nil, err
	}
	if err := db.Upgrade(ctx); err != nil {
		return nil, err
	}
	return damaged, db.write(ctx, func(tx *sqlx.Tx) error {
		for _, digest := range whole {
			if err := storePackage(tx, packages.Dir(digest), digest); err != nil {
				return err
			}
		}
		for _, table := range tables {
			if err := importTable(ctx, from.reader, tx, table); err != nil {
				return fmt.Errorf("copy %s: %w", table, err)
			}
		}
		if err := continueSequences(tx); err != nil {
			return err
		}
		var cluster string
		err := tx.Get(&cluster, `WITH used AS (UPDATE packages SET wanted_at = NULL) UPDATE cluster SET has_volume = TRUE RETURNING name`)
		if err != nil {
			return err
		}
		return placeFiles(cluster)
	})
}

// importTable keeps the triggers quiet: they are about changes, and these rows are history.
func importTable(ctx context.Context, from sqlx.QueryerContext, to *sqlx.Tx, table string) error {
	name := pgx.Identifier{table}.Sanitize()
	if _, err := to.Exec(`ALTER TABLE ` + name + ` DISABLE TRIGGER USER; DELETE FROM ` + name); err != nil {
		return err
	}
	err := readTable(ctx, from, table, func(columns []string, next func() ([]any, error)) error {
		_, err := to.Exec(table, bulk{columns, pgx.CopyFromFunc(func() ([]any, error) {
			row, err := next()
			for i := range row {
				row[i] = escapeValue(row[i])
			}
			return row, err
		})})
		return err
	})
	if err == nil {
		_, err = to.Exec(`ALTER TABLE ` + name + ` ENABLE TRIGGER USER; ANALYZE ` + name)
	}
	return err
}

func continueSequences(tx *sqlx.Tx) error {
	var statements []string
	err := tx.Select(&statements, `
		SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%I)) FROM %I', table_name, column_name, column_name, table_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`)
	if err == nil {
		_, err = tx.Exec(strings.Join(append(statements, `SELECT setval('revisions', revision + 1, FALSE) FROM host`), "; "))
	}
	return err
}

// export writes a PostgreSQL database, as of one moment, to a new SQLite file of the same format.
func (s *Stored) export(ctx context.Context, path string) (err error) {
	if err := createPrivate(path); err != nil {
		return err
	}
	to := &DB{writer: openPool(path, "_txlock=immediate", 1)}
	defer func() { err = errors.Join(err, to.writer.Close()) }()
	provider, err := goose.NewProvider(goose.DialectSQLite3, to.writer.DB, migrations.Files)
	if err != nil {
		return err
	}
	if _, err := provider.UpTo(ctx, int64(s.format)); err != nil {
		return err
	}
	tables, err := tablesInOrder(ctx, to.writer)
	if err != nil {
		return err
	}
	from, err := s.db.beginSnapshot(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = from.Rollback() }()
	return to.write(ctx, func(tx *sqlx.Tx) error {
		for _, table := range tables {
			if err := exportTable(ctx, from, tx, table); err != nil {
				return fmt.Errorf("copy %s: %w", table, err)
			}
		}
		var revision int64
		if err := from.GetContext(ctx, &revision, `SELECT last_value FROM revisions`); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE host SET revision = ?`, revision)
		return err
	})
}

func exportTable(ctx context.Context, from sqlx.QueryerContext, to *sqlx.Tx, table string) error {
	name := pgx.Identifier{table}.Sanitize()
	if _, err := to.Exec(`DELETE FROM ` + name); err != nil {
		return err
	}
	return readTable(ctx, from, table, func(columns []string, next func() ([]any, error)) error {
		insert, err := to.Prepare(`INSERT INTO ` + name + ` ("` + strings.Join(columns, `", "`) + `") VALUES (?` + strings.Repeat(", ?", len(columns)-1) + `)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for {
			row, err := next()
			if row == nil || err != nil {
				return err
			}
			if _, err := insert.Exec(row...); err != nil {
				return err
			}
		}
	})
}

// readTable hands use a function that returns each row, and then nil.
func readTable(ctx context.Context, from sqlx.QueryerContext, table string, use func(columns []string, next func() ([]any, error)) error) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+pgx.Identifier{table}.Sanitize())
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	return use(columns, func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return sqlx.SliceScan(rows)
	})
}

// tablesInOrder lists the tables of a SQLite database, which are those of every install, each after those that it refers to.
func tablesInOrder(ctx context.Context, sqlite *sqlx.DB) (ordered []string, err error) {
	tables, err := tablesOf(ctx, sqlite)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var add func(tables []string) error
	add = func(tables []string) error {
		for _, table := range tables {
			if seen[table] {
				continue
			}
			seen[table] = true
			var parents []string
			if err := sqlite.SelectContext(ctx, &parents, `SELECT "table" FROM pragma_foreign_key_list(?)`, table); err != nil {
				return err
			}
			if err := add(parents); err != nil {
				return err
			}
			ordered = append(ordered, table)
		}
		return nil
	}
	err = add(slices.DeleteFunc(tables, isVersionTable))
	return ordered, err
}
