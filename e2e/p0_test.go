package e2e

import (
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// The faults that the setup runtime must never have. `go test -run P0` also runs those that stand beside their feature.

func TestP0NothingStartsOrAsksBeforeSetup(t *testing.T) {
	g := probe("p", key("token"))
	h := start(t)
	h.Install(g.WithFile("main.js", `cindy.fetch({ url: "https://other.example.com/started" });`+g.Files["main.js"]))
	h.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "ask"})
	console := h.Watch()
	for _, prompting := range []string{"ask", "auto"} {
		call := h.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": h.NewSession(M{"surface": "interactive", "permissionMode": prompting})})
		h.Cancel(console.CardFor(call).Expect(t, "kind", "plugin_setup"))
		call.Wait().Fails(t, 409, "SETUP_CANCELLED")
	}
	h.Get("/v1/grants").Expect(t, "grants", "[]")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	expectRequests(t, h, otherHost, 0)
}

func TestP0ACredentialThatAServiceEchoesReachesNoPluginOrAgent(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.connect(ada)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "https://"+token+".example.org/", http.StatusFound)
			return
		}
		w.Header().Set("Link", token)
		harness.WriteJSON(w, 400, M{"error": "bad token " + token})
	})
	h.Call("p", "fetch", getAPI).Expect(t, "result.body", `{"error":"bad token [redacted]"}`, "result.headers.link", "[redacted]")
	refusal := h.Call("p", "fetch", M{"url": "https://" + apiHost + "/away"}).Says(t, "result.message", "redirect was not followed")
	for _, issued := range h.provider.Issued() {
		expectEqual(t, "whether the refusal holds a token", strings.Contains(strings.ToLower(refusal.Raw), strings.ToLower(issued)), false)
	}
	h.AssertNoLeak(h.provider.Issued()...)
}

func TestP0ADispatchedCallIsNotRepeatedWhenItsKeyIsReplaced(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", "the-first-key")
	arrived, proceed := blockAPI(h)
	call := h.Begin("p", "fetch", M{"url": getAPI["url"], "method": "POST", "mark": "once"})
	harness.Await(t, arrived)
	h.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	h.SaveSecret("p", "token", secret)
	close(proceed)
	call.Wait().Expect(t, "result.status", "200")
	expectRequests(t, h, apiHost, 1)
	expectRan(t, h, `["once"]`)
	expectEqual(t, "the number of cards", countEvents(console, "interaction.request", ""), 0)
}

func TestP0OnlyStoredStateCompletesACard(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p").Requiring([]any{regionSetting}))
	h.OK("PUT", "/v1/plugins/p/kv", M{"done": true, "ready": true})
	console.Next("plugin.changed", "reason", "setup")
	expectStillWaiting(t, h, call).Expect(t, "revision", card.Text("revision"))
}

func TestP0AProviderOfAnotherKindDoesNotMakeAPluginReady(t *testing.T) {
	h, _, call, card := startWaiting(t, drawing("p").Requiring())
	card.Expect(t, "steps.0.groupId", "host:client_config:model-provider")
	saveProvider(h, "words", M{"text": "writer"})
	expectStillWaiting(t, h, call)
	saveProvider(h, "pictures", M{"image": "painter"})
	expectResumedOnce(t, h, call)
	h.OK("DELETE", "/v1/providers/pictures", nil)
	h.Get("/v1/plugins/p").Expect(t, "needsSetup", "true")
}

func TestP0NoActionCompletesACardByBeingClicked(t *testing.T) {
	g := connecting("p", signIn("account", nil)).With(M{"cindy": M{"text": []string{"oneshot"}}})
	h, _, call, card := startWaiting(t, g.Requiring([]any{"secret:account"}, []any{"connection:server"}, []any{regionSetting}))
	for _, action := range []string{"oauth_connect", "manage_connection", "open_plugin_settings", "open_client_settings"} {
		if address := h.Run(card, action).Text("openUrl"); action != "oauth_connect" {
			harness.Contains(t, h.Get(strings.TrimPrefix(address, h.URL)).Body, "<title>")
		}
		card = expectStillWaiting(t, h, call)
	}
	card.Expect(t, "steps.#.phase", `["waiting_external","waiting_external","waiting_external","waiting_external"]`)
}

func TestP0AWaitingCallIsInEverySnapshot(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")))
	console.Close()
	expectEqual(t, "the card", expectStillWaiting(t, h, call).Raw, card.Raw)
	h.Watch().Next("snapshot").Expect(t, "interactions.0", card.Raw)
	h.NewViewer().Watch().Next("snapshot").Expect(t, "interactions.0.requestId", card.Text("requestId"))
}

// Nothing here asks for a snapshot, which would recheck: each write must be announced by itself.
func TestP0EveryWriteIsAnnouncedWithoutPolling(t *testing.T) {
	h := start(t)
	h.Install(connecting("p", signIn("account", nil), key("token")))
	console, provider := h.Watch(), h.NewProvider(authHost)
	revision := int64(0)
	announced := func() {
		t.Helper()
		console.Next("plugin.changed", "reason", "setup")
		now := h.Get("/v1/plugins/p").Get("setup.revision").Int()
		expectEqual(t, "whether the revision rose", now > revision, true)
		revision = now
	}
	write := func(method, path string, body any) harness.Reply {
		t.Helper()
		defer announced()
		return h.OK(method, "/v1/plugins/p"+path, body)
	}
	write("PUT", "/kv", M{"a": 1})
	write("PUT", "/secrets/token", M{"value": secret})
	write("DELETE", "/secrets/token", nil)
	write("PUT", "/oauth/account/client", M{"clientId": "mine"})
	provider.SignIn(h.OK("POST", "/v1/plugins/p/oauth/account/connect", nil).Text("openUrl"), ada)
	announced()
	account := h.Get("/v1/plugins/p/oauth").Text(firstAccount + "id")
	write("POST", "/oauth/account/default", M{"accountId": account})
	write("DELETE", "/oauth/account/accounts/"+account, nil)
	write("DELETE", "/oauth/account/client", nil)
	connection := write("POST", "/connections/server", M{"host": "git.example.com", "token": secret}).Text("connection.id")
	write("POST", "/connections/server", M{"host": "git.example.com", "token": "another"})
	write("DELETE", "/connections/server/"+connection, nil)
	saveProvider(h, "words", M{"text": "writer"})
	console.Next("providers.changed")
}

func TestP0OnlyAnOwnerIsGivenAnAddressToOpen(t *testing.T) {
	h, _, call, card := startWaiting(t, probe("p", signIn("account", nil)))
	viewer := h.NewViewer()
	for _, remote := range []*harness.Client{viewer, h.NewAgent(nil)} {
		remote.Run(card, "oauth_connect").Fails(t, 403, "PERMISSION_DENIED")
	}
	h.Run(expectStillWaiting(t, h, call).Expect(t, "steps.0.phase", "pending"), "oauth_connect")
	expectEqual(t, "whether a viewer sees a link", strings.Contains(viewer.Get("/v1/interactions").Body, "://"), false)
}

func TestP0AKeyDeletedWhileThePluginLoadsStopsTheCall(t *testing.T) {
	g := probe("p", key("token"))
	h := start(t)
	// It takes long enough to load to be overtaken. No event announces a start, so the test looks.
	h.Install(g.WithFile("main.js", "for (const until = Date.now() + 3000; Date.now() < until; );"+g.Files["main.js"]))
	h.SaveSecret("p", "token", secret)
	console, call := h.Watch(), h.Begin("p", "echo", M{"mark": "once"})
	for h.Get("/v1/plugins/p").Text("state") == "off" {
		continue
	}
	h.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	h.Paste(console.CardFor(call), secret)
	expectResumedOnce(t, h, call)
}

func TestP0AnUpdateThatChangesTheSetupFailsTheCallAndSaysSo(t *testing.T) {
	h, _, call, _ := startWaiting(t, probe("p", key("token")))
	h.Install(probe("p"))
	call.Wait().Fails(t, 409, "SETUP_REQUIRED").Says(t, "message", "was updated while the call waited", notExecuted)
	expectRan(t, h, "[]")
}
