package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// RecentCommands implements palette.Repository.
func (db *DB) RecentCommands(ctx context.Context, user plugin.UserID) (ids []string, err error) {
	err = db.reader.SelectContext(ctx, &ids, `SELECT command FROM recent_commands WHERE user_id = ? ORDER BY position`, user)
	return ids, err
}

// SaveRecentCommands implements palette.Repository.
func (db *DB) SaveRecentCommands(ctx context.Context, user plugin.UserID, ids []string) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockUser(tx, user); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM recent_commands WHERE user_id = ?`, user); err != nil {
			return err
		}
		for position, id := range ids {
			if _, err := tx.Exec(`INSERT INTO recent_commands (user_id, position, command) VALUES (?, ?, ?)`, user, position, id); err != nil {
				return err
			}
		}
		return nil
	})
}
