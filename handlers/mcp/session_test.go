package mcp

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestSessionsThatHoldNothingAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table sessions
		find := func(id string) *session {
			s, _ := table.find("token", id)
			return s
		}
		find("abandoned")
		find("deleted").end()
		find("logging").level = "debug"
		client{session: find("calling")}.track(t.Context(), nil)
		active := find("active")
		for i := range 3 {
			time.Sleep(sweepInterval)
			find(strconv.Itoa(i))
			if find("active") != active {
				t.Fatal("a session in use was forgotten")
			}
		}
		var kept []string
		for key := range maps.Keys(table.byID) {
			kept = append(kept, key.id)
		}
		if slices.Sort(kept); !slices.Equal(kept, []string{"1", "2", "active", "calling", "logging"}) {
			t.Fatalf("the table holds %v", kept)
		}
		if find("deleted") != nil || find("abandoned") == nil {
			t.Fatal("a deleted session must stay refused, and an abandoned one be served")
		}
	})
}
