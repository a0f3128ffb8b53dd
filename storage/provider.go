package storage

import (
	"context"

	"github.com/jmoiron/sqlx"

	"plughost/domain/models"
	"plughost/domain/plugin"
)

// providerPurpose binds a key to its endpoint: under another URL it does not open.
func providerPurpose(user plugin.UserID, p *models.Provider) []string {
	return []string{"provider key", string(user), p.ID, p.BaseURL}
}

// Providers implements models.Repository.
func (db *DB) Providers(ctx context.Context, user plugin.UserID) (map[plugin.UserID]models.Configured, error) {
	var revisions []struct {
		User     plugin.UserID `db:"user_id"`
		Revision int64         `db:"revision"`
	}
	query, args := forUser(`SELECT user_id, revision FROM provider_revisions`, user)
	if err := db.reader.SelectContext(ctx, &revisions, query, args...); err != nil {
		return nil, err
	}
	all := map[plugin.UserID]models.Configured{}
	for _, row := range revisions {
		providers, err := db.providersOf(ctx, row.User)
		if err != nil {
			return nil, err
		}
		all[row.User] = models.Configured{Providers: providers, Revision: row.Revision}
	}
	return all, nil
}

func (db *DB) providersOf(ctx context.Context, user plugin.UserID) ([]models.Provider, error) {
	var rows []struct {
		ID        string `db:"id"`
		BaseURL   string `db:"base_url"`
		SealedKey []byte `db:"sealed_key"`
		Refused   bool   `db:"refused"`
		Text      string `db:"text_model"`
		Image     string `db:"image_model"`
		Embedding string `db:"embedding_model"`
	}
	err := db.reader.SelectContext(ctx, &rows, `
		SELECT id, base_url, sealed_key, refused, text_model, image_model, embedding_model FROM providers WHERE user_id = ? ORDER BY added`, user)
	providers := make([]models.Provider, len(rows))
	for i, row := range rows {
		p := models.Provider{ID: row.ID, BaseURL: row.BaseURL, Models: models.Names{Text: row.Text, Image: row.Image, Embedding: row.Embedding}}
		// A damaged key asks the owner for a new one, and does not stop the host.
		damaged := db.vault.open(row.SealedKey, &p.Key, providerPurpose(user, &p)...) != nil
		p.Refused = row.Refused || damaged
		providers[i] = p
	}
	return providers, err
}

// SaveProvider implements models.Repository.
func (db *DB) SaveProvider(ctx context.Context, user plugin.UserID, p models.Provider, audit plugin.AuditEntry) (int64, error) {
	sealed, err := db.vault.seal(p.Key, providerPurpose(user, &p)...)
	if err != nil {
		return 0, err
	}
	return db.writeProviders(ctx, user, audit, `
		INSERT INTO providers (user_id, id, added, base_url, sealed_key, refused, text_model, image_model, embedding_model)
		VALUES (?, ?, (SELECT revision FROM provider_revisions WHERE user_id = ?1), ?, ?, ?, ?, ?, ?)
		ON CONFLICT (user_id, id) DO UPDATE SET base_url = excluded.base_url, sealed_key = excluded.sealed_key, refused = excluded.refused,
			text_model = excluded.text_model, image_model = excluded.image_model, embedding_model = excluded.embedding_model`,
		user, p.ID, p.BaseURL, sealed, p.Refused, p.Models.Text, p.Models.Image, p.Models.Embedding)
}

// DeleteProvider implements models.Repository.
func (db *DB) DeleteProvider(ctx context.Context, user plugin.UserID, id string, audit plugin.AuditEntry) (int64, error) {
	return db.writeProviders(ctx, user, audit, `DELETE FROM providers WHERE user_id = ? AND id = ?`, user, id)
}

// writeProviders runs a statement in a transaction that gives the user's providers a new revision.
func (db *DB) writeProviders(ctx context.Context, user plugin.UserID, audit plugin.AuditEntry, query string, args ...any) (revision int64, err error) {
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		if revision, err = nextRevisionOf(tx, user); err != nil {
			return err
		}
		_, err := tx.Exec(`
			INSERT INTO provider_revisions (user_id, revision) VALUES (?, ?)
			ON CONFLICT (user_id) DO UPDATE SET revision = excluded.revision`, user, revision)
		if err != nil {
			return err
		}
		_, err = tx.Exec(query, args...)
		return err
	}, audit)
	return revision, err
}
