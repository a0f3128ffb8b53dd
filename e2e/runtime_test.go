package e2e

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const spin = "for (;;) {}"

func TestABrokenScriptFailsOnlyItsOwnCalls(t *testing.T) {
	h := start(t, "--script-busy-timeout", "2s")
	h.Install(probe("p"))
	h.Install(probe("neighbour"))
	h.Call("neighbour", "echo", M{"mark": "before"})
	for code, says := range map[string]string{
		spin: "may have run",
		"const kept = []; for (;;) kept.push(new ArrayBuffer(1 << 20));": "memory",
		"const deeper = () => deeper() + 1; deeper();":                   "stack overflow",
		"throw new Error('on purpose');":                                 "on purpose",
	} {
		call := h.Begin("p", "run", M{"code": code})
		h.Call("neighbour", "echo", nil).Expect(t, "ok", "true")
		call.Wait().Expect(t, "ok", "false").Says(t, "message", says)
		h.Call("p", "echo", nil).Expect(t, "ok", "true")
	}
	h.Call("neighbour", "ran", nil).Expect(t, "result", `["before"]`)
}

func TestThreeCrashesFuseAPluginUntilItIsEnabled(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t, "--script-busy-timeout", "500ms")
	h.Install(probe("p"))
	console := h.Watch()
	for range 3 {
		h.Call("p", "run", M{"code": spin}).Fails(t, 502, "GHOST_CRASHED").Says(t, "message", "may have run")
		console.Next("plugin.changed", "reason", "crash")
	}
	h.Call("p", "echo", nil).Fails(t, 502, "GHOST_CRASHED").Says(t, "message", notExecuted, "3 times")
	h.Get("/v1/plugins/p").Expect(t, "state", "fused")
	h.OK("POST", "/v1/plugins/p/enable", nil).Expect(t, "state", "off")
	h.Call("p", "echo", nil).Expect(t, "ok", "true")
}

func TestASilentToolTimesOutAndIsNotRepeated(t *testing.T) {
	h := start(t, "--call-timeout", "1s")
	h.Install(probe("p"))
	h.Call("p", "run", M{"mark": "once", "code": "await new Promise(() => {});"}).Fails(t, 504, "TIMEOUT").Says(t, "message", "may have run")
	expectRan(t, h, `["once"]`)
}

func TestAPluginsOwnFailureKeepsItsCodeUnlessThatIsTheHosts(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	for reported, shown := range map[string]string{"QUOTA_SPENT": "QUOTA_SPENT", "UNAUTHORIZED": "UNAUTHORIZED", "SETUP_REQUIRED": "INTERNAL", "bad code": "INTERNAL"} {
		h.Call("p", "send", M{"type": "tool-result", "ok": false, "errorCode": reported, "message": "its own words"}).
			Fails(t, 422, shown).Expect(t, "message", "its own words")
	}
}

func TestDisablingStopsARunningCall(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	arrived, _ := blockAPI(h)
	call := h.Begin("p", "fetch", getAPI)
	harness.Await(t, arrived)
	h.OK("POST", "/v1/plugins/p/disable", nil).Expect(t, "state", "off")
	call.Wait().Fails(t, 409, "GHOST_ASLEEP").Says(t, "message", "may have run")
}

func TestAnIdlePluginStopsAndAResidentOneStays(t *testing.T) {
	h := start(t, "--idle-timeout", "100ms")
	console := h.Watch()
	h.Install(probe("resident").With(M{"launch": "resident"}))
	console.Next("plugin.changed", "pluginId", "resident", "reason", "start")
	h.Install(probe("p"))
	h.Call("p", "echo", M{"mark": "first process"})
	console.Next("plugin.changed", "pluginId", "p", "reason", "stop")
	expectRan(t, h, "[]")
	h.Get("/v1/plugins/resident").Expect(t, "state", "running")
}

func TestF18NumbersKeepTheirDigits(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	const args = `{"id":9007199254740993,"nested":[-123456789012345678901234567890,0.1,"9007199254740993"]}`
	h.Call("p", "echo", json.RawMessage(args)).Expect(t, "result", args)
	for _, revision := range []string{oldRevision, newRevision} {
		h.ConnectMCP(revision).Begin("p", "echo", json.RawMessage(args)).Wait().Expect(t, "result", args)
	}
	expectEqual(t, "the CLI's output", h.CLI("call", "p", "echo", args).Stdout, `{"ok":true,"result":`+args+"}\n")

	h.Call("p", "run", json.RawMessage(`{"id":9007199254740993,
		"code":"await cindy.fetch({url: 'https://api.example.com/' + args.id, method: 'POST', body: JSON.stringify({id: args.id})});"}`))
	seen := expectRequests(t, h, apiHost, 1)[0]
	expectEqual(t, "the request", seen.URL.Path+" "+seen.Body, `/9007199254740993 {"id":9007199254740993}`)
}

func TestLargeAndAwkwardTextArrivesWhole(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	text := strings.Repeat("a\"\\\n\u2028你好😀</script>\x00", 20_000)
	h.Call("p", "echo", M{"text": text}).Expect(t, "result.text", text)
	agent := h.ConnectMCP(newRevision)
	agent.Begin("p", "echo", M{"text": text}).Wait().Expect(t, "result.text", text)

	halfPair := M{"ghost_id": "p", "tool": "run", "args": M{"code": `return "😀".slice(0, 1);`}}
	expectEqual(t, "half an emoji", agent.Tool(context.Background(), "ghost_call", halfPair).Body, `{"ok":true,"result":"\ud83d"}`)
}
