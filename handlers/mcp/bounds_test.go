package mcp

import (
	"context"
	"net/http/httptest"
	"strconv"
	"testing"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

func TestRequestsDoNotPileUpForAClientThatIsNotReading(t *testing.T) {
	stalled, s := newReply(httptest.NewRecorder(), nil), sessionFrom("")
	defer stalled.close()
	stalled.writing.Lock()
	defer stalled.writing.Unlock()
	for range maxQueued {
		sent, err := s.request(stalled, plugin.ClientRequest{Method: "roots/list"})
		if err != nil {
			return
		}
		sent.withdraw()
	}
	t.Fatal("every request was queued")
}

func TestTheOldestRoundOfATokenGivesWay(t *testing.T) {
	var all rounds
	open := func(tokenID string) context.Context {
		life, cancel := context.WithCancel(t.Context())
		from := client{caller: permission.Caller{Token: &permission.Token{ID: tokenID}}}
		all.open(invocation{from: from, arguments: new(arguments), exchange: &exchange{message: new(message)}}, &openRound{kept: &keptCall{cancel: cancel}})
		return life
	}
	others, oldest, next := open("b"), open("a"), open("a")
	for range maxOpenRounds - 1 {
		open("a")
	}
	if oldest.Err() == nil || next.Err() != nil || others.Err() != nil {
		t.Fatalf("the oldest: %v; the next: %v; another token's: %v", oldest.Err(), next.Err(), others.Err())
	}
}

func TestATokenHasOnlySoManyStreams(t *testing.T) {
	s := newStreams()
	if !s.count("a", maxStreams) || s.count("a", 1) || !s.count("b", 1) || !s.count("a", -1) || !s.count("a", 1) {
		t.Fatalf("the counts are %v", s.byToken)
	}
}

func TestATokenEvictsOnlyItsOwnIdleSessions(t *testing.T) {
	var table sessions
	others, _ := table.find("other", "idle")
	calling, _ := table.find("greedy", "calling")
	client{session: calling}.track(t.Context(), nil)
	for i := range 5 * maxSessions {
		_, _ = table.find("greedy", strconv.Itoa(i))
	}
	if table.byID[sessionKey{"other", "idle"}] != others || table.byID[sessionKey{"greedy", "calling"}] != calling || len(table.byID) > maxSessions+1 {
		t.Fatalf("a session was lost, or too many are kept: %d", len(table.byID))
	}
}
