package storage

import (
	"context"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// auditBlock is how many ids make a block, which takes some 2 ms to walk. The stored blocks depend on it.
const auditBlock = 16384

// occurrence is a row of audit_blocks: one of a user's entries in the block has that value in that field.
type occurrence struct {
	user         plugin.UserID
	field, value string
	block        int64
}

func hourOf(at time.Time) int64 { return at.UnixMicro() / time.Hour.Microseconds() }

// occurrencesIn lists what entries hold, given the id of each by its index.
func occurrencesIn(entries []plugin.AuditEntry, idOf func(int) int64) map[occurrence]struct{} {
	found := map[occurrence]struct{}{}
	for i := range entries {
		e, before, id := &entries[i], &entries[max(i-1, 0)], idOf(i)
		// Most entries repeat the one before them.
		fresh := i == 0 || id/auditBlock != idOf(i-1)/auditBlock || e.User != before.User
		note := func(field, value, previous string) {
			if fresh || value != previous {
				found[occurrence{e.User, field, value, id / auditBlock}] = struct{}{}
			}
		}
		note("actor", e.Actor, before.Actor)
		note("action", e.Action, before.Action)
		note("plugin_id", e.PluginID, before.PluginID)
		note("outcome", e.Outcome, before.Outcome)
		if fresh || hourOf(e.At) != hourOf(before.At) {
			note("hour", strconv.FormatInt(hourOf(e.At), 10), "")
		}
	}
	return found
}

// indexAudit notes what the entries that were just inserted hold. Once in a block, it forgets those that have left the log.
func indexAudit(tx *sqlx.Tx, entries []plugin.AuditEntry) error {
	var lastID int64
	if err := tx.Get(&lastID, `SELECT max(id) FROM audit`); err != nil {
		return err
	}
	firstID := lastID - int64(len(entries)) + 1
	statement, err := tx.Prepare(`INSERT INTO audit_blocks (user_id, field, value, block) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`)
	if err != nil {
		return err
	}
	defer statement.Close()
	for o := range occurrencesIn(entries, func(i int) int64 { return firstID + int64(i) }) {
		if _, err := statement.Exec(string(o.user), o.field, o.value, o.block); err != nil {
			return err
		}
	}
	if lastID <= maxAuditRows || (firstID-1)/auditBlock == lastID/auditBlock {
		return nil
	}
	_, err = tx.Exec(`DELETE FROM audit_blocks WHERE block < (SELECT min(id) FROM audit) / ?`, auditBlock)
	return err
}

// blocksFor returns, newest first, the blocks in which each of the query's conditions is met by some entry.
func (a *AuditLog) blocksFor(ctx context.Context, q plugin.AuditQuery) (blocks []int64, err error) {
	const holding = `SELECT DISTINCT block FROM audit_blocks WHERE user_id = ? AND field = `
	query, args := holding+`'hour'`, []any{q.User}
	for _, c := range auditConditions(q) {
		if at, timed := c.value.(time.Time); timed {
			// The hour of a bound may hold entries on both sides of it.
			// PostgreSQL may try the cast before the test of the field, but for the CASE.
			query += ` INTERSECT ` + holding + `'hour' AND CASE field WHEN 'hour' THEN CAST(value AS BIGINT) END ` + c.operator[:1] + `= ?`
			args = append(args, q.User, hourOf(at))
		} else {
			query += ` INTERSECT ` + holding + `? AND value ` + c.operator + ` ?`
			args = append(args, q.User, c.column, c.value)
		}
	}
	err = a.db.reader.SelectContext(ctx, &blocks, query+` ORDER BY block DESC`, args...)
	return blocks, err
}
