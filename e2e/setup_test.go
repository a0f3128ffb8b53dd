package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestCallWaitsForItsKeyThenRunsOnce(t *testing.T) {
	for _, revision := range []string{"2025-03-26", oldRevision, newRevision} {
		t.Run(revision, func(t *testing.T) {
			h, console := startWithKeyPlugin(t)
			h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Etag", r.Header.Get("Authorization"))
				harness.WriteJSON(w, 200, M{"youSent": r.Header.Get("Authorization")})
			})
			agent := h.NewAgent(nil).ConnectMCP(revision)

			call := agent.Begin("p", "fetch", getAPI)
			card := console.Next("interaction.request").Expect(t,
				"kind", "plugin_setup", "waiting", "true", "tool", "fetch", "ghost.name", "Probe p", "steps.#", "1",
				"steps.0.phase", "pending", "steps.0.state", "missing", "steps.0.destination.hosts", `["api.example.com"]`,
				"steps.0.action.form.fields.0.externalLink.url", "https://example.com/keys")
			harness.Contains(t, harness.Await(t, agent.Progress), h.URL+"/setup/p")
			h.Get("/v1/plugins/p").Expect(t, "state", "off", "needsSetup", "true")
			h.Watch().Next("snapshot").Expect(t, "interactions.0", card.Raw)

			h.Paste(card, secret).Expect(t, "ok", "true")
			call.Wait().Expect(t, "ok", "true", "result.status", "200", "result.body", `{"youSent":"Bearer [redacted]"}`)
			expectEqual(t, "the header", expectRequests(t, h, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)

			for _, phase := range []string{"action_running", "verifying", "satisfied"} {
				console.Updated(card).Expect(t, "steps.0.phase", phase)
			}
			console.Next("interaction.dismissed").Expect(t, "requestId", card.Text("requestId"), "reason", "ready")
			for _, path := range []string{"/secrets", "/secrets/token", "/oauth", "/kv", "/ghost.json"} {
				h.Call("p", "origin", M{"path": path}).Expect(t, "ok", "true")
			}
			h.AssertNoLeak(secret)

			h.Restart()
			agent.Begin("p", "fetch", getAPI).Wait().Expect(t, "result.status", "200")
			expectRequests(t, h, apiHost, 2)
			h.Stop()
			h.AssertNoLeak(secret)
		})
	}
}

func TestP0AWaitThatEndsIsAnsweredAndNeverRuns(t *testing.T) {
	endings := map[string]struct {
		end           func(h *harness.Host, agent *harness.Client, call *harness.Pending)
		code, outcome string
	}{
		"disconnect": {func(_ *harness.Host, _ *harness.Client, call *harness.Pending) { call.Withdraw() }, "", "cancelled"},
		"session deleted": {func(_ *harness.Host, agent *harness.Client, call *harness.Pending) {
			agent.OK("DELETE", "/v1/sessions/"+call.SessionID, nil)
		}, "SETUP_CANCELLED", "cancelled"},
		"token revoked": {func(h *harness.Host, agent *harness.Client, _ *harness.Pending) {
			h.OK("DELETE", "/v1/tokens/"+agent.Get("/v1/host").Text("token.id"), nil)
		}, "SETUP_CANCELLED", "cancelled"},
		"plan mode": {func(h *harness.Host, _ *harness.Client, call *harness.Pending) {
			h.OK("PATCH", "/v1/sessions/"+call.SessionID, M{"mode": "plan"})
		}, "PLUGIN_DISABLED_IN_PLAN", "unavailable"},
		"switched off for the workdir": {func(h *harness.Host, agent *harness.Client, call *harness.Pending) {
			agent.OK("PATCH", "/v1/sessions/"+call.SessionID, M{"workdir": "/srv/project/src"})
			h.OK("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{"/srv/project"}})
		}, "GHOST_DISABLED_IN_WORKDIR", "unavailable"},
		"disabled": {func(h *harness.Host, _ *harness.Client, _ *harness.Pending) {
			h.OK("POST", "/v1/plugins/p/disable", nil)
		}, "GHOST_ASLEEP", "unavailable"},
		"uninstalled": {func(h *harness.Host, _ *harness.Client, _ *harness.Pending) {
			h.OK("DELETE", "/v1/plugins/p", nil)
		}, "GHOST_NOT_FOUND", "unavailable"},
		"tool removed": {func(h *harness.Host, _ *harness.Client, _ *harness.Pending) {
			h.Install(probe("p", key("token")).With(M{"tools": []M{{"name": "ran", "description": "x"}}}))
		}, "TOOL_NOT_FOUND", "unavailable"},
		"destination changed": {func(h *harness.Host, _ *harness.Client, _ *harness.Pending) {
			h.Install(probe("p", keyFor("token", otherHost)))
		}, "SETUP_REQUIRED", "unavailable"},
	}
	h, console := startWithKeyPlugin(t)
	for name, ending := range endings {
		t.Log(name)
		agent := h.NewAgent(nil)
		call := agent.Begin("p", "echo", M{"mark": name})
		card := console.CardFor(call)
		ending.end(h, agent, call)
		console.Updated(card, "terminal", "true").Expect(t, "outcome", ending.outcome)
		if reply := call.Wait(); ending.code != "" {
			reply.Expect(t, "errorCode", ending.code).Says(t, "message", notExecuted)
		}
		if reply := h.Paste(card, secret); reply.Status != 409 && reply.Status != 404 {
			t.Fatalf("an ended card took a secret: %s", reply.Body)
		}

		h.Install(probe("p", key("token")))
		h.OK("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{}})
		h.OK("POST", "/v1/plugins/p/enable", nil).Expect(t, "needsSetup", "true")
		h.SaveSecret("p", "token", secret)
		expectRan(t, h, "[]")
		h.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	}
}

func keyFor(name string, hosts ...string) M {
	declared := key(name)
	declared["inject"].(M)["hosts"] = hosts
	return declared
}

func TestSetupTimesOut(t *testing.T) {
	h, console := startWithKeyPlugin(t, "--setup-timeout", "300ms")
	call := h.Begin("p", "echo", M{"mark": "late"})
	call.Wait().Fails(t, 504, "TIMEOUT").Says(t, "message", notExecuted)
	console.Updated(console.CardFor(call), "outcome", "timeout").Expect(t, "steps.0.errorCode", "TIMEOUT")
	h.SaveSecret("p", "token", secret)
	expectRan(t, h, "[]")
}

func TestWithNobodyToAskTheCallIsAnsweredAtOnce(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")))
	agent := h.NewAgent(nil)
	expectRefusal := func(reply harness.Reply) {
		t.Helper()
		reply.Fails(t, 409, "SETUP_REQUIRED").Says(t, "message", notExecuted, h.URL+"/setup/p").
			Expect(t, "setupUrl", h.URL+"/setup/p", "setup.state", "required", firstItem, "missing",
				"setup.groups.0.items.0.actions.0.form.fields.0.externalLink", "")
		expectNoCards(t, h)
	}
	expectRefusal(agent.Call("p", "echo", nil))

	console := h.Watch()
	expectRefusal(agent.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": agent.NewSession(M{"surface": "headless"})}).Wait())

	card := harness.JSON{Result: h.OK("POST", "/v1/plugins/p/setup", nil).Get("interaction")}.Expect(t, "waiting", "false")
	h.OK("POST", "/v1/plugins/p/setup", nil).Expect(t, "interaction.requestId", card.Text("requestId"))
	h.Paste(card, secret)
	console.Updated(card, "outcome", "ready")
	h.OK("POST", "/v1/plugins/p/setup", nil).Expect(t, "setup.state", "ready", "interaction", "")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
}

func TestRequirementsAreDerivedUnlessDeclared(t *testing.T) {
	h := start(t)
	h.Install(probe("derived", signIn("account", nil), key("token"))).Expect(t,
		"setup.groups.#", "1", "setup.groups.0.items.#.ref", `["secret:account","secret:token"]`,
		"setup.groups.0.items.#.actions.0.kind", `["oauth_connect","inline_form"]`)
	h.Install(probe("optional", key("token")).Requiring()).Expect(t, "setup.state", "ready")
	h.Call("optional", "fetch", getAPI).Expect(t, "result.ok", "false").Says(t, "result.message", "Label of token is not set up")
	expectRequests(t, h, apiHost, 0)
}

func TestARefusedKeyIsExpiredNotMissing(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	h.SaveSecret("p", "token", "an-old-key-that-lapsed")
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "401")
	expectRequests(t, h, apiHost, 1)
	h.Get("/v1/plugins/p").Expect(t, firstItem, "expired")

	call := h.Begin("p", "fetch", getAPI)
	h.Paste(console.CardFor(call).Expect(t, "steps.0.state", "expired"), secret)
	call.Wait().Expect(t, "result.status", "200")
	expectRequests(t, h, apiHost, 2)
}

func TestP0AStaleOrForeignCommandChangesNothing(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	call := h.Begin("p", "echo", M{"mark": "once"})
	card := console.CardFor(call)
	route := "/v1/interactions/" + card.Text("requestId")

	h.Do("POST", route+"/resolve", M{"kind": "cancel", "expectedRevision": 99}).Fails(t, 409, "STALE_REVISION").Expect(t, "interaction", card.Raw)
	h.Do("POST", route+"/secret", M{"actionId": "inline_form:other", "expectedRevision": 1, "value": secret}).Fails(t, 400, "INVALID_REQUEST")
	h.Run(card, "inline_form").Fails(t, 400, "INVALID_REQUEST")
	h.Do("POST", route+"/resolve", M{"kind": "submit_secret", "expectedRevision": 1}).Fails(t, 400, "INVALID_REQUEST")
	h.Do("POST", "/v1/interactions/unknown/resolve", M{"kind": "cancel", "expectedRevision": 1}).Fails(t, 404, "NOT_FOUND")
	h.Get("/v1/interactions").Expect(t, "interactions.0", card.Raw)

	clicks := make(chan int, 8)
	for range cap(clicks) {
		go func() { clicks <- h.Paste(card, secret).Status }()
	}
	var statuses []int
	for range cap(clicks) {
		statuses = append(statuses, harness.Await(t, clicks))
	}
	slices.Sort(statuses)
	if statuses[0] != 200 || statuses[1] == 200 {
		t.Fatalf("repeated clicks gave %v, want one 200", statuses)
	}
	call.Wait().Expect(t, "ok", "true")
	expectRan(t, h, `["once"]`)
}

func TestF10PastedKeyIsTrimmedOrRefusedWithAReason(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	call := h.Begin("p", "fetch", getAPI)
	card := console.CardFor(call)
	for pasted, reason := range map[string]string{
		secret + "\n" + secret:             "line break at position 23",
		secret + "\u200b" + secret:         "invisible character",
		secret + "\u00a0" + secret:         "invisible character",
		secret + "\x00":                    "control character",
		secret + "…":                       "outside ASCII",
		" \u200b\n":                        "empty",
		secret + strings.Repeat("x", 4096): "longer than 4096",
	} {
		h.Paste(card, pasted).Expect(t, "ok", "false").Says(t, "message", reason)
		card = console.Updated(card, "steps.0.phase", "failed").Expect(t, "steps.0.errorCode", "INLINE_INVALID").Says(t, "steps.0.errorMessage", reason)
	}
	h.Do("PUT", "/v1/plugins/p/secrets/token", M{"value": []string{secret}}).Fails(t, 400, "INVALID_REQUEST")
	h.Do("PUT", "/v1/plugins/p/secrets/token", `{"value": `+secret+`}`).Fails(t, 400, "INVALID_REQUEST")
	h.Get("/v1/plugins/p/secrets").Expect(t, "secrets.0.saved", "false")

	h.Paste(card, "\ufeff\u00a0 \u200b"+secret+"\u2060\t\r\n")
	call.Wait().Expect(t, "result.status", "200")
	expectEqual(t, "the header", expectRequests(t, h, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)
	h.AssertNoLeak(secret)
}

func TestF22TheHoldEndsBeforeTheClientGivesUp(t *testing.T) {
	h, console := startWithKeyPlugin(t, "--mcp-hold", "300ms")
	agent := h.NewAgent(nil).ConnectMCP(oldRevision)
	for range 2 {
		agent.Begin("p", "echo", M{"mark": "answered"}).Wait().
			Expect(t, "errorCode", "SETUP_REQUIRED", "setupUrl", h.URL+"/setup/p", firstItem, "missing").Says(t, "message", notExecuted)
	}
	pending := h.Get("/v1/interactions").Expect(t, "interactions.#", "1", "interactions.0.waiting", "false")
	card := harness.JSON{Result: pending.Get("interactions.0")}

	h.Paste(card, secret).Expect(t, "ok", "true")
	console.Updated(card, "outcome", "ready")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	agent.Begin("p", "echo", M{"mark": "again"}).Wait().Expect(t, "ok", "true")
	expectRan(t, h, `["again"]`)
}

func TestF22ACallThatTheClientCancelledNeverRuns(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	for _, revision := range []string{oldRevision, newRevision} {
		call := h.NewAgent(nil).ConnectMCP(revision).Begin("p", "echo", M{"mark": revision})
		card := console.Next("interaction.request")
		call.Withdraw()
		console.Updated(card, "outcome", "cancelled")
	}

	// A client may also say so while it keeps the connection open, or end its session.
	raw := h.NewAgent(nil).RawMCP()
	raw.Header.Set("Mcp-Session-Id", "kept-open")
	for _, withdraw := range []func(){
		func() {
			raw.OK("POST", "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
		},
		func() { raw.OK("DELETE", "/mcp", nil) },
	} {
		answered := make(chan harness.Reply, 1)
		go func() {
			answered <- raw.Do("POST", "/mcp", ghostCall("7", `{"ghost_id":"p","tool":"echo","args":{"mark":"raw"}}`))
		}()
		console.Next("interaction.request", "sessionId", "kept-open")
		withdraw()
		harness.Contains(t, harness.Await(t, answered).Body, "SETUP_CANCELLED")
	}
	raw.Do("POST", "/mcp", ghostCall("8", `{"ghost_id":"p","tool":"echo"}`)).Fails(t, 404, "NOT_FOUND")

	h.SaveSecret("p", "token", secret)
	expectRan(t, h, "[]")
}

func TestACallThatWithdrawsLeavesTheCardThatTheUserAlreadyHad(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	h.OK("POST", "/v1/plugins/p/setup", nil)
	card := console.Next("interaction.request")
	call := h.Begin("p", "echo", M{"mark": "withdrawn"})
	console.Updated(card, "waiting", "true")
	call.Withdraw()
	h.Paste(console.Updated(card, "waiting", "false").Expect(t, "terminal", ""), secret).Expect(t, "ok", "true")
	expectRan(t, h, "[]")
}
