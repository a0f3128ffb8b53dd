package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// Uses implements registry.UseRepository.
func (db *DB) Uses(ctx context.Context, user plugin.UserID) (uses []registry.Use, err error) {
	const all = `SELECT user_id AS "user", installation FROM plugin_uses`
	if user == "" {
		err = db.reader.SelectContext(ctx, &uses, all)
	} else {
		err = db.reader.SelectContext(ctx, &uses, all+` WHERE user_id = ?`, user)
	}
	return uses, err
}

// SaveUse implements registry.UseRepository. One whose plugin has just gone is dropped.
func (db *DB) SaveUse(ctx context.Context, use registry.Use) error {
	return db.exec(ctx, nil, `
		INSERT INTO plugin_uses (installation, user_id) SELECT installation, ? FROM plugins WHERE installation = ?
		ON CONFLICT (user_id, installation) DO NOTHING`, use.User, use.Installation)
}

// notePersonalUses stores what a personal install takes for granted: that its one user has used every plugin.
func notePersonalUses(tx *sqlx.Tx) error {
	_, err := tx.Exec(`
		INSERT INTO plugin_uses (installation, user_id) SELECT installation, ? FROM plugins WHERE NOT EXISTS (SELECT 1 FROM members)
		ON CONFLICT DO NOTHING`, plugin.LocalUser)
	return err
}
