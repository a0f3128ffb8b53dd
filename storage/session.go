package storage

import (
	"context"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

type sessionRow struct {
	ID         string               `db:"id"`
	TokenID    string               `db:"token_id"`
	User       plugin.UserID        `db:"user_id"`
	Surface    permission.Surface   `db:"surface"`
	Workdir    string               `db:"workdir"`
	Mode       permission.Mode      `db:"mode"`
	Prompting  permission.Prompting `db:"prompting"`
	PlanLocked bool                 `db:"plan_locked"`
	CreatedAt  int64                `db:"created_at"`
}

// Sessions implements permission.Repository.
func (db *DB) Sessions(ctx context.Context) ([]*permission.Session, error) {
	var rows []sessionRow
	if err := db.reader.SelectContext(ctx, &rows, `SELECT * FROM sessions ORDER BY created_at`); err != nil {
		return nil, err
	}
	sessions := make([]*permission.Session, len(rows))
	for i, row := range rows {
		sessions[i] = &permission.Session{
			ID: row.ID, TokenID: row.TokenID, User: row.User, Surface: row.Surface, Workdir: row.Workdir,
			Mode: row.Mode, Prompting: row.Prompting, PlanLocked: row.PlanLocked, CreatedAt: timeOf(row.CreatedAt),
		}
	}
	return sessions, nil
}

// SaveSession implements permission.Repository.
func (db *DB) SaveSession(ctx context.Context, s *permission.Session) error {
	return db.exec(ctx, nil, `
		INSERT INTO sessions (id, token_id, user_id, surface, workdir, mode, prompting, plan_locked, created_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET surface = excluded.surface, workdir = excluded.workdir, mode = excluded.mode,
			prompting = excluded.prompting, plan_locked = excluded.plan_locked`,
		s.ID, s.TokenID, s.User, s.Surface, s.Workdir, s.Mode, s.Prompting, s.PlanLocked, s.CreatedAt.UnixMicro())
}

// DeleteSession implements permission.Repository.
func (db *DB) DeleteSession(ctx context.Context, id string) error {
	return db.exec(ctx, nil, `DELETE FROM sessions WHERE id = ?`, id)
}
