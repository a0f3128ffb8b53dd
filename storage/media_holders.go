package storage

import (
	"context"

	"plughost/domain/plugin"
)

// Holders implements media.Store.
func (m *Media) Holders(ctx context.Context, user plugin.UserID, hash string) (pluginIDs []string, err error) {
	err = m.db.reader.SelectContext(ctx, &pluginIDs, `
		SELECT p.id FROM media_readers r JOIN plugins p ON p.installation = r.installation
		WHERE r.user_id = ? AND r.hash = ?`, user, hash)
	return pluginIDs, err
}
