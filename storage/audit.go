package storage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

const (
	// auditDelay gathers entries, so that a busy host commits few batches and an idle one none.
	auditDelay = 200 * time.Millisecond
	// auditDelayPerUser is added for each further user of the last flush, up to maxAuditDelay: each has rows of tallies
	// and blocks to write, some 0.1 ms' worth, however few their calls.
	auditDelayPerUser = 2 * time.Millisecond
	maxAuditDelay     = 2 * time.Second
	// auditRetry spaces the attempts on a full disk, and outageRetry those on a database out of reach, each of which is logged.
	auditRetry  = 10 * time.Second
	outageRetry = 2 * time.Second
	// auditBatch keeps a transaction short enough that a saved key does not wait behind it.
	auditBatch = 4096
	// maxAuditBacklog bounds memory while the disk is stuck.
	maxAuditBacklog = 500_000
	// maxAuditRows is how many of the newest entries are kept.
	maxAuditRows = 2_000_000
	// maxAuditText cuts names that callers made up.
	maxAuditText = 256
)

// AuditLog stores calls and capability requests in batches, off their path.
type AuditLog struct {
	// Observe, if set before the first entry, sees each entry once, stored or not. It must not keep the slice.
	Observe func([]plugin.AuditEntry)

	db  *DB
	log *slog.Logger
	// flushing keeps batches in order, and lets Close wait for the one under way.
	flushing sync.Mutex
	// doubted counts the entries at the head of the backlog whose commit may have gone through unanswered.
	doubted int

	mu      sync.Mutex
	backlog []plugin.AuditEntry
	// spare holds emptied backlogs, so that a busy host need not grow one for each flush and an idle one keeps none.
	spare   sync.Pool
	dropped int
	timer   *time.Timer
	// crowd is what the last flush adds to auditDelay.
	crowd time.Duration
	// observed counts the requeued entries at the head of the backlog, storing those of the flush under way,
	// and lost those that earlier flushes gave up on.
	observed, storing, lost int
}

// NewAuditLog returns a log that writes to db until it is closed. From now on, committed hears whose entries
// any write to db has stored.
func NewAuditLog(db *DB, log *slog.Logger, committed func(plugin.UserID)) *AuditLog {
	db.audited = committed
	return &AuditLog{db: db, log: log}
}

// Record queues an entry. It does not block.
func (a *AuditLog) Record(entry plugin.AuditEntry) {
	entry.PluginID, entry.Target = clip(entry.PluginID), clip(entry.Target)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.backlog) >= maxAuditBacklog {
		a.dropped++
		return
	}
	if a.timer == nil {
		a.timer = time.AfterFunc(min(auditDelay+a.crowd, maxAuditDelay), a.Flush)
		if emptied, has := a.spare.Get().(*[]plugin.AuditEntry); has {
			a.backlog = *emptied
		}
	}
	a.backlog = append(a.backlog, entry)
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
	entries, lost, observed := a.backlog, a.dropped, a.observed
	if a.timer != nil {
		a.timer.Stop()
	}
	a.backlog, a.dropped, a.timer = nil, 0, nil
	a.observed, a.storing, a.lost = 0, len(entries), a.lost+lost
	a.mu.Unlock()
	a.noteCrowd(entries)

	if a.Observe != nil {
		a.Observe(entries[observed:])
	}
	var failure error
	left := entries
	for len(left) > 0 {
		batch := left[:cmp.Or(a.doubted, min(len(left), auditBatch))]
		if err := a.store(batch); plugin.DiskFault(err) != nil {
			a.log.Error("audit entries are waiting for the disk", "count", len(left), "error", err)
			a.requeue(left, lost, auditRetry)
			return
		} else if errors.Is(err, ErrUnavailable) {
			a.log.Warn("audit entries are waiting for the database", "count", len(left), "error", err)
			a.requeue(left, lost, outageRetry)
			return
		} else if err != nil {
			failure, lost = err, lost+len(batch)
			a.settle(len(batch), len(batch))
		} else {
			a.settle(len(batch), 0)
		}
		left = left[len(batch):]
	}
	if len(entries) > 0 {
		a.spare.Put(new(entries[:0]))
	}
	if lost > 0 {
		a.log.Error("audit entries were lost", "count", lost, "error", failure)
	}
}

func (a *AuditLog) noteCrowd(entries []plugin.AuditEntry) {
	users := map[plugin.UserID]bool{}
	announceAudit(entries, func(user plugin.UserID) { users[user] = true })
	a.mu.Lock()
	defer a.mu.Unlock()
	a.crowd = time.Duration(max(0, len(users)-1)) * auditDelayPerUser
}

func (a *AuditLog) settle(entries, lost int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.storing, a.lost = a.storing-entries, a.lost+lost
}

// Backlog returns how many entries are not yet stored.
func (a *AuditLog) Backlog() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.backlog) + a.storing
}

// Lost returns how many entries have been given up on since the start.
func (a *AuditLog) Lost() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lost + a.dropped
}

// requeue puts entries back before those that have come since, as far as the backlog holds them.
func (a *AuditLog) requeue(entries []plugin.AuditEntry, dropped int, retry time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Those that were dropped are told of by a later flush, which counts them again.
	a.observed, a.storing, a.lost = len(entries), 0, a.lost-dropped
	entries = append(entries, a.backlog...)
	kept := min(len(entries), maxAuditBacklog)
	a.backlog, a.dropped = entries[:kept], a.dropped+dropped+len(entries)-kept
	if a.timer != nil {
		a.timer.Stop()
	}
	a.timer = time.AfterFunc(retry, a.Flush)
}

func (a *AuditLog) store(batch []plugin.AuditEntry) (err error) {
	defer func() {
		if a.doubted = 0; errors.Is(err, ErrUnavailable) {
			a.doubted = len(batch)
		}
	}()
	if first := batch[0]; a.doubted > 0 {
		stored, err := a.walk(context.Background(), plugin.AuditQuery{
			User: first.User, Actor: first.Actor, Action: first.Action, Since: first.At, Until: first.At.Add(time.Microsecond), Before: math.MaxInt64, Limit: 1,
		})
		if err != nil || len(stored) > 0 {
			return err
		}
	}
	return a.db.write(context.Background(), func(tx *sqlx.Tx) error {
		// On PostgreSQL, copyAudit prunes.
		if !onPostgres(tx) {
			if _, err := tx.Exec(`DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?`, maxAuditRows); err != nil {
				return err
			}
		}
		return tallyCalls(tx, batch)
	}, batch...)
}

// announceAudit names the user of each run of entries.
func announceAudit(entries []plugin.AuditEntry, committed func(plugin.UserID)) {
	for i, e := range entries {
		if i == 0 || e.User != entries[i-1].User {
			committed(e.User)
		}
	}
}

// Query returns the newest entries that match, those still queued included, and the id up to which it has looked.
func (a *AuditLog) Query(ctx context.Context, q plugin.AuditQuery) (entries []plugin.StoredAuditEntry, latest int64, err error) {
	a.Flush()
	if latest, err = a.db.latestAuditID(ctx); err != nil {
		return nil, 0, err
	}
	if q.User == "" {
		// The blocks are listed by user, and a large team's list would take longer to read than the log.
		q.Before = min(cmp.Or(q.Before, math.MaxInt64), latest+1)
		entries, err = a.walk(ctx, q)
		return entries, latest, err
	}
	blocks, err := a.blocksFor(ctx, q)
	if err != nil {
		return nil, 0, err
	}
	for _, block := range blocks {
		part := q
		part.After, part.Limit = max(q.After, block*auditBlock-1), q.Limit-len(entries)
		part.Before = min(cmp.Or(q.Before, math.MaxInt64), latest+1, (block+1)*auditBlock)
		if part.Limit <= 0 || part.Before <= part.After {
			continue
		}
		found, err := a.walk(ctx, part)
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, found...)
	}
	return entries, latest, nil
}

// walk goes backwards through the ids between the query's two.
func (a *AuditLog) walk(ctx context.Context, q plugin.AuditQuery) (entries []plugin.StoredAuditEntry, err error) {
	var where string
	var args []any
	for _, c := range auditConditions(q) {
		if at, timed := c.value.(time.Time); timed {
			c.value = at.UnixMicro()
		}
		where, args = where+c.column+" "+c.operator+" ? AND ", append(args, c.value)
	}
	if q.User != "" {
		where, args = where+"user_id = ? AND ", append(args, string(q.User))
	}
	rows, err := a.db.reader.QueryContext(ctx, `
		SELECT id, at, user_id, actor, action, plugin_id, target, outcome, duration, wait FROM audit
		WHERE `+where+` id > ? AND id < ? ORDER BY id DESC LIMIT ?`,
		append(args, q.After, q.Before, q.Limit)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e plugin.StoredAuditEntry
		var at int64
		if err := rows.Scan(&e.ID, &at, &e.User, &e.Actor, &e.Action, &e.PluginID, &e.Target, &e.Outcome, &e.Duration, &e.Wait); err != nil {
			return nil, err
		}
		e.At, e.Duration, e.Wait = timeOf(at), e.Duration*time.Microsecond, e.Wait*time.Microsecond
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

type auditCondition struct {
	column, operator string
	// value is a text or a time.
	value any
}

// auditConditions returns only those that are set, so that a walk reads few columns.
func auditConditions(q plugin.AuditQuery) (conditions []auditCondition) {
	add := func(set bool, column, operator string, value any) {
		if set {
			conditions = append(conditions, auditCondition{column, operator, value})
		}
	}
	add(!q.Since.IsZero(), "at", ">=", q.Since)
	add(!q.Until.IsZero(), "at", "<", q.Until)
	add(q.Actor != "", "actor", "=", q.Actor)
	add(q.PluginID != "", "plugin_id", "=", q.PluginID)
	add(q.Outcome != "", "outcome", "=", q.Outcome)
	add(q.Failed, "outcome", "<>", plugin.OutcomeOf(nil))
	add(q.Action != "", "action", "=", q.Action)
	return conditions
}
