package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// RecentCommands implements palette.Repository.
func (db *DB) RecentCommands(ctx context.Context) (map[plugin.UserID][]string, error) {
	var rows []struct {
		User    plugin.UserID `db:"user_id"`
		Command string        `db:"command"`
	}
	err := db.reader.SelectContext(ctx, &rows, `SELECT user_id, command FROM recent_commands ORDER BY position`)
	recent := map[plugin.UserID][]string{}
	for _, row := range rows {
		recent[row.User] = append(recent[row.User], row.Command)
	}
	return recent, err
}

// SaveRecentCommands implements palette.Repository.
func (db *DB) SaveRecentCommands(ctx context.Context, user plugin.UserID, ids []string) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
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
