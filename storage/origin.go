package storage

import (
	"context"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// AllowedOrigins implements permission.OriginRepository.
func (db *DB) AllowedOrigins(ctx context.Context, filter permission.Filter) ([]permission.AllowedOrigin, error) {
	var rows []struct {
		ID        string        `db:"id"`
		User      plugin.UserID `db:"user_id"`
		Origin    string        `db:"origin"`
		CreatedAt int64         `db:"created_at"`
	}
	where, args := whereFilter(filter)
	err := db.reader.SelectContext(ctx, &rows, `SELECT * FROM allowed_origins`+where+` ORDER BY created_at, id`, args...)
	origins := make([]permission.AllowedOrigin, len(rows))
	for i, row := range rows {
		origins[i] = permission.AllowedOrigin{ID: row.ID, User: row.User, Origin: row.Origin, CreatedAt: timeOf(row.CreatedAt)}
	}
	return origins, err
}

// AllowOrigin implements permission.OriginRepository.
func (db *DB) AllowOrigin(ctx context.Context, o permission.AllowedOrigin, audit plugin.AuditEntry) error {
	return db.exec(ctx, []plugin.AuditEntry{audit},
		`INSERT INTO allowed_origins (id, user_id, origin, created_at) VALUES (?, ?, ?, ?)`, o.ID, o.User, o.Origin, o.CreatedAt.UnixMicro())
}

// RemoveOrigin implements permission.OriginRepository.
func (db *DB) RemoveOrigin(ctx context.Context, id string, audit plugin.AuditEntry) error {
	return db.exec(ctx, []plugin.AuditEntry{audit}, `DELETE FROM allowed_origins WHERE id = ?`, id)
}
