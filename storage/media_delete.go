package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// Delete implements media.Store.
func (m *Media) Delete(ctx context.Context, user plugin.UserID, hash string, audit plugin.AuditEntry) error {
	err := m.change(ctx, func(tx *sqlx.Tx) error {
		_, err := tx.Exec(`DELETE FROM media WHERE user_id = ? AND hash = ?`, user, hash)
		return err
	}, audit)
	m.discardUnused([]string{hash})
	return err
}
