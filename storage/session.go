package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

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

func (row *sessionRow) session() *permission.Session {
	return &permission.Session{
		ID: row.ID, TokenID: row.TokenID, User: row.User, Surface: row.Surface, Workdir: row.Workdir,
		Mode: row.Mode, Prompting: row.Prompting, PlanLocked: row.PlanLocked, CreatedAt: timeOf(row.CreatedAt),
	}
}

// Sessions implements permission.Repository.
func (db *DB) Sessions(ctx context.Context, filter permission.Filter) ([]*permission.Session, error) {
	var rows []sessionRow
	where, args := whereFilter(filter)
	if err := db.reader.SelectContext(ctx, &rows, `SELECT * FROM sessions`+where+` ORDER BY created_at`, args...); err != nil {
		return nil, err
	}
	sessions := make([]*permission.Session, len(rows))
	for i, row := range rows {
		sessions[i] = row.session()
	}
	return sessions, nil
}

// CreateSession implements permission.Repository.
func (db *DB) CreateSession(ctx context.Context, s *permission.Session) error {
	return db.exec(ctx, nil, `
		INSERT INTO sessions (id, token_id, user_id, surface, workdir, mode, prompting, plan_locked, created_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		s.ID, s.TokenID, s.User, s.Surface, s.Workdir, s.Mode, s.Prompting, s.PlanLocked, s.CreatedAt.UnixMicro())
}

// UpdateSession implements permission.Repository.
func (db *DB) UpdateSession(ctx context.Context, id string, update func(*permission.Session) error) (s *permission.Session, err error) {
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		// An update that changes nothing locks the row on either database.
		var rows []sessionRow
		if err := tx.Select(&rows, `UPDATE sessions SET mode = mode WHERE id = ? RETURNING *`, id); err != nil || len(rows) == 0 {
			return err
		}
		s = rows[0].session()
		if err := update(s); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE sessions SET surface = ?, workdir = ?, mode = ?, prompting = ?, plan_locked = ? WHERE id = ?`,
			s.Surface, s.Workdir, s.Mode, s.Prompting, s.PlanLocked, id)
		return err
	})
	return s, err
}

// DeleteSession implements permission.Repository.
func (db *DB) DeleteSession(ctx context.Context, id string) error {
	return db.exec(ctx, nil, `DELETE FROM sessions WHERE id = ?`, id)
}
