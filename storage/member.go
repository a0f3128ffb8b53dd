package storage

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

type memberRow struct {
	ID         plugin.UserID           `db:"id"`
	Status     permission.MemberStatus `db:"status"`
	Email      string                  `db:"email"`
	Name       string                  `db:"name"`
	Issuer     string                  `db:"issuer"`
	Subject    string                  `db:"subject"`
	Admin      bool                    `db:"admin"`
	ByName     bool                    `db:"by_name"`
	CreatedAt  int64                   `db:"created_at"`
	SignedInAt int64                   `db:"signed_in_at"`
}

func membersOf(rows []memberRow) []permission.Member {
	members := make([]permission.Member, len(rows))
	for i, row := range rows {
		members[i] = permission.Member{
			ID: row.ID, Status: row.Status, Email: row.Email, Name: row.Name, Issuer: row.Issuer, Subject: row.Subject,
			Admin: row.Admin, ByName: row.ByName, CreatedAt: timeOf(row.CreatedAt), SignedInAt: timeOrNone(row.SignedInAt),
		}
	}
	return members
}

// timeOrNone and microsecondsOrNone store the zero time as 0.
func timeOrNone(microseconds int64) time.Time {
	if microseconds == 0 {
		return time.Time{}
	}
	return timeOf(microseconds)
}

func microsecondsOrNone(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Members implements permission.MemberRepository.
func (db *DB) Members(ctx context.Context, user plugin.UserID) ([]permission.Member, error) {
	query, args := `SELECT * FROM members`, []any{}
	if user != "" {
		query, args = query+` WHERE id = ?`, []any{user}
	}
	var rows []memberRow
	err := db.reader.SelectContext(ctx, &rows, query, args...)
	return membersOf(rows), err
}

// ChangeMember implements permission.MemberRepository.
func (db *DB) ChangeMember(ctx context.Context, filter permission.MemberFilter, decide func([]permission.Member) (permission.MemberChange, error)) error {
	var change permission.MemberChange
	err := db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockFor(tx, "members"); err != nil {
			return err
		}
		var rows []memberRow
		err := tx.Select(&rows, `SELECT * FROM members WHERE admin OR id = ? OR (email = ? AND email <> '') OR (subject = ? AND subject <> '')`,
			filter.ID, filter.Email, filter.Subject)
		if err != nil {
			return err
		}
		if change, err = decide(membersOf(rows)); err != nil {
			return err
		}
		if change.Erase != "" {
			if err := eraseUser(tx, change.Erase); err != nil {
				return err
			}
		}
		// A record that takes another id leaves its old one free.
		if _, err := tx.Exec(`DELETE FROM members WHERE id = ? AND id <> ?`, change.Erase, change.Member.ID); err != nil {
			return err
		}
		if err := saveMember(tx, change.Member); err != nil {
			return err
		}
		return insertAudit(tx, []plugin.AuditEntry{change.Audit})
	})
	if err != nil {
		return err
	}
	if change.Erase != "" {
		db.scrubLog()
	}
	db.audited(change.Audit.User)
	return nil
}

func saveMember(tx *sqlx.Tx, m permission.Member) error {
	_, err := tx.Exec(`
		INSERT INTO members (id, status, email, name, issuer, subject, admin, by_name, created_at, signed_in_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, email = excluded.email, name = excluded.name, issuer = excluded.issuer,
			subject = excluded.subject, admin = excluded.admin, by_name = excluded.by_name, signed_in_at = excluded.signed_in_at`,
		m.ID, m.Status, m.Email, m.Name, m.Issuer, m.Subject, m.Admin, m.ByName, m.CreatedAt.UnixMicro(), microsecondsOrNone(m.SignedInAt))
	return err
}
