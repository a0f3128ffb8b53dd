package storage

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/files"
)

// maxLedgerPaths is the format's.
const maxLedgerPaths = 2000

const forgetWrite = `DELETE FROM file_writes WHERE installation = ? AND user_id = ? AND path = ?`

// NoteWrite implements files.Ledger.
func (db *DB) NoteWrite(ctx context.Context, holder files.Holder, path string, modified time.Time) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockUser(tx, holder.User); err != nil {
			return err
		}
		if _, err := tx.Exec(forgetWrite, holder.Installation, holder.User, path); err != nil {
			return err
		}
		_, err := tx.Exec(`
			INSERT INTO file_writes (installation, user_id, path, modified) SELECT installation, ?, ?, ? FROM plugins WHERE installation = ?`,
			holder.User, path, modified.UnixMicro(), holder.Installation)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`
			DELETE FROM file_writes WHERE installation = ?1 AND user_id = ?2 AND id <= (
				SELECT id FROM file_writes WHERE installation = ?1 AND user_id = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)`,
			holder.Installation, holder.User, maxLedgerPaths)
		return err
	})
}

// Written implements files.Ledger.
func (db *DB) Written(ctx context.Context, holder files.Holder, path string) (time.Time, error) {
	var modified int64
	err := db.reader.GetContext(ctx, &modified, `SELECT modified FROM file_writes WHERE installation = ? AND user_id = ? AND path = ?`,
		holder.Installation, holder.User, path)
	if errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, nil
	}
	return timeOf(modified), err
}

// ForgetWrite implements files.Ledger.
func (db *DB) ForgetWrite(ctx context.Context, holder files.Holder, path string) error {
	return db.exec(ctx, nil, forgetWrite, holder.Installation, holder.User, path)
}
