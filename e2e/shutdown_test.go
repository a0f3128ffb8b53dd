package e2e

import (
	"slices"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

// expectNothingLeft checks a host that has stopped: its processes are gone, and its audit log has each call once.
func (s *soak) expectNothingLeft() {
	expectEqual(s.t, "the number of processes left", s.countRunning(), 0)
	db := s.h.OpenDatabase()
	defer db.Close()
	var audited int
	harness.Must(s.t, db.Get(&audited, `SELECT count(*) FROM audit WHERE action = 'call'`))
	sent, _ := s.ledger.totals()
	expectEqual(s.t, "the number of audited calls", audited, sent)
}

func TestSIGTERMEndsEveryCallAndStreamProperlyByEveryRoute(t *testing.T) {
	needProc(t)
	h := start(t, "--shutdown-grace", "5m", "--mcp-hold", "5m")
	s := newSoak(t, h)
	for _, id := range slices.Concat(steadyPlugins, []string{keyedPlugin, askingPlugin}) {
		s.put(id)
	}
	s.callEach(steadyPlugins...)
	console, stalled := h.Watch(), dialEvents(t, h, h.Token)
	defer func() { _ = stalled.CloseNow() }()

	var running, waiting []soakCall
	var cards []harness.JSON
	for _, route := range soakRoutes {
		for _, id := range steadyPlugins {
			running = append(running, s.converse(route, id, "").dispatched())
		}
		for _, id := range []string{keyedPlugin, askingPlugin} {
			call := s.converse(route, id, s.agent.NewSession(M{})).begin(0)
			waiting, cards = append(waiting, call), append(cards, console.CardFor(call.Pending))
		}
	}
	oldStream := s.agent.Wire("/mcp/tools", oldRevision, M{}).Listen(nil)
	newStream := s.agent.Wire("/mcp/tools", newRevision, M{}).Listen(M{"toolsListChanged": true})
	s.noteProcesses()

	stopped := make(chan struct{})
	go func() {
		h.Stop()
		close(stopped)
	}()
	for _, call := range waiting {
		call.ends("CANCELLED", "stopping", notExecuted)
	}
	drainStream(oldStream)
	newStream.Until("").Expect(t, "result.resultType", "complete")
	for _, call := range running {
		close(call.release)
		call.succeeds()
	}
	harness.Await(t, stopped)
	expectEqual(t, "the status of the event stream", websocket.CloseStatus(harness.Await(t, console.Ended)), websocket.StatusGoingAway)
	for _, card := range cards {
		console.Updated(card, "outcome", "cancelled")
	}
	s.expectNothingLeft()
}

func TestCallsThatOutlastTheGraceAreAnsweredByEveryRoute(t *testing.T) {
	needProc(t)
	h := start(t, "--shutdown-grace", "50ms")
	s := newSoak(t, h)
	var running []soakCall
	for _, id := range steadyPlugins {
		s.put(id)
		s.callEach(id)
		for _, route := range soakRoutes {
			running = append(running, s.converse(route, id, "").dispatched())
		}
	}
	s.noteProcesses()
	h.Stop()
	for _, call := range running {
		call.ends("stopping", "may have run")
	}
	s.expectNothingLeft()
}
