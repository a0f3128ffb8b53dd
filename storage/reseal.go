package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// sealedColumn says where values of one kind are, and what each is bound to.
type sealedColumn struct {
	table, column string
	// key is the table's primary key.
	key []string
	// purpose holds the SQL for each part of the value's purpose.
	purpose []string
}

// sealedColumns is every column that the master key seals.
var sealedColumns = []sealedColumn{
	{"host", "vault_check", []string{"id"}, []string{"'check'"}},
	{
		"credentials", "sealed", []string{"installation", "user_id", "key"},
		[]string{"'credential'", "user_id", "(SELECT id FROM plugins WHERE plugins.installation = credentials.installation)", "key"},
	},
	{"oauth_flows", "sealed", []string{"state_hash"}, []string{"'sign-in'", "state_hash"}},
	{"providers", "sealed_key", []string{"user_id", "id"}, []string{"'provider key'", "user_id", "id", "base_url"}},
}

// Reseal puts every sealed value under another key, in one transaction. Nothing else may be using the database, and
// Scrub must follow. It counts the values that were damaged already, which it empties.
func (db *DB) Reseal(ctx context.Context, key []byte, audit plugin.AuditEntry) (damaged int, err error) {
	next, err := newVault(key)
	if err != nil {
		return 0, err
	}
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		for _, c := range sealedColumns {
			count, err := c.reseal(tx, db.vault, next)
			if err != nil {
				return fmt.Errorf("reseal %s: %w", c.table, err)
			}
			damaged += count
		}
		return nil
	}, audit)
	if err == nil {
		db.vault = next
	}
	return damaged, err
}

type sealedRow struct {
	sealed  []byte
	key     []any
	purpose []string
}

func (c sealedColumn) read(tx *sqlx.Tx) (all []sealedRow, err error) {
	rows, err := tx.Query("SELECT " + strings.Join(slices.Concat([]string{c.column}, c.key, c.purpose), ", ") + " FROM " + c.table)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		row := sealedRow{key: make([]any, len(c.key)), purpose: make([]string, len(c.purpose))}
		fields := []any{&row.sealed}
		for i := range row.key {
			fields = append(fields, &row.key[i])
		}
		for i := range row.purpose {
			fields = append(fields, &row.purpose[i])
		}
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

func (c sealedColumn) reseal(tx *sqlx.Tx, from, to *vault) (damaged int, err error) {
	rows, err := c.read(tx)
	if err != nil {
		return 0, err
	}
	update := "UPDATE " + c.table + " SET " + c.column + " = ? WHERE " + strings.Join(c.key, " = ? AND ") + " = ?"
	for _, row := range rows {
		var value jsontext.Value
		sealed := []byte{}
		if from.open(row.sealed, &value, row.purpose...) != nil {
			damaged++
		} else if sealed, err = to.seal(value, row.purpose...); err != nil {
			return 0, err
		}
		if _, err := tx.Exec(update, append([]any{sealed}, row.key...)...); err != nil {
			return 0, err
		}
	}
	return damaged, nil
}

// Scrub removes what an earlier key could still open: old values in free pages and the WAL, and the copies from before upgrades.
func (db *DB) Scrub(ctx context.Context) error {
	if onPostgres(db.writer) {
		return db.scrubTables(ctx)
	}
	if _, err := db.writer.ExecContext(ctx, `VACUUM`); err != nil {
		return err
	}
	var busy bool
	if err := db.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil {
		return err
	}
	if busy {
		return errors.New("another program is reading the database")
	}
	return os.RemoveAll(copiesOf(db.path))
}
