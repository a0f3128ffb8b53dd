package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

type tallyRow struct {
	Start     int64  `db:"start"`
	Failures  int64  `db:"failures"`
	Latencies string `db:"latencies"`
}

func (r tallyRow) tally() (plugin.CallTally, error) {
	tally := plugin.CallTally{Failures: r.Failures}
	err := json.Unmarshal([]byte(r.Latencies), &tally.Latencies)
	return tally, err
}

// Tallies returns one tally for each bucket of the span that ends now, oldest first, with the calls still queued.
// It reads one row for each, however long the log is.
func (a *AuditLog) Tallies(ctx context.Context, user plugin.UserID, span plugin.Span, now time.Time) ([]plugin.CallTally, error) {
	a.Flush()
	start, width := span.Start(now).UnixMicro(), span.Width.Microseconds()
	var rows []tallyRow
	err := a.db.reader.SelectContext(ctx, &rows, `
		SELECT start, failures, latencies FROM call_tallies WHERE user_id = ? AND width = ? AND start BETWEEN ? AND ?`,
		user, width, start, now.UnixMicro())
	if err != nil {
		return nil, err
	}
	tallies := make([]plugin.CallTally, span.Buckets)
	for _, row := range rows {
		if tallies[(row.Start-start)/width], err = row.tally(); err != nil {
			return nil, err
		}
	}
	return tallies, nil
}

type bucket struct {
	user  plugin.UserID
	start time.Time
}

// countByMinute counts each call once for all spans, whose buckets are whole minutes.
func countByMinute(entries []plugin.AuditEntry) map[bucket]*plugin.CallTally {
	minutes := map[bucket]*plugin.CallTally{}
	var current bucket
	var tally *plugin.CallTally
	for i := range entries {
		e := &entries[i]
		if e.Action != plugin.ActionCall {
			continue
		}
		if key := (bucket{e.User, plugin.Span{Width: time.Minute}.BucketOf(e.At)}); tally == nil || key != current {
			if minutes[key] == nil {
				minutes[key] = &plugin.CallTally{}
			}
			current, tally = key, minutes[key]
		}
		tally.Count(*e)
	}
	return minutes
}

// tallyCalls counts the calls among the entries. A batch seldom touches more than one row for each span.
func tallyCalls(tx *sqlx.Tx, entries []plugin.AuditEntry) error {
	minutes := countByMinute(entries)
	// In one order on every node, or two batches could wait for each other.
	for _, span := range slices.SortedFunc(maps.Values(plugin.Spans()), func(a, b plugin.Span) int { return cmp.Compare(a.Width, b.Width) }) {
		tallies := map[bucket]*plugin.CallTally{}
		for minute, counted := range minutes {
			key := bucket{minute.user, span.BucketOf(minute.start)}
			if tallies[key] == nil {
				tallies[key] = &plugin.CallTally{}
			}
			tallies[key].Merge(*counted)
		}
		if err := addTallies(tx, span, tallies); err != nil {
			return err
		}
	}
	return nil
}

func addTallies(tx *sqlx.Tx, span plugin.Span, tallies map[bucket]*plugin.CallTally) error {
	if onPostgres(tx) {
		return addTalliesAtOnce(tx, span, tallies)
	}
	for key, tally := range tallies {
		if err := addTally(tx, key.user, span, key.start, tally); err != nil {
			return err
		}
	}
	return nil
}

func addTally(tx *sqlx.Tx, user plugin.UserID, span plugin.Span, start time.Time, tally *plugin.CallTally) error {
	width := span.Width.Microseconds()
	var row tallyRow
	err := tx.Get(&row, `SELECT failures, latencies FROM call_tallies WHERE user_id = ? AND width = ? AND start = ?`, user, width, start.UnixMicro())
	switch {
	case errors.Is(err, sql.ErrNoRows):
		// A new bucket pushes out those that have left the span.
		_, err = tx.Exec(`DELETE FROM call_tallies WHERE user_id = ? AND width = ? AND start < ?`, user, width, span.Start(start).UnixMicro())
	case err == nil:
		var stored plugin.CallTally
		stored, err = row.tally()
		tally.Merge(stored)
	}
	if err != nil {
		return err
	}
	latencies, err := json.Marshal(tally.Latencies)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`
		INSERT INTO call_tallies (user_id, width, start, failures, latencies) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (user_id, width, start) DO UPDATE SET failures = excluded.failures, latencies = excluded.latencies`,
		user, width, start.UnixMicro(), tally.Failures, string(latencies))
	return err
}
