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

// attendedCall is a call, in a new session, that waits for the user if the key is missing.
func (g echoGhost) attendedCall(transport string) (session string, e exchange) {
	session = g.host.As(g.token).NewSession(M{"surface": "interactive"})
	if transport == "REST" {
		return session, newExchange(g.host, g.token, "/v1/calls", "", `{"ghost_id":"echo","tool":"echo","session_id":"`+session+`"}`, envelope("{}"))
	}
	e = g.call("/mcp", older, "{}")
	e.request = bytes.Replace(e.request, []byte("\r\n"), []byte("\r\nPlughost-Session: "+session+"\r\n"), 1)
	return session, e
}

// pasteKey is the owner's request that saves the key through a card.
func pasteKey(h *harness.Host, card harness.JSON) exchange {
	body := fmt.Sprintf(`{"actionId":%q,"expectedRevision":%s,"value":%q}`, card.Text("steps.0.action.id"), card.Text("revision"), benchKey)
	return newExchange(h, h.Token, "/v1/interactions/"+card.Text("requestId")+"/secret", "", body, `{"ok":true}`)
}

// From the request that saves the key to the waiting call's result, the plugin's start included.
func BenchmarkCrowdedSavedKey(b *testing.B) {
	for _, transport := range []string{"MCP", "REST"} {
		b.Run(transport, func(b *testing.B) {
			besideCrowds(b, func(h *harness.Host) func() figures {
				h.Install(echoPlugin("echo").WithFile("main.js", paddedScript()))
				session, call := echoGhost{h, h.NewAgent(nil).Token}.attendedCall(transport)
				console, agent, owner := h.Watch(), dial(b, h), dial(b, h)
				b.Cleanup(func() { agent.Close(); owner.Close() })
				return func() figures {
					h.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
					stopPlugin(h, "echo")
					_, err := agent.Write(call.request)
					harness.Must(b, err)
					save := pasteKey(h, console.Next("interaction.request", "sessionId", session))
					time.Sleep(spareRest)
					return figures{"ms": inMilliseconds(timed(func() {
						harness.Must(b, owner.do(save))
						harness.Must(b, agent.receive(call))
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
				_, e := hostEcho(h).attendedCall(transport)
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
