package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// paddedScript is the echo script with some 70 KB of functions to parse, the size of the largest real plugins.
func paddedScript() string {
	var script strings.Builder
	for i := 0; script.Len() < 70_000; i++ {
		fmt.Fprintf(&script, "async function tool%d(args) { const r = await cindy.fetch({ url: `https://api.example.com/%d/${args.id}` }); "+
			"return r.ok ? JSON.parse(r.body).items.map((x) => ({ id: x.id, n: %d })) : { error: r.message }; }\n", i, i, i)
	}
	return script.String() + echoScript
}

// From the request that saves the key to the waiting call's result, the plugin's start included.
func BenchmarkSavedKeyToResult(b *testing.B) {
	h := harness.Start(b)
	h.Install(echoPlugin("echo").WithFile("main.js", paddedScript()))
	console, agent := h.Watch(), h.NewAgent(nil)
	client := agent.ConnectMCP("2025-11-25")
	for name, begin := range map[string]func(pluginID, tool string, args any) *harness.Pending{"MCP": client.Begin, "REST": agent.Begin} {
		b.Run(name, func(b *testing.B) {
			measure(b, func() time.Duration {
				h.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
				h.OK("POST", "/v1/plugins/echo/disable", nil)
				h.OK("POST", "/v1/plugins/echo/enable", nil)
				call := begin("echo", "echo", M{"n": 1})
				card := console.CardFor(call)
				time.Sleep(100 * time.Millisecond) // A person takes longer; the host's spare worker is back by then.
				return timed(func() {
					h.Paste(card, "a-key-for-the-benchmark")
					call.Wait().Expect(b, "result.n", "1")
				})
			})
		})
	}
}

// From the request that saves the key to the last result.
func BenchmarkSavedKeyTo5000Results(b *testing.B) {
	h := harness.Start(b)
	h.Install(echoPlugin("echo"))
	agent := h.NewAgent(nil)
	input := `{"ghost_id":"echo","tool":"echo","session_id":"` + agent.NewSession(M{"surface": "interactive"}) + `"}`
	e := newExchange(h, agent.Token, "/v1/calls", "", input, envelope("{}"))
	conns := make([]*conn, 5000)
	for i := range conns {
		conns[i] = dial(b, h)
		defer conns[i].Close()
	}
	measure(b, func() time.Duration {
		h.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
		for _, c := range conns {
			_, err := c.Write(e.request)
			harness.Must(b, err)
		}
		for h.Get("/v1/interactions").Get("interactions.#").Int() < int64(len(conns)) {
			continue
		}
		return timed(func() {
			h.SaveSecret("echo", "token", "a-key-for-the-benchmark")
			for _, c := range conns {
				harness.Must(b, c.receive(e))
			}
		})
	})
}
