package storage

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

type tokenRow struct {
	ID          string          `db:"id"`
	User        plugin.UserID   `db:"user_id"`
	Name        string          `db:"name"`
	Role        permission.Role `db:"role"`
	Ceiling     []byte          `db:"ceiling"`
	CommandLine bool            `db:"command_line"`
	Hash        []byte          `db:"hash"`
	CreatedAt   int64           `db:"created_at"`
	ExpiresAt   int64           `db:"expires_at"`
}

// whereFilter leaves an empty field out of the query, so that an index can serve it.
func whereFilter(filter permission.Filter) (where string, args []any) {
	where = ` WHERE 1 = 1`
	if filter.User != "" {
		where, args = where+` AND user_id = ?`, append(args, filter.User)
	}
	if filter.ID != "" {
		where, args = where+` AND id = ?`, append(args, filter.ID)
	}
	return where, args
}

// Tokens implements permission.Repository.
func (db *DB) Tokens(ctx context.Context, filter permission.Filter) ([]*permission.Token, error) {
	var rows []tokenRow
	where, args := whereFilter(filter)
	if err := db.reader.SelectContext(ctx, &rows, `SELECT * FROM tokens`+where, args...); err != nil {
		return nil, err
	}
	tokens := make([]*permission.Token, len(rows))
	for i, row := range rows {
		t := &permission.Token{
			ID: row.ID, User: row.User, Name: row.Name, Role: row.Role, CommandLine: row.CommandLine, CreatedAt: timeOf(row.CreatedAt),
			ExpiresAt: timeOrNone(row.ExpiresAt),
		}
		copy(t.Hash[:], row.Hash)
		if err := json.Unmarshal(row.Ceiling, &t.Ceiling); err != nil {
			return nil, fmt.Errorf("the ceiling of %s: %w", row.ID, err)
		}
		tokens[i] = t
	}
	return tokens, nil
}

// CreateToken implements permission.Repository.
func (db *DB) CreateToken(ctx context.Context, t *permission.Token, audit plugin.AuditEntry) error {
	ceiling, err := json.Marshal(t.Ceiling)
	if err != nil {
		return err
	}
	return db.exec(ctx, []plugin.AuditEntry{audit},
		`INSERT INTO tokens (id, user_id, name, role, ceiling, command_line, hash, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, t.User, t.Name, t.Role, string(ceiling), t.CommandLine, t.Hash[:], t.CreatedAt.UnixMicro(), microsecondsOrNone(t.ExpiresAt))
}

// DeleteToken implements permission.Repository.
func (db *DB) DeleteToken(ctx context.Context, id string, audit plugin.AuditEntry) error {
	return db.exec(ctx, []plugin.AuditEntry{audit}, `DELETE FROM tokens WHERE id = ?`, id)
}

// DeleteExpiredToken implements permission.Repository.
func (db *DB) DeleteExpiredToken(ctx context.Context, id string) error {
	return db.exec(ctx, nil, `DELETE FROM tokens WHERE id = ?`, id)
}
