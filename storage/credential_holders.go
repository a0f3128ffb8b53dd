package storage

import (
	"context"

	"plughost/domain/plugin"
)

// CredentialHolders implements setup.Repository.
func (db *DB) CredentialHolders(ctx context.Context, installation, key string) (users []plugin.UserID, err error) {
	err = db.reader.SelectContext(ctx, &users, `SELECT user_id FROM credentials WHERE installation = ? AND key = ?`, installation, key)
	return users, err
}
