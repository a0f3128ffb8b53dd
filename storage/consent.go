package storage

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"plughost/domain/consent"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// SaveClientCode implements consent.Repository.
func (db *DB) SaveClientCode(ctx context.Context, code consent.Code, most int) (saved bool, err error) {
	terms, err := json.Marshal(code.Terms)
	if err != nil {
		return false, err
	}
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockUser(tx, code.User); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM client_codes WHERE expires_at < ?`, time.Now().UnixMicro()); err != nil {
			return err
		}
		var unspent int
		err := tx.Get(&unspent, `SELECT COUNT(*) FROM client_codes WHERE user_id = ? AND NOT spent`, code.User)
		if saved = unspent < most; err == nil && saved {
			_, err = tx.Exec(`INSERT INTO client_codes (hash, user_id, terms, spent, expires_at) VALUES (?, ?, ?, FALSE, ?)`,
				code.Hash[:], code.User, string(terms), code.Expires.UnixMicro())
		}
		return err
	})
	return saved, err
}

// ClientCode implements consent.Repository.
func (db *DB) ClientCode(ctx context.Context, hash permission.Hash) (*consent.Code, error) {
	var row struct {
		User      plugin.UserID `db:"user_id"`
		Terms     []byte        `db:"terms"`
		ExpiresAt int64         `db:"expires_at"`
	}
	err := db.reader.GetContext(ctx, &row, `SELECT user_id, terms, expires_at FROM client_codes WHERE hash = ?`, hash[:])
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	code := &consent.Code{Hash: hash, User: row.User, Expires: timeOf(row.ExpiresAt)}
	return code, json.Unmarshal(row.Terms, &code.Terms)
}

// SpendClientCode implements consent.Repository.
func (db *DB) SpendClientCode(ctx context.Context, hash permission.Hash) (bool, error) {
	return db.updateIf(ctx, `UPDATE client_codes SET spent = TRUE WHERE hash = ? AND NOT spent`, hash[:])
}

// updateIf runs an UPDATE whose condition several may race for, and reports whether this caller met it.
func (db *DB) updateIf(ctx context.Context, query string, args ...any) (bool, error) {
	var changed int64
	err := db.write(ctx, func(tx *sqlx.Tx) error {
		result, err := tx.Exec(query, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return err == nil && changed > 0, err
}

// CreateClientGrant implements consent.Repository.
func (db *DB) CreateClientGrant(ctx context.Context, g consent.Grant) error {
	return db.exec(ctx, nil, `
		INSERT INTO client_grants (salt, refresh_hash, access_hash, issued_at, earlier_access_hash, earlier_issued_at,
			token_id, user_id, client_id, resource, code_hash, family_hash)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		append(rotating(g), g.TokenID, g.User, g.ClientID, g.Resource, g.CodeHash[:], g.FamilyHash[:])...)
}

// RotateClientGrant implements consent.Repository.
func (db *DB) RotateClientGrant(ctx context.Context, g consent.Grant, spent permission.Hash) (bool, error) {
	return db.updateIf(ctx, `
		UPDATE client_grants SET salt = ?, refresh_hash = ?, access_hash = ?, issued_at = ?, earlier_access_hash = ?, earlier_issued_at = ?
		WHERE token_id = ? AND refresh_hash = ?`, append(rotating(g), g.TokenID, spent[:])...)
}

// rotating lists the columns' values that a refresh changes.
func rotating(g consent.Grant) []any {
	return []any{g.Salt, g.RefreshHash[:], g.Latest.AccessHash[:], g.Latest.At.UnixMicro(), g.Earlier.AccessHash[:], g.Earlier.At.UnixMicro()}
}

type clientGrantRow struct {
	TokenID           string           `db:"token_id"`
	TokenHash         []byte           `db:"token_hash"`
	User              plugin.UserID    `db:"user_id"`
	ClientID          string           `db:"client_id"`
	Resource          consent.Resource `db:"resource"`
	CodeHash          []byte           `db:"code_hash"`
	FamilyHash        []byte           `db:"family_hash"`
	Salt              string           `db:"salt"`
	RefreshHash       []byte           `db:"refresh_hash"`
	AccessHash        []byte           `db:"access_hash"`
	IssuedAt          int64            `db:"issued_at"`
	EarlierAccessHash []byte           `db:"earlier_access_hash"`
	EarlierIssuedAt   int64            `db:"earlier_issued_at"`
}

// ClientGrants implements consent.Repository.
func (db *DB) ClientGrants(ctx context.Context, filter consent.GrantFilter) ([]consent.Grant, error) {
	query, args := `SELECT g.*, t.hash AS token_hash FROM client_grants g JOIN tokens t ON t.id = g.token_id`, []any{}
	where := func(condition string, value any) { query, args = query+" AND g."+condition, append(args, value) }
	if filter.TokenID != "" {
		where("token_id = ?", filter.TokenID)
	}
	if filter.User != "" {
		where("user_id = ?", filter.User)
	}
	if filter.CodeHash != nil {
		where("code_hash = ?", filter.CodeHash[:])
	}
	if filter.FamilyHash != nil {
		where("family_hash = ?", filter.FamilyHash[:])
	}
	if !filter.IssuedAfter.IsZero() {
		where("issued_at > ?", filter.IssuedAfter.UnixMicro())
	}
	if !filter.IssuedBefore.IsZero() {
		where("issued_at < ?", filter.IssuedBefore.UnixMicro())
	}
	var rows []clientGrantRow
	if err := db.reader.SelectContext(ctx, &rows, query, args...); err != nil {
		return nil, err
	}
	grants := make([]consent.Grant, len(rows))
	for i, row := range rows {
		grants[i] = consent.Grant{
			TokenID: row.TokenID, TokenHash: asHash(row.TokenHash), User: row.User, ClientID: row.ClientID, Resource: row.Resource,
			CodeHash: asHash(row.CodeHash), FamilyHash: asHash(row.FamilyHash), Salt: row.Salt, RefreshHash: asHash(row.RefreshHash),
			Latest:  consent.Issue{AccessHash: asHash(row.AccessHash), At: timeOf(row.IssuedAt)},
			Earlier: consent.Issue{AccessHash: asHash(row.EarlierAccessHash), At: timeOf(row.EarlierIssuedAt)},
		}
	}
	return grants, nil
}

func asHash(stored []byte) (hash permission.Hash) {
	copy(hash[:], stored)
	return hash
}
