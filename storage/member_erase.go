package storage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// auditTrail outlasts a member. The tallies are counted from the log, in its batches.
var auditTrail = []string{"audit", "audit_blocks", "call_tallies"}

// removedMark is how a guard's refusal is told from other failures.
const removedMark = "plughost: the member was removed"

var errRemoved = plugin.Errorf(plugin.CodeUnauthorized, "This member was removed from the team, so nothing was saved.")

// usersTables lists the tables that hold what is a user's. It asks the database, so that no new table is forgotten.
func usersTables(tx *sqlx.Tx) (tables []string, err error) {
	query := `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'user_id' ORDER BY 1`
	if onPostgres(tx) {
		query = `SELECT table_name FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'user_id' ORDER BY 1`
	}
	err = tx.Select(&tables, query)
	return slices.DeleteFunc(tables, func(table string) bool { return slices.Contains(auditTrail, table) }), err
}

func eraseUser(tx *sqlx.Tx, user plugin.UserID) error {
	if err := lockEveryone(tx); err != nil {
		return err
	}
	if onPostgres(tx) {
		// This waits for each transaction that has passed a guard, and holds the later ones there.
		if _, err := tx.Exec(`SELECT 1 FROM members WHERE id = ? FOR UPDATE`, user); err != nil {
			return err
		}
	}
	tables, err := usersTables(tx)
	if err != nil {
		return err
	}
	// The local user's command line goes on working.
	spared := map[string]string{"tokens": ` AND NOT command_line`, "sessions": ` AND token_id NOT IN (SELECT id FROM tokens WHERE command_line)`}
	for _, table := range tables {
		if _, err := tx.Exec(`DELETE FROM `+table+` WHERE user_id = ?`+spared[table], user); err != nil {
			return fmt.Errorf("erase %s: %w", table, err)
		}
	}
	return oweErasure(tx, user)
}

const (
	sqliteGuard = `CREATE TRIGGER guard_%[1]s BEFORE INSERT ON %[1]s
		WHEN EXISTS (SELECT 1 FROM members WHERE id = NEW.user_id AND status = 'removed')
		BEGIN SELECT RAISE(ABORT, '` + removedMark + `'); END`
	postgresGuard    = `CREATE TRIGGER guard BEFORE INSERT ON %s FOR EACH ROW EXECUTE FUNCTION guard()`
	postgresFunction = `CREATE OR REPLACE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		PERFORM 1 FROM members WHERE id = NEW.user_id FOR KEY SHARE;
		IF EXISTS (SELECT 1 FROM members WHERE id = NEW.user_id AND status = 'removed') THEN RAISE '` + removedMark + `'; END IF;
		RETURN NEW;
	END $$`
)

// PrepareForTeam has the database refuse every new row of a removed member, so that a write which was under way
// at the removal leaves nothing behind. A personal install has no need to pay for that. The first time, it also
// keeps the personal install's services running.
func (db *DB) PrepareForTeam(ctx context.Context) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		if err := cmp.Or(lockFor(tx, "members"), lockEveryone(tx)); err != nil {
			return err
		}
		tables, err := usersTables(tx)
		if err != nil {
			return err
		}
		guard, listGuarded := sqliteGuard, `SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger' AND name = 'guard_' || tbl_name`
		if onPostgres(tx) {
			guard, listGuarded = postgresGuard, `SELECT relname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid WHERE tgfoid = 'guard'::regproc`
			if _, err := tx.Exec(postgresFunction); err != nil {
				return err
			}
		}
		// Replacing a trigger would lock its table against the nodes that are running.
		var guarded []string
		if err = tx.Select(&guarded, listGuarded); err == nil && len(guarded) == 0 {
			err = notePersonalUses(tx)
		}
		if err != nil {
			return err
		}
		for _, table := range tables {
			if slices.Contains(guarded, table) {
				continue
			}
			if _, err := tx.Exec(fmt.Sprintf(guard, table)); err != nil {
				return fmt.Errorf("guard %s: %w", table, err)
			}
		}
		return nil
	})
}

func explainGuard(err error) error {
	if err != nil && strings.Contains(err.Error(), removedMark) {
		return errRemoved
	}
	return err
}
