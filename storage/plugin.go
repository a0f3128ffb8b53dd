package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

type pluginRow struct {
	Installation    string          `db:"installation"`
	ID              string          `db:"id"`
	Name            string          `db:"name"`
	Version         string          `db:"version"`
	Digest          string          `db:"digest"`
	Source          string          `db:"source"`
	Enabled         bool            `db:"enabled"`
	Approval        plugin.Approval `db:"approval"`
	Approved        []byte          `db:"approved"`
	Revoked         []byte          `db:"revoked"`
	Sandbox         []byte          `db:"sandbox"`
	Reach           []byte          `db:"reach"`
	AutoUpdate      bool            `db:"auto_update"`
	PublisherKeyID  string          `db:"publisher_key_id"`
	Previous        []byte          `db:"previous"`
	Trial           []byte          `db:"trial"`
	Signature       []byte          `db:"signature"`
	RejectedVersion string          `db:"rejected_version"`
	DevPath         string          `db:"dev_path"`
	Generation      int             `db:"generation"`
	Revision        int64           `db:"revision"`
	InstalledAt     int64           `db:"installed_at"`
	UpdatedAt       int64           `db:"updated_at"`
}

// Plugins implements registry.Repository.
func (db *DB) Plugins(ctx context.Context) ([]plugin.Record, error) {
	var rows []pluginRow
	if err := db.reader.SelectContext(ctx, &rows, `SELECT * FROM plugins`); err != nil {
		return nil, err
	}
	records := make([]plugin.Record, len(rows))
	for i, row := range rows {
		records[i] = plugin.Record{
			ID: row.ID, Installation: row.Installation, Name: row.Name, Version: row.Version, Digest: row.Digest,
			Source: row.Source, Enabled: row.Enabled, Approval: row.Approval, DevPath: row.DevPath, Generation: row.Generation, Revision: row.Revision,
			AutoUpdate: row.AutoUpdate, PublisherKeyID: row.PublisherKeyID, RejectedVersion: row.RejectedVersion,
			InstalledAt: timeOf(row.InstalledAt), UpdatedAt: timeOf(row.UpdatedAt),
		}
		r := &records[i]
		err := errors.Join(json.Unmarshal(row.Approved, &r.Approved), json.Unmarshal(row.Revoked, &r.Revoked), json.Unmarshal(row.Sandbox, &r.Sandbox),
			json.Unmarshal(row.Reach, &r.Reach), json.Unmarshal(row.Previous, &r.Previous), json.Unmarshal(row.Trial, &r.Trial),
			json.Unmarshal(row.Signature, &r.Signature))
		if err != nil {
			return nil, fmt.Errorf("the approved access of %s: %w", row.ID, err)
		}
	}
	return records, nil
}

// SavePlugin implements registry.Repository.
func (db *DB) SavePlugin(ctx context.Context, r plugin.Record, audit plugin.AuditEntry) (revision int64, err error) {
	var encoded [7][]byte
	for i, value := range []any{r.Approved, r.Revoked, r.Sandbox, r.Reach, r.Previous, r.Trial, r.Signature} {
		if encoded[i], err = json.Marshal(value); err != nil {
			return 0, err
		}
	}
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		if revision, err = nextRevision(tx); err != nil {
			return err
		}
		// Taking a revision has made every other write to plugins wait.
		var stored int64
		if err := tx.Get(&stored, `SELECT coalesce(max(revision), 0) FROM plugins WHERE id = ?`, r.ID); err != nil || stored != r.Revision {
			return cmp.Or[error](err, registry.ErrOvertaken)
		}
		if _, err := tx.Exec(`DELETE FROM plugins WHERE id = ? AND installation <> ?`, r.ID, r.Installation); err != nil {
			return err
		}
		_, err := tx.Exec(`
			INSERT INTO plugins (installation, id, name, version, digest, source, enabled, approval, approved, revoked, sandbox, reach, dev_path,
				revision, installed_at, updated_at, auto_update, publisher_key_id, rejected_version, previous, trial, signature, generation)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (installation) DO UPDATE SET name = excluded.name, version = excluded.version, digest = excluded.digest,
				enabled = excluded.enabled, approval = excluded.approval, approved = excluded.approved, revoked = excluded.revoked,
				sandbox = excluded.sandbox, reach = excluded.reach, dev_path = excluded.dev_path, revision = excluded.revision, updated_at = excluded.updated_at,
				auto_update = excluded.auto_update, publisher_key_id = excluded.publisher_key_id, previous = excluded.previous,
				trial = excluded.trial, signature = excluded.signature, rejected_version = excluded.rejected_version, generation = excluded.generation`,
			r.Installation, r.ID, r.Name, r.Version, r.Digest, r.Source, r.Enabled, r.Approval,
			string(encoded[0]), string(encoded[1]), string(encoded[2]), string(encoded[3]), r.DevPath, revision,
			r.InstalledAt.UnixMicro(), r.UpdatedAt.UnixMicro(), r.AutoUpdate, r.PublisherKeyID, r.RejectedVersion,
			string(encoded[4]), string(encoded[5]), string(encoded[6]), r.Generation)
		return err
	}, audit)
	return revision, err
}

// DeletePlugin implements registry.Repository.
func (db *DB) DeletePlugin(ctx context.Context, id string, audit plugin.AuditEntry) error {
	defer db.scrubLog()
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockEveryone(tx); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM plugins WHERE id = ?`, id)
		return err
	}, audit)
}
