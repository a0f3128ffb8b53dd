package e2e

import (
	"fmt"
	"testing"

	"plughost/e2e/harness"
)

// The setup runtime's acceptance matrix: one test to a row, in its order.

var regionSetting = M{"kv": "region", "label": "Region"}

// startWaiting installs g, whose id is "p", and returns a call that waits for it, with its card.
func startWaiting(t *testing.T, g harness.Ghost) (*harness.Host, *harness.Events, *harness.Pending, harness.JSON) {
	t.Helper()
	h := start(t)
	h.Install(g)
	console := h.Watch()
	call := h.NewAgent(nil).Begin("p", "echo", M{"mark": "once"})
	return h, console, call, console.CardFor(call)
}

func expectResumedOnce(t *testing.T, h *harness.Host, call *harness.Pending) {
	t.Helper()
	call.Wait().Expect(t, "ok", "true", "result.mark", "once")
	expectRan(t, h, `["once"]`)
	expectNoCards(t, h)
}

func expectStillWaiting(t *testing.T, h *harness.Host, call *harness.Pending) harness.JSON {
	t.Helper()
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	card := h.Get("/v1/interactions").Get(`interactions.#(sessionId=="` + call.SessionID + `")`)
	return harness.JSON{Result: card}.Expect(t, "waiting", "true")
}

// refuseWrites makes the database fail every write of a credential, until the returned function is called.
func refuseWrites(t *testing.T, h *harness.Host) (mend func()) {
	db := h.OpenDatabase()
	t.Cleanup(func() { _ = db.Close() })
	refuse, allow := `CREATE TRIGGER refused BEFORE INSERT ON credentials BEGIN SELECT RAISE(ABORT, 'disk full'); END`, `DROP TRIGGER refused`
	if db.DriverName() == "pgx" {
		refuse, allow = `ALTER TABLE credentials ADD CONSTRAINT "disk full" CHECK (FALSE) NOT VALID`, `ALTER TABLE credentials DROP CONSTRAINT "disk full"`
	}
	db.MustExec(refuse)
	return func() { db.MustExec(allow) }
}

func TestMatrix01AReadyPluginShowsNoCard(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	expectResumedOnce(t, h, h.Begin("p", "echo", M{"mark": "once"}))
	console.Next("plugin.changed", "reason", "start")
	expectEqual(t, "the number of cards", countEvents(console, "interaction.request", ""), 0)
}

func countEvents(console *harness.Events, eventType, reason string) (count int) {
	for _, event := range console.All() {
		if event.Text("type") == eventType && event.Text("data.reason") == reason {
			count++
		}
	}
	return count
}

func TestMatrix02ASignInResumesTheCall(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", signIn("account", nil)))
	card.Expect(t, "steps.0.action.kind", "oauth_connect", "steps.0.state", "missing", "steps.0.phase", "pending")
	h.NewProvider(authHost).SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	for _, phase := range []string{"action_running", "waiting_external", "verifying", "satisfied"} {
		console.Updated(card).Expect(t, "steps.0.phase", phase)
	}
	expectResumedOnce(t, h, call)
}

func TestMatrix03AnExpiredSignInIsNotShownAsMissing(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.provider.Edit(runOutAtOnce)
	h.connect(ada)
	h.provider.Revoke(ada)

	call := h.Begin("p", "fetch", getAPI)
	card := h.console.CardFor(call).Expect(t, "steps.0.state", "expired")
	expectStillWaiting(t, h.Host, call)
	h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), grace)
	call.Wait().Expect(t, "result.body", `{"email":"`+grace+`"}`)
	expectRequests(t, h.Host, apiHost, 1)
}

func TestMatrix04ASingleSecretIsAskedForInline(t *testing.T) {
	h, _, call, card := startWaiting(t, probe("p", key("token")))
	card.Expect(t, "steps.#", "1", "steps.0.action.kind", "inline_form", "settingsUrl", h.URL+"/plugins/p/settings", "steps.0.action.form.fields.0",
		`{"id":"value","type":"secret","label":"Label of token","description":"Hint of token","externalLink":{"url":"https://example.com/keys"},"required":true,"maxLength":4096}`)
	expectEqual(t, "the reply", h.Paste(card, secret).Body, `{"ok":true}`)
	expectResumedOnce(t, h, call)
}

func TestMatrix05ASavedSecretShowsEachPhaseAndResumesOnce(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")))
	h.Paste(card, secret)
	console.Updated(card).Expect(t, "steps.0.phase", "action_running")
	console.Updated(card).Expect(t, "steps.0.phase", "verifying")
	console.Updated(card).Expect(t, "steps.0.phase", "satisfied", "terminal", "true", "outcome", "ready")
	expectResumedOnce(t, h, call)
	console.Next("interaction.dismissed").Expect(t, "reason", "ready")
}

func TestMatrix06AFailedSaveAnnouncesNothingAndCanBeTriedAgain(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")))
	revision := h.Get("/v1/plugins/p").Text("setup.revision")
	mend := refuseWrites(t, h)
	h.Paste(card, secret).Fails(t, 500, "INTERNAL")
	card = console.Updated(card, "steps.0.phase", "failed").Expect(t, "steps.0.errorCode", "SAVE_FAILED", "terminal", "")
	expectEqual(t, "the number of changes", countEvents(console, "plugin.changed", "setup"), 0)
	h.Get("/v1/plugins/p").Expect(t, "setup.revision", revision, firstItem, "missing")

	mend()
	h.Paste(card, secret)
	expectResumedOnce(t, h, call)
	h.AssertNoLeak(secret)
}

func TestMatrix07SavingThroughThePluginsOwnEndpointsUpdatesTheCard(t *testing.T) {
	// The script saves as a settings page does, and says nothing to any card.
	saver := `const save = (path, body) => fetch(path, { method: "PUT", body: JSON.stringify(body) });
		cindy.fetch({ url: "https://auth.example.com/" })
			.then(() => save("/kv", { region: "eu" })).then(() => save("/secrets/token", { value: "saved-by-the-plugin" }));`
	g := probe("p", key("token")).Requiring([]any{regionSetting}, []any{"secret:token"}).With(M{"launch": "resident"})
	h := start(t)
	arrived, proceed := blockHost(h, authHost)
	h.Install(g.WithFile("main.js", g.Files["main.js"]+saver))
	console, call := h.Watch(), h.Begin("p", "echo", M{"mark": "once"})
	card := console.CardFor(call)
	h.Run(card, "open_plugin_settings").Expect(t, "openUrl", h.URL+"/plugins/p/settings")
	harness.Await(t, arrived)
	close(proceed)
	console.Updated(card, "steps.#.phase", `["satisfied","pending"]`)
	expectResumedOnce(t, h, call)
}

func TestMatrix08ANewConnectionRechecks(t *testing.T) {
	h, console, call, card := startWaiting(t, connecting("p"))
	h.Run(card, "manage_connection").Expect(t, "openUrl", h.URL+"/plugins/p/credentials")
	console.Updated(card, "steps.0.phase", "waiting_external")
	expectStillWaiting(t, h, call)
	h.OK("POST", "/v1/plugins/p/connections/server", M{"host": "git.example.com", "token": secret})
	expectResumedOnce(t, h, call)
}

func drawing(id string) harness.Ghost {
	return probe(id).With(M{"cindy": M{"image": []string{"generate"}}})
}

func saveProvider(h *harness.Host, id string, models M) {
	h.OK("PUT", "/v1/providers/"+id, M{"baseUrl": "https://models.example.com/v1", "apiKey": secret, "models": models})
}

func TestMatrix09ASavedProviderWakesEveryPluginThatWaitsForIt(t *testing.T) {
	h, console, call, card := startWaiting(t, drawing("p"))
	h.Install(drawing("second"))
	second := h.Begin("second", "echo", nil)
	console.CardFor(second)
	h.Run(card, "open_client_settings").Expect(t, "openUrl", h.URL+"/settings/providers")
	saveProvider(h, "pictures", M{"image": "painter"})
	second.Wait().Expect(t, "ok", "true")
	expectResumedOnce(t, h, call)
}

func TestMatrix10AnyOfShowsEveryAlternativeAndOneIsEnough(t *testing.T) {
	h, _, call, card := startWaiting(t, probe("p", signIn("account", nil), key("first"), key("second")))
	card.Expect(t, "steps.#.action.kind", `["oauth_connect","inline_form","inline_form"]`, "steps.#.groupId", `["manifest:1","manifest:1","manifest:1"]`)
	h.SaveSecret("p", "second", secret)
	expectResumedOnce(t, h, call)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
	expectEqual(t, "the header", expectRequests(t, h, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)
}

func TestMatrix11EveryGroupMustHold(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")).Requiring([]any{"secret:token"}, []any{regionSetting}))
	card.Expect(t, "steps.#.id", `["setup-1-1","setup-2-1"]`)
	before := h.Get("/v1/agent/plugins/p").Get("ghost.setup.revision").Int()
	h.SaveSecret("p", "token", secret)
	console.Updated(card).Expect(t, "steps.#.phase", `["satisfied","pending"]`)
	for _, blank := range []any{nil, " \n"} {
		h.OK("PUT", "/v1/plugins/p/kv", M{"region": blank})
		expectStillWaiting(t, h, call)
	}
	h.OK("PUT", "/v1/plugins/p/kv", M{"region": false})
	expectResumedOnce(t, h, call)
	h.Restart()
	h.Get("/v1/agent/plugins/p").Expect(t, "ghost.setup.revision", fmt.Sprint(before+4))
}

func TestMatrix12AnInvalidPlanGivesWayToTheDefaultAndRunsNoAction(t *testing.T) {
	h, console := startWithKeyPlugin(t)
	plan := planFor(h)
	plan["steps"].([]M)[0]["action_id"] = "https://evil.example.com/"
	call := beginPlanned(h, plan)
	card := console.CardFor(call).Expect(t, "planned", "", "intro", "", "steps.0.id", "setup-1-1", "steps.0.title", "Label of token", "steps.0.phase", "pending")
	h.Resolve(card, M{"kind": "run_action", "actionId": "https://evil.example.com/"}).Fails(t, 400, "INVALID_REQUEST")
	h.Paste(card, secret)
	call.Wait().Expect(t, "ok", "true").Says(t, "setupPlanReplaced", "steps[0]", "action_id")
}

func TestMatrix13CancellingEndsOneCallAndKeepsWhatWasSaved(t *testing.T) {
	h, console, call, _ := startWaiting(t, probe("p", key("token")).Requiring([]any{"secret:token"}, []any{regionSetting}))
	dropped := h.Begin("p", "echo", M{"mark": "dropped"})
	card := console.CardFor(dropped)
	h.Paste(card, secret)
	h.Cancel(expectStillWaiting(t, h, dropped))
	dropped.Wait().Fails(t, 409, "SETUP_CANCELLED").Says(t, "message", notExecuted)
	console.Updated(card, "outcome", "cancelled").Expect(t, "steps.#.phase", `["satisfied","cancelled"]`)

	expectStillWaiting(t, h, call).Expect(t, "steps.0.state", "satisfied")
	h.OK("PUT", "/v1/plugins/p/kv", M{"region": "eu"})
	expectResumedOnce(t, h, call)
}

func TestMatrix14TwoSessionsResumeOnceEach(t *testing.T) {
	h, console, first, card := startWaiting(t, probe("p", key("token")))
	second := h.NewAgent(nil).ConnectMCP(oldRevision).Begin("p", "echo", M{"mark": "once"})
	console.CardFor(second)
	h.Paste(card, secret)
	first.Wait().Expect(t, "ok", "true")
	second.Wait().Expect(t, "ok", "true")
	expectRan(t, h, `["once","once"]`)
}

func TestMatrix15AReloadRecoversTheCardAtItsLatestRevision(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")))
	h.Paste(card, "two\nlines")
	latest := console.Updated(card, "steps.0.phase", "failed")
	console.Close()
	recovered := h.Watch().Next("snapshot").Expect(t, "interactions.#", "1", "interactions.0", latest.Raw)
	h.Paste(harness.JSON{Result: recovered.Get("interactions.0")}, secret)
	expectResumedOnce(t, h, call)
}

func TestMatrix16RepeatedClicksRunAnActionOnce(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", signIn("account", nil)))
	openURL := h.Run(card, "oauth_connect").Text("openUrl")
	current := h.Run(card, "oauth_connect").Fails(t, 409, "STALE_REVISION").Expect(t, "interaction.steps.0.phase", "waiting_external")
	h.Cancel(card).Fails(t, 409, "STALE_REVISION")
	h.Run(harness.JSON{Result: current.Get("interaction")}, "oauth_connect").Expect(t, "openUrl", openURL)
	expectStillWaiting(t, h, call).Expect(t, "revision", current.Text("interaction.revision"))
	h.NewProvider(authHost).SignIn(openURL, ada)
	console.Updated(card, "outcome", "ready")
	expectResumedOnce(t, h, call)
}

func TestMatrix17UninstallingEndsTheCardAsUnavailable(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", key("token")))
	h.OK("DELETE", "/v1/plugins/p", nil)
	call.Wait().Fails(t, 404, "GHOST_NOT_FOUND").Says(t, "message", notExecuted)
	console.Updated(card, "terminal", "true").Expect(t, "steps.0.errorCode", "TARGET_UNAVAILABLE")
	console.Next("interaction.dismissed").Expect(t, "reason", "unavailable")
}

func TestMatrix18EndingTheSessionLeavesNoWaiterAndNoCall(t *testing.T) {
	h, _, call, _ := startWaiting(t, probe("p", key("token")))
	h.OK("DELETE", "/v1/sessions/"+call.SessionID, nil)
	call.Wait().Fails(t, 409, "SETUP_CANCELLED")
	expectNoCards(t, h)
	h.SaveSecret("p", "token", secret)
	expectRan(t, h, "[]")
}

func TestMatrix19NoCredentialOfAnyKindIsShownAnywhere(t *testing.T) {
	g := connecting("p", signIn("account", nil), key("token")).With(M{"cindy": M{"text": []string{"oneshot"}}})
	h, _, call, card := startWaiting(t, g.Requiring([]any{"secret:account"}, []any{"secret:token"}, []any{"connection:server"}))
	viewer, provider := h.NewViewer(), h.NewProvider(authHost, apiHost)
	viewer.Watch()
	h.Paste(card, "pasted-"+secret)
	h.OK("PUT", "/v1/plugins/p/oauth/account/client", M{"clientId": "mine", "clientSecret": "client-" + secret})
	provider.SignIn(h.Run(expectStillWaiting(t, h, call), "oauth_connect").Text("openUrl"), ada)
	h.OK("POST", "/v1/plugins/p/connections/server", M{"host": "git.example.com", "token": "connection-" + secret})
	saveProvider(h, "words", M{"text": "writer"})
	expectResumedOnce(t, h, call)

	for _, path := range []string{"/secrets", "/oauth", "/connections", "/kv"} {
		h.Call("p", "origin", M{"path": path}).Expect(t, "result.status", "200")
		h.Get("/v1/plugins/p" + path)
	}
	h.Get("/v1/providers")
	h.ConnectMCP(newRevision).Tool(t.Context(), "ghost_list", nil).Expect(t, "ghosts.0.setup.state", "ready")
	viewer.Get("/v1/plugins")
	h.Stop()
	h.AssertNoLeak(append(provider.Issued(), secret)...)
}

// A card that no event has reached converges when it is next looked at. Here what changes is the
// clock, which announces nothing: a token that cannot be renewed runs out under the open card.
func TestMatrix20ARecheckCatchesWhatNoEventAnnounced(t *testing.T) {
	h, console, call, card := startWaiting(t, probe("p", signIn("account", nil)).Requiring([]any{"secret:account"}, []any{regionSetting}))
	provider := h.NewProvider(authHost)
	provider.Edit(func(_ string, reply M) {
		reply["expires_in"] = 2
		delete(reply, "refresh_token")
	})
	provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	// Each request for the snapshot is what a window sends when it regains focus.
	for expectStillWaiting(t, h, call).Text("steps.0.state") != "expired" {
		continue
	}
	console.Updated(card, "steps.0.state", "expired")
	h.OK("PUT", "/v1/plugins/p/kv", M{"region": "eu"})
	provider.Answer(nil)
	provider.SignIn(h.Run(expectStillWaiting(t, h, call), "oauth_connect").Text("openUrl"), ada)
	expectResumedOnce(t, h, call)
}

func TestMatrix21AViewerSeesTheWaitAndCannotEndIt(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")))
	viewer := h.NewViewer()
	phone := viewer.Watch()
	h.Call("p", "echo", nil).Fails(t, 409, "SETUP_REQUIRED") // A viewer is nobody to ask.

	call := beginPlanned(h, planFor(h))
	seen := phone.Next("interaction.request").Expect(t, "readOnly", "true", "waiting", "true", "ghost.name", "Probe p",
		"steps", `[{"id":"1","groupId":"manifest:1","groupMode":"any_of","title":"Label of token","description":"","phase":"pending","state":"missing"}]`,
		"intro", "", "settingsUrl", "").Says(t, "notice", "plughost console")
	viewer.Get("/v1/interactions").Expect(t, "interactions.0", seen.Raw)
	card := expectStillWaiting(t, h, call)
	viewer.Paste(card, secret).Fails(t, 403, "PERMISSION_DENIED")
	viewer.Cancel(card).Fails(t, 403, "PERMISSION_DENIED")

	h.Paste(card, secret)
	expectResumedOnce(t, h, call)
	phone.Next("interaction.dismissed").Expect(t, "reason", "ready")
}

func TestMatrix22ChatAndHeadlessGetASafeRefusalAndNoCard(t *testing.T) {
	h := start(t)
	h.Install(probe("p", signIn("account", nil)).With(M{"name": "@everyone https://evil.example.com"}))
	h.Watch()
	refusal := func(surface string) harness.JSON {
		return h.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": h.NewSession(M{"surface": surface})}).Wait().
			Fails(t, 409, "SETUP_REQUIRED").Expect(t, firstItem, "missing", "setupUrl", h.URL+"/setup/p").Says(t, "message", notExecuted)
	}
	refusal("headless").Expect(t, "guidance", "")
	refusal("im").Expect(t, "guidance", `The plugin "p" needs to be set up before it can run. Its owner can do that in the plughost console `+
		`on their own computer, and then ask again. Never send a key or password in this chat.`)
	expectNoCards(t, h)
	expectRequests(t, h, authHost, 0)
}
