package e2e

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"plughost/e2e/harness"
)

// ledger counts runs. Every plugin of the soak has one job, to post its call's mark here.
type ledger struct {
	t *testing.T

	mu      sync.Mutex
	entries []*ledgerEntry
}

// ledgerEntry is one call. Its numbers are guarded by ledger.mu.
type ledgerEntry struct {
	mark, what string
	// arrived is closed by the first run, which returns once release is closed.
	arrived, release chan struct{}
	runs, mayRun     int
}

func (l *ledger) open(what string) *ledgerEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &ledgerEntry{mark: strconv.Itoa(len(l.entries)), what: what, arrived: make(chan struct{}), release: make(chan struct{}), mayRun: 1}
	l.entries = append(l.entries, e)
	return e
}

// receipt is in the result of this call and of no other.
func (e *ledgerEntry) receipt() string { return "ran-" + e.mark + "-once" }

func (l *ledger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	index, _ := strconv.Atoi(r.URL.Query().Get("mark"))
	l.mu.Lock()
	e := l.entries[index]
	if e.runs++; e.runs == 1 {
		close(e.arrived)
	}
	l.check(e)
	l.mu.Unlock()
	select {
	case <-e.release:
		_, _ = io.WriteString(w, e.receipt())
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

func (l *ledger) check(e *ledgerEntry) {
	if e.runs > e.mayRun {
		l.t.Errorf("call %s (%s) ran %d times, and may run %d", e.mark, e.what, e.runs, e.mayRun)
	}
}

// forbid says that the call has not run, and never may.
func (l *ledger) forbid(e *ledgerEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.mayRun = 0
	l.check(e)
}

// answer records the whole reply to a call whose caller stayed for it.
func (l *ledger) answer(e *ledgerEntry, reply harness.Reply) {
	answers := 0
	for line := range strings.Lines(reply.Body) {
		if message := harness.Parse(strings.TrimPrefix(line, "data: ")); message.Get("ok").Exists() || message.Get("result").Exists() || message.Get("error").Exists() {
			answers++
		}
	}
	if answers != 1 || reply.Err != nil {
		l.t.Errorf("call %s (%s) got %d answers: %.2000s (%v)", e.mark, e.what, answers, reply.Body, reply.Err)
	}
	if strings.Contains(reply.Body, notExecuted) {
		l.forbid(e)
	}
}

func (l *ledger) totals() (sent, ran int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		ran += e.runs
	}
	return len(l.entries), ran
}
