package storage

import (
	"testing"

	"plughost/domain/plugin"
)

func TestAnEntryIsObservedOnceHoweverOftenItIsTried(t *testing.T) {
	db, log := openAudit(t)
	observed := 0
	log.Observe = func(batch []plugin.AuditEntry) { observed += len(batch) }
	recordAndExpect := func(want [3]int) {
		t.Helper()
		log.Record(plugin.Audited(t.Context(), plugin.LocalUser, "call", "p", "echo"))
		log.Flush()
		if got := [3]int{observed, log.Backlog(), log.Lost()}; got != want {
			t.Fatalf("observed, waiting and lost are %v, want %v", got, want)
		}
	}
	db.writer.MustExec(`PRAGMA query_only = on`)
	recordAndExpect([3]int{1, 1, 0})
	recordAndExpect([3]int{2, 2, 0})
	db.writer.MustExec(`PRAGMA query_only = off`)
	recordAndExpect([3]int{3, 0, 0})
	db.writer.MustExec(`CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	recordAndExpect([3]int{4, 0, 1})
}
