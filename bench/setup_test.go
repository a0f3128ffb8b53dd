package bench

import (
	"bytes"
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

func stopPlugin(h *harness.Host, id string) {
	h.OK("POST", "/v1/plugins/"+id+"/disable", nil)
	h.OK("POST", "/v1/plugins/"+id+"/enable", nil)
}

func BenchmarkCrowdedFirstCall(b *testing.B) {
	besideCrowds(b, func(h *harness.Host) func() figures {
		h.Install(echoPlugin("echo").WithFile("main.js", paddedScript()))
		h.SaveSecret("echo", "token", benchKey)
		agent := h.NewAgent(nil)
		return func() figures {
			stopPlugin(h, "echo")
			time.Sleep(spareRest)
			return figures{"ms": inMilliseconds(timed(func() { agent.Call("echo", "echo", M{"n": 1}).Expect(b, "result.n", "1") }))}
		}
	})
}

// From the request that saves the key to the waiting call's result, the plugin's start included.
func BenchmarkCrowdedSavedKey(b *testing.B) {
	for _, transport := range []string{"MCP", "REST"} {
		b.Run(transport, func(b *testing.B) {
			besideCrowds(b, func(h *harness.Host) func() figures {
				h.Install(echoPlugin("echo").WithFile("main.js", paddedScript()))
				console, agent := h.Watch(), h.NewAgent(nil)
				begin := agent.Begin
				if transport == "MCP" {
					begin = agent.ConnectMCP("2025-11-25").Begin
				}
				return func() figures {
					h.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
					stopPlugin(h, "echo")
					call := begin("echo", "echo", M{"n": 1})
					card := console.CardFor(call)
					time.Sleep(spareRest)
					return figures{"ms": inMilliseconds(timed(func() {
						h.Paste(card, benchKey)
						call.Wait().Expect(b, "result.n", "1")
					}))}
				}
			})
		})
	}
}

// From the request that saves the key to the last result, and how much a fresh host grows for each call that waits,
// its connection included.
func BenchmarkCrowded5000Waiting(b *testing.B) {
	const calls = 5000
	for _, transport := range []string{"MCP", "REST"} {
		b.Run(transport, func(b *testing.B) {
			besideCrowds(b, func(h *harness.Host) func() figures {
				ghost := hostEcho(h)
				session := h.As(ghost.token).NewSession(M{"surface": "interactive"})
				e := newExchange(h, ghost.token, "/v1/calls", "", `{"ghost_id":"echo","tool":"echo","session_id":"`+session+`"}`, envelope("{}"))
				if transport == "MCP" {
					e = ghost.call("/mcp", older, "{}")
					e.request = bytes.Replace(e.request, []byte("\r\n"), []byte("\r\nPlughost-Session: "+session+"\r\n"), 1)
				}
				return func() figures {
					h.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
					h.Restart()
					time.Sleep(spareRest)
					before := residentKiB(b, h.PID())
					conns := make([]*conn, calls)
					for i := range conns {
						conns[i] = dial(b, h)
						defer conns[i].Close()
						_, err := conns[i].Write(e.request)
						harness.Must(b, err)
					}
					// The list is large, so it is asked for only once the host has come to rest.
					awaitRest(b, h)
					waiting := residentKiB(b, h.PID())
					h.Get("/v1/interactions").Expect(b, "interactions.#", fmt.Sprint(calls))
					return figures{"KiB/call": (waiting - before) / calls, "ms": inMilliseconds(timed(func() {
						h.SaveSecret("echo", "token", benchKey)
						for _, c := range conns {
							harness.Must(b, c.receive(e))
						}
					}))}
				}
			})
		})
	}
}
