// Package storage keeps the host's state: SQL repositories, the vault that seals credentials, and packages on disk.
package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

const maxReaders = 4

// DB implements the domain's repositories.
type DB struct {
	// Either path is set, for SQLite, or postgres.
	path     string
	postgres *Postgres
	// SQLite takes one writer at a time, so writes queue for one connection and reads have their own.
	writer *sqlx.DB
	reader *sqlx.DB
	vault  *vault
	// audited hears, after the commit, whose audit entries a write stored.
	audited func(plugin.UserID)
	// OnDoubt, if set, hears of a commit that failed in a way that may have stored it all the same.
	OnDoubt func()
}

// Open opens or creates the SQLite database at path and migrates it. Inspect must have accepted it, and Unlock must follow.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	db := &DB{
		path: path, writer: openPool(path, "_txlock=immediate", 1), reader: openPool(path, "_query_only=on", maxReaders),
		audited: func(plugin.UserID) {},
	}
	err := explainDisk(db.migrate(ctx))
	if err == nil {
		err = db.checkWritable(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// write runs change and its audit entries in one transaction. A cancelled ctx does not cut it
// short, since the caller could not tell whether it had committed.
func (db *DB) write(ctx context.Context, change func(*sqlx.Tx) error, audit ...plugin.AuditEntry) (err error) {
	defer func() { err = explainDisk(explainGuard(err)) }()
	tx, err := db.writer.BeginTxx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	if err := insertAudit(tx, audit); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		if db.OnDoubt != nil {
			db.OnDoubt()
		}
		return err
	}
	announceAudit(audit, db.audited)
	return nil
}

// exec is write for one statement, which sees an uninstall or a removal either whole or not begun.
func (db *DB) exec(ctx context.Context, audit []plugin.AuditEntry, query string, args ...any) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := shareEveryone(tx); err != nil {
			return err
		}
		_, err := tx.Exec(query, args...)
		return err
	}, audit...)
}

func timeOf(microseconds int64) time.Time { return time.UnixMicro(microseconds).UTC() }
