//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"plughost/e2e/harness"
)

// expectServed takes a new agent's call through a card, a saved key and a fetch, on a plugin that is installed for it.
func expectServed(t *testing.T, h *harness.Host) {
	t.Helper()
	h.Install(probe("bystander", key("token")))
	agent := h.NewAgent(nil)
	session := agent.NewSession(M{"surface": "interactive"})
	console := h.WatchAt("/v1/events?session=" + session)
	call := agent.BeginCall(M{"ghost_id": "bystander", "tool": "fetch", "args": getAPI, "session_id": session})
	h.Paste(console.CardFor(call), secret).Expect(t, "ok", "true")
	call.Wait().Expect(t, "result.status", "200")
	h.OK("DELETE", "/v1/plugins/bystander", nil)
}

func TestFloodingPluginsDoNotStarveTheRest(t *testing.T) {
	h := start(t)
	capMemory(t, h)
	console := h.Watch()
	fetching := make(chan struct{}, 1000)
	h.Net.Handle(otherHost, func(_ http.ResponseWriter, r *http.Request) {
		fetching <- struct{}{}
		<-r.Context().Done()
	})
	h.Install(piOnBus("listener"))
	piEval(t, h.Client, "listener", piListens)

	// Each goes on after its call has been answered, until it is uninstalled.
	const again = `const again = (step) => setTimeout(async () => { for (;;) try { await step() } catch {} });`
	for _, flood := range []struct {
		name   string
		plugin harness.Ghost
		code   string
		begun  func()
	}{
		{"logs", probe("flood"), `again(() => console.log("x".repeat(200)))`, func() { h.Get("/v1/plugins/flood/logs?wait=true") }},
		{"a busy loop", probe("flood"), `again(() => { console.log("busy"); for (;;); })`, func() {}},
		{"fetches", probe("flood"), `for (let i = 0; i < 1000; i++) cindy.fetch({url: "https://` + otherHost + `/"}).catch(() => {})`, func() {
			for range 16 {
				harness.Await(t, fetching)
			}
		}},
		{"the bus", piOnBus("flood"), `again(() => pi.bus.publish("notes.saved", "x".repeat(1000)))`, func() { piEval(t, h.Client, "listener", `return state.heard`) }},
		{"events", harness.PIProbe("flood"), `again(() => pi.ui.showToast("look"))`, func() { console.Next("ui.notify") }},
	} {
		t.Log("flooding with", flood.name)
		h.Install(flood.plugin)
		h.Call("flood", "run", M{"code": again + flood.code + "; return 1"}).Expect(t, "result", "1")
		flood.begun()
		expectServed(t, h)
		h.OK("DELETE", "/v1/plugins/flood", nil)
	}
}

func TestATokenFullOfWaitingCallsDoesNotStarveTheRest(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")))
	greedy := h.NewAgent(nil)
	session := greedy.NewSession(M{"surface": "interactive"})
	capMemory(t, h)
	body := fmt.Sprintf(`{"ghost_id":"p","tool":"echo","session_id":%q}`, session)
	var calls []rawConn
	call := func() harness.Reply {
		c := dialRaw(t, h)
		reply := c.announce("POST /v1/calls", greedy.Token, len(body))
		if reply.Status == http.StatusContinue {
			_, _ = io.WriteString(c, body)
			calls = append(calls, c)
		}
		return reply
	}
	if raced {
		untilRefused(t, 100, http.StatusContinue, call)
	} else {
		untilRefused(t, 8000, http.StatusContinue, call).Fails(t, 429, "RATE_LIMITED").Says(t, "message", "8000 calls", notExecuted)
		greedy.RawMCP().Do("POST", "/mcp", M{"jsonrpc": "2.0", "id": 1, "method": "ping"}).Fails(t, 429, "RATE_LIMITED")
	}
	greedy.Get("/v1/agent/plugins")

	expectServed(t, h)
	h.SaveSecret("p", "token", secret)
	for _, call := range calls {
		harness.Must(t, call.SetDeadline(time.Now().Add(harness.Patience)))
		call.reply().Expect(t, "ok", "true")
	}
	greedy.Call("p", "echo", nil).Expect(t, "ok", "true")
}

func TestIdleConnectionsDoNotStarveTheRest(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	waiting := h.Begin("p", "echo", nil)
	card := console.CardFor(waiting)
	const descriptors = 400
	limitHost(t, h, unix.RLIMIT_NOFILE, descriptors)
	oldest := dialRaw(t, h)
	for i := range 2 * descriptors {
		_, _ = io.WriteString(dialRaw(t, h), strings.Repeat("GET /", i%2))
	}
	// This is accepted after all of them.
	dialRaw(t, h).head("GET /v1/plugins", h.Token).reply().Expect(t, "plugins.#", "1")
	_, err := oldest.Read(make([]byte, 1))
	expectEqual(t, "the oldest connection's state", err, io.EOF)

	expectServed(t, h)
	h.Paste(card, secret).Expect(t, "ok", "true")
	waiting.Wait().Expect(t, "ok", "true")
}
