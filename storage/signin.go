package storage

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// CreateSignInCode implements permission.Repository.
func (db *DB) CreateSignInCode(ctx context.Context, code permission.SignInCode, keep int) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockUser(tx, code.User); err != nil {
			return err
		}
		_, err := tx.Exec(`
			DELETE FROM sign_in_codes WHERE expires_at < ? OR (user_id = ? AND hash NOT IN (
				SELECT hash FROM sign_in_codes WHERE user_id = ? ORDER BY expires_at DESC LIMIT ?))`,
			time.Now().UnixMicro(), code.User, code.User, keep-1)
		if err == nil {
			_, err = tx.Exec(`INSERT INTO sign_in_codes (hash, id, user_id, role, expires_at) VALUES (?, ?, ?, ?, ?)`,
				code.Hash[:], code.ID, code.User, code.Role, code.Expires.UnixMicro())
		}
		return err
	})
}

// TakeSignInCode implements permission.Repository.
func (db *DB) TakeSignInCode(ctx context.Context, hash permission.Hash) (*permission.SignInCode, error) {
	var rows []struct {
		ID        string          `db:"id"`
		User      plugin.UserID   `db:"user_id"`
		Role      permission.Role `db:"role"`
		ExpiresAt int64           `db:"expires_at"`
	}
	err := db.write(ctx, func(tx *sqlx.Tx) error {
		return tx.Select(&rows, `DELETE FROM sign_in_codes WHERE hash = ? RETURNING id, user_id, role, expires_at`, hash[:])
	})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	row := rows[0]
	return &permission.SignInCode{ID: row.ID, Hash: hash, User: row.User, Role: row.Role, Expires: timeOf(row.ExpiresAt)}, nil
}

// DeleteSignInCode implements permission.Repository.
func (db *DB) DeleteSignInCode(ctx context.Context, user plugin.UserID, id string) error {
	return db.exec(ctx, nil, `DELETE FROM sign_in_codes WHERE user_id = ? AND id = ?`, user, id)
}
