package storage

import (
	"hash/crc32"
	"strings"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// The first halves of PostgreSQL's advisory locks with two keys, which never meet those with one.
const (
	// lockUse is shared by all connections of nodes, and held alone by a restore or a rotation.
	lockUse = 0x706c7500 + iota
	// lockFormat is shared by the connections of nodes that have started, and held alone by a migration.
	lockFormat
	// lockMigration lets starting nodes take turns.
	lockMigration
	lockNamed
)

// lockFor makes the transaction wait for every other that has locked the name, on any node. Call it before
// reading what the transaction will change. SQLite has one writer, so there it does nothing.
func lockFor(tx *sqlx.Tx, name ...string) error { return takeLock(tx, "pg_advisory_xact_lock", name) }

// shareLock waits only for a lockFor of the name, and keeps the next one waiting.
func shareLock(tx *sqlx.Tx, name ...string) error {
	return takeLock(tx, "pg_advisory_xact_lock_shared", name)
}

func takeLock(tx *sqlx.Tx, function string, name []string) error {
	if !onPostgres(tx) {
		return nil
	}
	_, err := tx.Exec(`SELECT `+function+`(?, ?)`, lockNamed, int32(crc32.ChecksumIEEE([]byte(strings.Join(name, "\x00")))))
	return err
}

// lockEveryone is for a change of everyone's rows. It waits for every lockUser.
func lockEveryone(tx *sqlx.Tx) error { return lockFor(tx, "everyone") }

// shareEveryone keeps the transaction apart from every lockEveryone, whose deletes take rows in no known order.
func shareEveryone(tx *sqlx.Tx) error { return shareLock(tx, "everyone") }

// lockUser is for a change of one user's rows. Other users do not wait for it.
func lockUser(tx *sqlx.Tx, user plugin.UserID) error {
	if err := shareEveryone(tx); err != nil {
		return err
	}
	return lockFor(tx, "user", string(user))
}

// nextRevision is for a change that concerns everyone. An assessment's revision is the highest of several, so those
// that can meet in one must commit in the order of their numbers.
func nextRevision(tx *sqlx.Tx) (int64, error) {
	if err := lockEveryone(tx); err != nil {
		return 0, err
	}
	return drawRevision(tx)
}

// nextRevisionOf is nextRevision for a change that concerns one user.
func nextRevisionOf(tx *sqlx.Tx, user plugin.UserID) (int64, error) {
	if err := lockUser(tx, user); err != nil {
		return 0, err
	}
	return drawRevision(tx)
}

func drawRevision(tx *sqlx.Tx) (revision int64, err error) {
	query := `UPDATE host SET revision = revision + 1 RETURNING revision`
	if onPostgres(tx) {
		query = `SELECT nextval('revisions')`
	}
	err = tx.Get(&revision, query)
	return revision, err
}
