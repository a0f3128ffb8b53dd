package storage

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

func hashState(state string) string {
	sum := sha256.Sum256([]byte(state))
	return hex.EncodeToString(sum[:])
}

// Flows implements setup.FlowRepository.
func (db *DB) Flows(ctx context.Context, user plugin.UserID) ([]setup.Flow, error) {
	var rows []struct {
		StateHash string `db:"state_hash"`
		Sealed    []byte `db:"sealed"`
	}
	if err := db.reader.SelectContext(ctx, &rows, `SELECT state_hash, sealed FROM oauth_flows WHERE ? IN ('', user_id)`, user); err != nil {
		return nil, err
	}
	flows := make([]setup.Flow, len(rows))
	for i, row := range rows {
		if err := db.vault.open(row.Sealed, &flows[i], "sign-in", row.StateHash); err != nil {
			return nil, err
		}
	}
	return flows, nil
}

// SaveFlow implements setup.FlowRepository.
func (db *DB) SaveFlow(ctx context.Context, flow setup.Flow) error {
	hash := hashState(flow.State)
	sealed, err := db.vault.seal(flow, "sign-in", hash)
	if err != nil {
		return err
	}
	return db.exec(ctx, nil, `INSERT INTO oauth_flows (state_hash, installation, user_id, sealed) VALUES (?, ?, ?, ?)`,
		hash, flow.Installation, flow.User, sealed)
}

// TakeFlow implements setup.FlowRepository.
func (db *DB) TakeFlow(ctx context.Context, state string) (*setup.Flow, error) {
	hash := hashState(state)
	var sealed []byte
	err := db.write(ctx, func(tx *sqlx.Tx) error {
		return tx.Get(&sealed, `DELETE FROM oauth_flows WHERE state_hash = ? RETURNING sealed`, hash)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var flow setup.Flow
	return &flow, db.vault.open(sealed, &flow, "sign-in", hash)
}
