package storage

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

const (
	// auditDelay gathers entries, so that a busy host commits few batches and an idle one none.
	auditDelay = 200 * time.Millisecond
	// auditBatch keeps a transaction short enough that a saved key does not wait behind it.
	auditBatch = 1024
	// auditRowsPerInsert makes one statement serve many rows.
	auditRowsPerInsert = 64
	// maxAuditBacklog bounds memory while the disk is stuck.
	maxAuditBacklog = 500_000
	// maxAuditRows is how many of the newest entries are kept.
	maxAuditRows = 2_000_000
	// maxAuditText cuts names that callers made up.
	maxAuditText = 256
)

// AuditLog stores calls and capability requests in batches, off their path.
type AuditLog struct {
	db  *DB
	log *slog.Logger
	// flushing keeps batches in order, and lets Close wait for the one under way.
	flushing sync.Mutex

	mu      sync.Mutex
	backlog []plugin.AuditEntry
	dropped int
	timer   *time.Timer
}

// NewAuditLog returns a log that writes to db until it is closed.
func NewAuditLog(db *DB, log *slog.Logger) *AuditLog { return &AuditLog{db: db, log: log} }

// Record queues an entry. It does not block.
func (a *AuditLog) Record(entry plugin.AuditEntry) {
	entry.PluginID, entry.Target = clip(entry.PluginID), clip(entry.Target)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.backlog) >= maxAuditBacklog {
		a.dropped++
		return
	}
	a.backlog = append(a.backlog, entry)
	if a.timer == nil {
		a.timer = time.AfterFunc(auditDelay, a.Flush)
	}
}

func clip(text string) string {
	if len(text) <= maxAuditText {
		return text
	}
	return strings.Clone(strings.ToValidUTF8(text[:maxAuditText], ""))
}

// Flush stores what is queued. Call it last before the database closes.
func (a *AuditLog) Flush() {
	a.flushing.Lock()
	defer a.flushing.Unlock()
	a.mu.Lock()
	entries, lost := a.backlog, a.dropped
	if a.timer != nil {
		a.timer.Stop()
	}
	a.backlog, a.dropped, a.timer = nil, 0, nil
	a.mu.Unlock()

	var failure error
	for batch := range slices.Chunk(entries, auditBatch) {
		err := a.db.exec(context.Background(), batch, `DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?`, maxAuditRows)
		if err != nil {
			failure, lost = err, lost+len(batch)
		}
	}
	if lost > 0 {
		a.log.Error("audit entries were lost", "count", lost, "error", failure)
	}
}

// Query returns the newest entries that match, those still queued included.
func (a *AuditLog) Query(ctx context.Context, q plugin.AuditQuery) ([]plugin.StoredAuditEntry, error) {
	a.Flush()
	rows, err := a.db.reader.QueryContext(ctx, `
		SELECT id, at, actor, action, plugin_id, target, outcome, duration, wait FROM audit
		WHERE id < ? AND user_id = ? AND ? IN ('', plugin_id) AND ? IN ('', action) AND ? IN ('', outcome)
		ORDER BY id DESC LIMIT ?`, cmp.Or(q.Before, math.MaxInt64), string(q.User), q.PluginID, q.Action, q.Outcome, q.Limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []plugin.StoredAuditEntry
	for rows.Next() {
		var e plugin.StoredAuditEntry
		var at int64
		if err := rows.Scan(&e.ID, &at, &e.Actor, &e.Action, &e.PluginID, &e.Target, &e.Outcome, &e.Duration, &e.Wait); err != nil {
			return nil, err
		}
		e.User, e.At, e.Duration, e.Wait = q.User, time.UnixMicro(at).UTC(), e.Duration*time.Microsecond, e.Wait*time.Microsecond
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

func insertAudit(tx *sqlx.Tx, entries []plugin.AuditEntry) error {
	whole := len(entries) - len(entries)%auditRowsPerInsert
	if err := insertAuditRows(tx, entries[:whole], auditRowsPerInsert); err != nil {
		return err
	}
	return insertAuditRows(tx, entries[whole:], len(entries)-whole)
}

// insertAuditRows stores a multiple of perInsert entries through one prepared statement.
func insertAuditRows(tx *sqlx.Tx, entries []plugin.AuditEntry, perInsert int) error {
	if len(entries) == 0 {
		return nil
	}
	const row = `(?, ?, ?, ?, ?, ?, ?, ?, ?)`
	statement, err := tx.Prepare(`INSERT INTO audit (at, user_id, actor, action, plugin_id, target, outcome, duration, wait) VALUES ` +
		strings.Repeat(row+",", perInsert-1) + row)
	if err != nil {
		return err
	}
	defer statement.Close()
	var args []any
	for ; len(entries) > 0; entries = entries[perInsert:] {
		args = args[:0]
		for _, e := range entries[:perInsert] {
			args = append(args, e.At.UnixMicro(), string(e.User), e.Actor, e.Action, e.PluginID, e.Target, e.Outcome,
				e.Duration.Microseconds(), e.Wait.Microseconds())
		}
		if _, err := statement.Exec(args...); err != nil {
			return err
		}
	}
	return nil
}
