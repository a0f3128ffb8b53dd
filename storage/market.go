package storage

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jmoiron/sqlx"

	"plughost/domain/market"
	"plughost/domain/plugin"
)

// Market implements market.Repository.
func (db *DB) Market(ctx context.Context) (saved market.Saved, err error) {
	var notes []struct{ Installation, Note string }
	err = errors.Join(
		db.reader.SelectContext(ctx, &saved.Providers, `SELECT id, name, kind, url, ref FROM market_providers ORDER BY added`),
		db.reader.SelectContext(ctx, &saved.RemovedDefaults, `SELECT id FROM market_removed_defaults`),
		db.reader.SelectContext(ctx, &notes, `SELECT installation, note FROM market_notes`),
	)
	for _, row := range notes {
		// The next check makes a damaged note anew, so it does not stop the host.
		if note := (market.Note{Installation: row.Installation}); json.Unmarshal([]byte(row.Note), &note) == nil {
			saved.Notes = append(saved.Notes, note)
		}
	}
	return saved, err
}

// AddMarketProvider implements market.Repository.
func (db *DB) AddMarketProvider(ctx context.Context, p market.Provider, audit plugin.AuditEntry) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		revision, err := nextRevision(tx)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT INTO market_providers (id, added, name, kind, url, ref) VALUES (?, ?, ?, ?, ?, ?)`,
			p.ID, revision, p.Name, p.Kind, p.URL, p.Ref)
		return err
	}, audit)
}

// RemoveMarketProvider implements market.Repository.
func (db *DB) RemoveMarketProvider(ctx context.Context, p market.Provider, audit plugin.AuditEntry) error {
	statement := `DELETE FROM market_providers WHERE id = ?`
	if p.Preconfigured {
		statement = `INSERT INTO market_removed_defaults (id) VALUES (?)`
	}
	return db.exec(ctx, []plugin.AuditEntry{audit}, statement, p.ID)
}

// SaveMarketNote implements market.Repository.
func (db *DB) SaveMarketNote(ctx context.Context, note market.Note) error {
	encoded, err := json.Marshal(note, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return db.exec(ctx, nil, `
		INSERT INTO market_notes (installation, note) SELECT installation, ? FROM plugins WHERE installation = ?
		ON CONFLICT (installation) DO UPDATE SET note = excluded.note`, string(encoded), note.Installation)
}
