package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"plughost/domain/call"
	"plughost/domain/plugin"
)

// namesAtOnce keeps a statement within both databases' limits on parameters.
const namesAtOnce = 1000

// ToolNames implements call.NameRepository.
func (db *DB) ToolNames(ctx context.Context, user plugin.UserID) (names []call.StoredName, err error) {
	err = db.reader.SelectContext(ctx, &names, `SELECT name, plugin_id AS pluginid, tool FROM tool_names WHERE user_id = ?`, user)
	return names, err
}

// AddToolNames implements call.NameRepository.
func (db *DB) AddToolNames(ctx context.Context, user plugin.UserID, names []call.StoredName) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockUser(tx, user); err != nil {
			return err
		}
		for batch := range slices.Chunk(names, namesAtOnce) {
			var args []any
			for _, n := range batch {
				args = append(args, user, n.Name, n.PluginID, n.Tool)
			}
			result, err := tx.Exec(`INSERT INTO tool_names (user_id, name, plugin_id, tool) VALUES (?, ?, ?, ?)`+
				strings.Repeat(`, (?, ?, ?, ?)`, len(batch)-1)+` ON CONFLICT DO NOTHING`, args...)
			if err != nil {
				return err
			}
			if added, err := result.RowsAffected(); err != nil || added < int64(len(batch)) {
				return cmp.Or(err, call.ErrNameTaken)
			}
		}
		return nil
	})
}
