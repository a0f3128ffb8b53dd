package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// Grants implements permission.GrantRepository.
func (db *DB) Grants(ctx context.Context, filter permission.Filter) ([]permission.Grant, error) {
	var rows []struct {
		ID           string               `db:"id"`
		User         plugin.UserID        `db:"user_id"`
		Installation string               `db:"installation"`
		PluginID     string               `db:"plugin_id"`
		Kind         permission.GrantKind `db:"kind"`
		Subject      string               `db:"subject"`
		Fingerprint  string               `db:"fingerprint"`
		CreatedAt    int64                `db:"created_at"`
	}
	where, args := whereFilter(filter)
	err := db.reader.SelectContext(ctx, &rows, `
		SELECT g.id, user_id, coalesce(g.installation, '') AS installation, coalesce(p.id, '') AS plugin_id, kind, subject, fingerprint, created_at
		FROM (SELECT * FROM grants`+where+`) g LEFT JOIN plugins p ON p.installation = g.installation ORDER BY created_at, g.id`, args...)
	grants := make([]permission.Grant, len(rows))
	for i, row := range rows {
		grants[i] = permission.Grant{
			Right: permission.Right{User: row.User, Installation: row.Installation, Kind: row.Kind, Subject: row.Subject, Fingerprint: row.Fingerprint},
			ID:    row.ID, PluginID: row.PluginID, CreatedAt: timeOf(row.CreatedAt),
		}
	}
	return grants, err
}

// ChangeGrants implements permission.GrantRepository.
func (db *DB) ChangeGrants(ctx context.Context, add, remove []permission.Grant, audit []plugin.AuditEntry) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		users := map[plugin.UserID]bool{}
		for _, g := range slices.Concat(remove, add) {
			users[g.User] = true
		}
		for _, user := range slices.Sorted(maps.Keys(users)) {
			if err := lockUser(tx, user); err != nil {
				return err
			}
		}
		// Not by id, since two nodes may have granted the same at once.
		for _, g := range slices.Concat(remove, add) {
			_, err := tx.Exec(`DELETE FROM grants WHERE user_id = ? AND coalesce(installation, '') = ? AND kind = ? AND subject = ?`,
				g.User, g.Installation, g.Kind, g.Subject)
			if err != nil {
				return err
			}
		}
		for _, g := range add {
			_, err := tx.Exec(`
				INSERT INTO grants (id, user_id, installation, kind, subject, fingerprint, created_at) VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?)`,
				g.ID, g.User, g.Installation, g.Kind, g.Subject, g.Fingerprint, g.CreatedAt.UnixMicro())
			if err != nil {
				return err
			}
		}
		return nil
	}, audit...)
}
