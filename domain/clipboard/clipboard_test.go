package clipboard

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTheHistoryIsOneUsersAndBounded(t *testing.T) {
	var c Clipboard
	now := time.Now()
	write := func(count, size int) {
		for i := range count {
			if err := c.Write("ann", strconv.Itoa(i%10)+strings.Repeat("x", size-1), now); err != nil {
				t.Fatal(err)
			}
		}
	}
	expect := func(what string, history []Entry, want int) {
		t.Helper()
		if len(history) != want {
			t.Fatalf("%s: %d entries, want %d", what, len(history), want)
		}
	}
	write(1, maxEntryBytes+1)
	expect("a long text", c.History(t.Context(), "ann", now), 0)
	write(maxEntries+1, 1)
	expect("many texts", c.History(t.Context(), "ann", now), maxEntries)
	write(100, maxEntryBytes)
	expect("large texts", c.History(t.Context(), "ann", now), maxHistoryBytes/maxEntryBytes)
	expect("old texts", c.History(t.Context(), "ann", now.Add(maxAge+1)), 0)
	expect("another user", c.History(t.Context(), "bob", now), 0)
}
