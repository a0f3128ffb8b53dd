package storage

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jmoiron/sqlx"

	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

func credentialPurpose(scope setup.Scope, key string) []string {
	return []string{"credential", string(scope.User), scope.Plugin.ID, key}
}

// State implements setup.Repository.
func (db *DB) State(ctx context.Context, scope setup.Scope) (*setup.State, error) {
	var rows []struct {
		Revision int64          `db:"revision"`
		KV       []byte         `db:"kv"`
		Key      sql.NullString `db:"key"`
		Sealed   []byte         `db:"sealed"`
	}
	err := db.reader.SelectContext(ctx, &rows, `
		SELECT revision, kv, key, sealed FROM plugin_states LEFT JOIN credentials USING (installation, user_id)
		WHERE installation = ? AND user_id = ?`, scope.Plugin.Installation, scope.User)
	if err != nil {
		return nil, err
	}
	state := &setup.State{Credentials: map[string]setup.Saved{}}
	for _, row := range rows {
		state.Revision, state.KV = row.Revision, row.KV
		if !row.Key.Valid {
			continue
		}
		var saved setup.Saved
		if err := db.vault.open(row.Sealed, &saved, credentialPurpose(scope, row.Key.String)...); err != nil {
			return nil, err
		}
		state.Credentials[row.Key.String] = saved
	}
	return state, nil
}

// UpdateCredential implements setup.Repository.
func (db *DB) UpdateCredential(ctx context.Context, scope setup.Scope, key string, edit func(*setup.Saved) error,
	audit plugin.AuditEntry,
) (saved setup.Saved, revision int64, err error) {
	purpose, held := credentialPurpose(scope, key), 0
	revision, err = db.writeState(ctx, scope, event.Setup, audit, func(tx *sqlx.Tx) error {
		var sealed []byte
		err := tx.Get(&sealed, `SELECT sealed FROM credentials WHERE installation = ? AND user_id = ? AND key = ?`,
			scope.Plugin.Installation, scope.User, key)
		if err == nil {
			err = db.vault.open(sealed, &saved, purpose...)
		}
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		held = valuesIn(saved)
		if err := edit(&saved); err != nil {
			return err
		}
		if sealed, err = db.vault.seal(saved, purpose...); err != nil {
			return err
		}
		_, err = tx.Exec(`
			INSERT INTO credentials (installation, user_id, key, sealed) VALUES (?, ?, ?, ?)
			ON CONFLICT (installation, user_id, key) DO UPDATE SET sealed = excluded.sealed`,
			scope.Plugin.Installation, scope.User, key, sealed)
		return err
	})
	if err == nil && valuesIn(saved) < held {
		db.scrubLog()
	}
	return saved, revision, err
}

// valuesIn counts what a user can delete.
func valuesIn(saved setup.Saved) int {
	count := len(saved.Accounts) + len(saved.Connections)
	if saved.Secret != nil {
		count++
	}
	if saved.Client != nil {
		count++
	}
	return count
}

// UpdateKV implements setup.Repository.
func (db *DB) UpdateKV(ctx context.Context, scope setup.Scope, reason event.Reason, edit setup.KVEdit,
	audit plugin.AuditEntry,
) (kv jsontext.Value, revision int64, err error) {
	revision, err = db.writeState(ctx, scope, reason, audit, func(tx *sqlx.Tx) (err error) {
		kv, err = edit(func() (jsontext.Value, error) {
			var stored []byte
			err := tx.Get(&stored, `SELECT kv FROM plugin_states WHERE installation = ? AND user_id = ?`, scope.Plugin.Installation, scope.User)
			return stored, err
		})
		if err == nil {
			_, err = tx.Exec(`UPDATE plugin_states SET kv = ? WHERE installation = ? AND user_id = ?`,
				string(kv), scope.Plugin.Installation, scope.User)
		}
		return err
	})
	return kv, revision, err
}

// Revisions implements setup.Repository.
func (db *DB) Revisions(ctx context.Context) (revisions []setup.StoredRevision, err error) {
	err = db.reader.SelectContext(ctx, &revisions, `SELECT user_id AS "user", installation, revision FROM plugin_states`)
	return revisions, err
}

// writeState runs change in a transaction that gives the scope a new revision. Taking the row first
// keeps every other writer of the scope out.
func (db *DB) writeState(ctx context.Context, scope setup.Scope, reason event.Reason, audit plugin.AuditEntry,
	change func(*sqlx.Tx) error,
) (revision int64, err error) {
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		if revision, err = nextRevisionOf(tx, scope.User); err != nil {
			return err
		}
		err := tx.Get(new(int64), `
			INSERT INTO plugin_states (installation, user_id, revision, reason) SELECT installation, ?, ?, ? FROM plugins WHERE installation = ?
			ON CONFLICT (installation, user_id) DO UPDATE SET revision = excluded.revision, reason = excluded.reason RETURNING revision`,
			scope.User, revision, reason, scope.Plugin.Installation)
		if errors.Is(err, sql.ErrNoRows) {
			return plugin.Errorf(plugin.CodeGhostNotFound, "%s has been uninstalled.", scope.Plugin.Name)
		}
		if err != nil {
			return err
		}
		return change(tx)
	}, audit)
	return revision, err
}
