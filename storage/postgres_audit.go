package storage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// auditIDs is shared by the transactions that hold audit ids which they have yet to commit.
const auditIDs = "audit ids"

// copyAudit is insertAudit for PostgreSQL. Nodes do not wait for each other, so their ids interleave.
func copyAudit(tx *sqlx.Tx, entries []plugin.AuditEntry) error {
	if err := shareLock(tx, auditIDs); err != nil {
		return err
	}
	ids := make([]int64, 0, len(entries))
	if err := tx.Select(&ids, `SELECT nextval('audit_id_seq') FROM generate_series(1, ?)`, len(entries)); err != nil {
		return err
	}
	columns, names := auditColumns(entries), []string{"id"}
	for _, column := range columns {
		names = append(names, column.name)
	}
	row := make([]any, len(names))
	_, err := tx.Exec("audit", bulk{names, pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
		row[0] = ids[i]
		for c, column := range columns {
			if i == 0 || !column.shared {
				row[1+c] = escapeValue(column.value(&entries[i]))
			}
		}
		return row, nil
	})})
	if err != nil {
		return err
	}
	if err := indexAuditAtOnce(tx, occurrencesIn(entries, func(i int) int64 { return ids[i] })); err != nil {
		return err
	}
	// Whoever draws the first id of a block prunes, so that nodes seldom do so together.
	if at := slices.IndexFunc(ids, func(id int64) bool { return id%auditBlock == 0 }); at >= 0 && ids[at] > maxAuditRows {
		_, err = tx.Exec(`
			WITH entries AS (DELETE FROM audit WHERE ctid = ANY (ARRAY(SELECT ctid FROM audit WHERE id <= ?1 FOR UPDATE SKIP LOCKED)))
			DELETE FROM audit_blocks WHERE ctid = ANY (ARRAY(SELECT ctid FROM audit_blocks WHERE block < ?1 / ?2 FOR UPDATE SKIP LOCKED))`,
			ids[at]-maxAuditRows, auditBlock)
	}
	return err
}

func escapeValue(value any) any {
	if text, ok := value.(string); ok {
		return escapeText(text)
	}
	return value
}

// indexAuditAtOnce inserts in one order on every node, so that two batches never wait for each other.
func indexAuditAtOnce(tx *sqlx.Tx, found map[occurrence]struct{}) error {
	var users, fields, values []string
	var blocks []int64
	for o := range found {
		users, fields = append(users, escapeText(string(o.user))), append(fields, o.field)
		values, blocks = append(values, escapeText(o.value)), append(blocks, o.block)
	}
	_, err := tx.Exec(`
		INSERT INTO audit_blocks (user_id, field, value, block)
		SELECT * FROM unnest(?::TEXT[], ?::TEXT[], ?::TEXT[], ?::BIGINT[]) ORDER BY 1, 2, 3, 4 ON CONFLICT DO NOTHING`,
		users, fields, values, blocks)
	return err
}

// latestAuditID returns an id below which no entry is still to come.
func (db *DB) latestAuditID(ctx context.Context) (latest int64, err error) {
	const query = `SELECT coalesce(max(id), 0) FROM audit`
	if !onPostgres(db.reader) {
		err = db.reader.GetContext(ctx, &latest, query)
		return latest, err
	}
	err = db.write(ctx, func(tx *sqlx.Tx) error {
		if err := lockFor(tx, auditIDs); err != nil {
			return err
		}
		return tx.Get(&latest, query)
	})
	return latest, err
}

// addTalliesAtOnce is addTally for a whole batch, in one order on every node. The server does the adding.
func addTalliesAtOnce(tx *sqlx.Tx, span plugin.Span, tallies map[bucket]*plugin.CallTally) error {
	if len(tallies) == 0 {
		return nil
	}
	var users, latencies []string
	var starts, oldest, failures []int64
	for _, key := range slices.SortedFunc(maps.Keys(tallies), func(a, b bucket) int { return cmp.Or(cmp.Compare(a.user, b.user), a.start.Compare(b.start)) }) {
		encoded, err := json.Marshal(tallies[key].Latencies)
		if err != nil {
			return err
		}
		users, latencies, failures = append(users, escapeText(string(key.user))), append(latencies, string(encoded)), append(failures, tallies[key].Failures)
		starts, oldest = append(starts, key.start.UnixMicro()), append(oldest, span.Start(key.start).UnixMicro())
	}
	// A row that was inserted, and not updated, has no xmax: a new bucket pushes out those that have left the span.
	_, err := tx.Exec(`
		WITH batch AS (
			SELECT * FROM unnest(?2::TEXT[], ?3::BIGINT[], ?4::BIGINT[], ?5::BIGINT[], ?6::TEXT[]) AS b (user_id, start, oldest, failures, latencies)
		), stored AS (
			INSERT INTO call_tallies AS t (user_id, width, start, failures, latencies) SELECT user_id, ?1, start, failures, latencies FROM batch
			ON CONFLICT (user_id, width, start) DO UPDATE SET failures = t.failures + excluded.failures, latencies = (
				SELECT was || (SELECT jsonb_object_agg(key, value::BIGINT + coalesce((was -> key)::BIGINT, 0)) FROM json_each_text(excluded.latencies::JSON))
				FROM (SELECT t.latencies::JSONB OFFSET 0) AS parsed_once (was))
			RETURNING user_id, start, xmax = 0 AS fresh
		)
		DELETE FROM call_tallies WHERE ctid = ANY (ARRAY(
			SELECT t.ctid FROM (SELECT user_id, max(oldest) AS oldest FROM stored JOIN batch USING (user_id, start) WHERE fresh GROUP BY user_id) AS f
			JOIN call_tallies t ON t.user_id = f.user_id AND t.width = ?1 AND t.start < f.oldest FOR UPDATE OF t SKIP LOCKED))`,
		span.Width.Microseconds(), users, starts, oldest, failures, latencies)
	return err
}
