package storage

import (
	"cmp"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"plughost/domain/plugin"
	"plughost/migrations"
)

func matchesQuery(e plugin.StoredAuditEntry, q plugin.AuditQuery) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return e.User == q.User && is(q.Actor, e.Actor) && is(q.Action, e.Action) && is(q.PluginID, e.PluginID) && is(q.Outcome, e.Outcome) &&
		(!q.Failed || e.Outcome != "ok") && !e.At.Before(q.Since) && (q.Until.IsZero() || e.At.Before(q.Until)) &&
		e.ID > q.After && (q.Before == 0 || e.ID < q.Before)
}

func openAudit(t *testing.T) (*DB, *AuditLog) {
	db := openSQLite(t)
	return db, NewAuditLog(db, slog.Default(), func(plugin.UserID) {})
}

func TestAuditQueriesFindWhatAWalkOfEveryEntryWould(t *testing.T) { onBoth(t, checkAuditQueries) }

func checkAuditQueries(t *testing.T, db, _ *DB) {
	log := NewAuditLog(db, slog.Default(), func(plugin.UserID) {})
	random := rand.New(rand.NewPCG(1, 2))
	rarely := func(usual, rare string) string {
		if random.IntN(9000) == 0 {
			return rare
		}
		return usual
	}
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	var all []plugin.StoredAuditEntry
	for id := int64(1); id <= 2*auditBlock+500; id++ {
		e := plugin.AuditEntry{
			At: began.Add(time.Duration(id) * time.Second), User: plugin.UserID(rarely("ann", "bob")), Actor: rarely("a", "b"),
			Action: rarely("fetch", "save"), PluginID: rarely("p", "q"), Target: rarely("t", "u"), Outcome: rarely("ok", "TIMEOUT"),
			Duration: time.Duration(id%7) * time.Microsecond, Wait: time.Duration(id/5000) * time.Microsecond,
		}
		if id == auditBlock-1 || id == auditBlock {
			e.User, e.PluginID = "ann", "astride"
		}
		all = append(all, plugin.StoredAuditEntry{AuditEntry: e, ID: id})
		if log.Record(e); id%7001 == 0 {
			log.Flush()
		}
	}
	edge := all[auditBlock].At
	slices.Reverse(all)
	check := func(t *testing.T) {
		for _, q := range []plugin.AuditQuery{
			{}, {User: "bob"}, {User: "nobody"}, {Actor: "b"}, {Action: "save"}, {PluginID: "q"}, {PluginID: "astride"}, {PluginID: "absent"},
			{Outcome: "TIMEOUT"}, {Failed: true}, {Failed: true, Actor: "a"}, {Actor: "b", PluginID: "q"},
			{Before: auditBlock + 20}, {After: auditBlock - 3, Before: auditBlock + 3}, {After: 2 * auditBlock, Limit: 1000},
			{Until: edge}, {Since: edge.Add(-time.Minute), Until: edge.Add(time.Minute)}, {Until: began}, {Since: edge, Actor: "b"},
			{Until: began.Add(time.Minute)}, {Since: all[5].At}, {Limit: len(all)},
		} {
			q.User, q.Limit = cmp.Or(q.User, "ann"), cmp.Or(q.Limit, 200)
			var want []plugin.StoredAuditEntry
			for _, e := range all {
				if len(want) < q.Limit && matchesQuery(e, q) {
					want = append(want, e)
				}
			}
			if got, _, err := log.Query(t.Context(), q); err != nil || !slices.Equal(got, want) {
				t.Errorf("%+v: got %d entries (%v) that are not the %d wanted", q, len(got), err, len(want))
			}
		}
	}
	t.Run("as written", check)
	if onPostgres(db.writer) {
		return
	}

	migration, err := migrations.Files.ReadFile("00011_audit_blocks.sql")
	if err != nil {
		t.Fatal(err)
	}
	db.writer.MustExec(`DROP TABLE audit_blocks; ` + string(migration))
	t.Run("as migrated", check)
}

func TestABlockIsForgottenOnlyOnceItsLastEntryHasLeftTheLog(t *testing.T) {
	db, log := openAudit(t)
	// recordAfter skips ids, to spare the test millions of entries.
	recordAfter := func(id int64, pluginID string) {
		db.writer.MustExec(`INSERT INTO audit VALUES (?, 0, 'bob', '', '', '', '', '', 0, 0)`, id)
		log.Record(plugin.AuditEntry{At: time.Now(), User: "ann", PluginID: pluginID})
		log.Flush()
	}
	const blockAfterTheLimit = (maxAuditRows/auditBlock + 2) * auditBlock
	recordAfter(1, "gone")
	recordAfter(auditBlock+1, "trimmed")
	recordAfter(2*auditBlock-2, "kept")
	recordAfter(blockAfterTheLimit-1, "new")
	for pluginID, want := range map[string]struct{ entries, blocks int }{"gone": {0, 0}, "trimmed": {0, 1}, "kept": {1, 1}, "new": {1, 1}} {
		q := plugin.AuditQuery{User: "ann", PluginID: pluginID, Limit: 10}
		entries, _, err := log.Query(t.Context(), q)
		blocks, blocksErr := log.blocksFor(t.Context(), q)
		if len(entries) != want.entries || len(blocks) != want.blocks {
			t.Errorf("%s has %d entries in %d blocks (%v), want %+v", pluginID, len(entries), len(blocks), cmp.Or(err, blocksErr), want)
		}
	}
}
