package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/call"
)

// ToolNames implements call.NameRepository.
func (db *DB) ToolNames(ctx context.Context) (names []call.StoredName, err error) {
	err = db.reader.SelectContext(ctx, &names, `SELECT user_id AS "user", name, plugin_id AS pluginid, tool FROM tool_names`)
	return names, err
}

// AddToolNames implements call.NameRepository.
func (db *DB) AddToolNames(ctx context.Context, names []call.StoredName) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		insert, err := tx.Prepare(`INSERT INTO tool_names (user_id, name, plugin_id, tool) VALUES (?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for _, n := range names {
			if _, err := insert.Exec(n.User, n.Name, n.PluginID, n.Tool); err != nil {
				return err
			}
		}
		return nil
	})
}
