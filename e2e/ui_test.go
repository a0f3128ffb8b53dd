package e2e

import (
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// showy declares everything that a plugin can show.
func showy(id string) harness.Ghost {
	return probe(id).With(M{
		"notify": true, "badge": true, "confirm": true, "panel": M{"html": "settings.html"}, "card": M{},
		"preview": M{"hosts": []string{"*.example.com", "localhost", "[::1]"}},
	})
}

func startShowy(t *testing.T) (*harness.Host, *harness.Events) {
	t.Helper()
	h := start(t)
	h.Install(showy("p"))
	return h, h.Watch()
}

// showCard has a new call of the plugin show a card, and returns the card's id.
func showCard(t *testing.T, h *harness.Host, pluginID string, update M) string {
	t.Helper()
	update["type"] = "card-update"
	return h.Call(pluginID, "send", update).Expect(t, "result.ok", "true").Text("xdt_card_id")
}

func TestShowingAnythingNeedsItsDeclaration(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	for _, message := range []M{
		{"type": "notify", "text": "Hi"}, {"type": "badge", "unread": true}, {"type": "confirm-request", "body": "Sure?"},
		{"type": "preview-request", "url": "https://a.example.com/"}, {"type": "card-update", "html": "Hi"},
	} {
		h.Call("p", "send", message).Expect(t, "result.errorCode", "PERMISSION_DENIED", "xdt_card_id", "")
	}
	h.Get("/v1/ui").Expect(t, "badges", "[]", "cards", "[]")
}

func TestMalformedThingsToShowAreRefusedByName(t *testing.T) {
	h, _ := startShowy(t)
	for _, c := range []struct {
		message    M
		code, says string
	}{
		{M{"type": "notify", "text": " \x07 "}, "INVALID_REQUEST", "text"},
		{M{"type": "notify", "text": strings.Repeat("😀", 101)}, "INVALID_REQUEST", "200"},
		{M{"type": "notify", "text": "Hi", "tone": "loud"}, "INVALID_REQUEST", "tone"},
		{M{"type": "badge"}, "INVALID_REQUEST", "unread"},
		{M{"type": "badge", "unread": true, "summary": strings.Repeat("x", 81)}, "INVALID_REQUEST", "summary"},
		{M{"type": "confirm-request", "body": 7}, "INVALID_REQUEST", "body"},
		{M{"type": "confirm-request", "body": "Sure?", "cancelText": strings.Repeat("x", 13)}, "INVALID_REQUEST", "cancelText"},
		{M{"type": "preview-request"}, "INVALID_REQUEST", "url"},
		{M{"type": "card-update", "html": "<script>go()</script>"}, "INVALID_REQUEST", "html"},
		{M{"type": "card-update", "html": "Hi", "state": "idle"}, "INVALID_REQUEST", "state"},
		{M{"type": "card-update", "html": strings.Repeat("x", 32<<10+1)}, "TOO_LARGE", "32 KiB"},
		{M{"type": "card-update", "html": strings.Repeat(`"`, 32<<10)}, "TOO_LARGE", "128 KiB"},
		{M{"type": "card-update", "html": "Hi", "callId": "made-up"}, "PERMISSION_DENIED", "callId"},
	} {
		h.Call("p", "send", c.message).Expect(t, "result.errorCode", c.code, "xdt_card_id", "").Says(t, "result.message", c.says)
	}
	h.Get("/v1/ui").Expect(t, "badges", "[]", "cards", "[]")
}

// twice sends a message two times in a row, and returns both replies.
const twice = "return [await cindy.send(args.message), await cindy.send(args.message)];"

func TestANoticeReachesTheConsoleAtTheFormatsRate(t *testing.T) {
	h, console := startShowy(t)
	h.Call("p", "run", M{"code": twice, "message": M{"type": "notify", "text": " <b>Saved</b>\x1b "}}).
		Expect(t, "result.0.ok", "true", "result.1.errorCode", "RATE_LIMITED")
	console.Next("ui.notify").Expect(t, "pluginId", "p", "text", "<b>Saved</b>", "tone", "info")
}

func TestAPreviewIsOfferedOnlyForDeclaredHosts(t *testing.T) {
	h := start(t)
	h.Install(showy("p"))
	preview := func(url string) M { return M{"type": "preview-request", "url": url} }
	h.Call("p", "send", preview("https://a.example.com/")).Expect(t, "result.errorCode", "HOST_NOT_READY")
	console := h.Watch()
	console.Next("snapshot")
	for _, url := range []string{
		"http://a.example.com/", "https://example.com/", "https://a.example.com.example.org/", "https://me@a.example.com/",
		`https://example.org\.example.com/`, "javascript://a.example.com/%0Ago()", "http://127.0.0.1/", "/relative",
	} {
		h.Call("p", "send", preview(url)).Expect(t, "result.errorCode", "URL_NOT_ALLOWED")
	}
	h.Call("p", "run", M{"code": twice, "message": preview("https://A.example.com/game?id=1")}).
		Expect(t, "result.0.ok", "true", "result.1.errorCode", "RATE_LIMITED")
	console.Next("ui.preview").Expect(t, "pluginId", "p", "url", "https://A.example.com/game?id=1")
	h.Install(showy("local"))
	h.Call("local", "send", preview("http://[::1]:5173/"))
	console.Next("ui.preview").Expect(t, "pluginId", "local", "url", "http://[::1]:5173/")
}

func TestABadgesLastStateIsKeptUntilItIsCleared(t *testing.T) {
	h, console := startShowy(t)
	h.Call("p", "run", M{"code": `for (let i = 1; i <= 200; i++) await cindy.send({type: "badge", unread: true, summary: i + " new"});`})
	h.Get("/v1/ui").Expect(t, "badges", `[{"pluginId":"p","unread":true,"summary":"200 new"}]`)
	console.Next("ui.badge", "summary", "200 new")

	h.OK("DELETE", "/v1/ui/badges/p", nil)
	console.Next("ui.badge", "unread", "false")
	h.Get("/v1/ui").Expect(t, "badges", "[]")
	h.Do("DELETE", "/v1/ui/badges/nobody", nil).Fails(t, 404, "GHOST_NOT_FOUND")

	h.Call("p", "send", M{"type": "badge", "unread": true})
	h.Call("p", "send", M{"type": "badge", "unread": false, "summary": "stale"})
	console.Next("ui.badge", "unread", "false").Expect(t, "summary", "")
	h.Get("/v1/ui").Expect(t, "badges", "[]")
}

var askToDelete = M{"code": `return cindy.confirm({body: "Delete it?", confirmText: "Delete", danger: true});`}

func TestAPluginAsksOneQuestionAtATime(t *testing.T) {
	h, console := startShowy(t)
	call := h.Begin("p", "run", askToDelete)
	card := console.Next("interaction.request").Expect(t, "kind", "plugin_confirm", "ghost.id", "p",
		"question.text", "Delete it?", "question.confirmText", "Delete", "question.danger", "true")
	h.Call("p", "run", askToDelete).Expect(t, "result.errorCode", "BUSY")

	h.Install(showy("other"))
	refused := h.Begin("other", "run", askToDelete)
	h.Choose(console.Next("interaction.request", "ghost.id", "other"), "deny")
	refused.Wait().Expect(t, "result", `{"ok":true,"confirmed":false}`)

	h.Choose(card, "allow")
	call.Wait().Expect(t, "result", `{"ok":true,"confirmed":true}`)
}

func TestAQuestionWithNobodyToAskIsUnavailable(t *testing.T) {
	h := start(t)
	h.Install(showy("p"))
	question := M{"type": "confirm-request", "body": "Sure?"}
	h.Call("p", "run", M{"code": twice, "message": question}).Expect(t, "result.0.errorCode", "UNAVAILABLE", "result.1.errorCode", "RATE_LIMITED")

	h.Install(showy("other"))
	h.Watch().Next("snapshot")
	h.BeginCall(M{"ghost_id": "other", "tool": "send", "args": question, "session_id": h.NewSession(M{"surface": "headless"})}).
		Wait().Expect(t, "result.errorCode", "UNAVAILABLE")
}

func TestDisablingAPluginWithdrawsItsQuestion(t *testing.T) {
	h, console := startShowy(t)
	call := h.Begin("p", "run", askToDelete)
	card := console.Next("interaction.request")
	h.OK("POST", "/v1/plugins/p/disable", nil)
	console.Updated(card, "terminal", "true")
	call.Wait().Fails(t, 409, "GHOST_ASLEEP")
}

func TestACardThatWasNotAwaitedIsNamedInItsResultAndKeepsItsLastUpdate(t *testing.T) {
	h, console := startShowy(t)
	call := h.Begin("p", "run", M{"code": `
		for (let i = 0; i < 200; i++) cindy.send({type: "card-update", callId, state: "working", html: "<p>Step " + i + "</p>"});
		cindy.send({type: "card-update", callId, state: "done", height: 5000, html: '<p class="x" onclick="go()">Finished</p>'});
		return {answer: 42};`})
	reply := call.Wait()
	id := reply.Text("xdt_card_id")
	reply.Expect(t, "result", `{"answer":42,"xdt_card_id":"`+id+`"}`)
	h.Get("/v1/ui").Expect(t, "cards.#", "1", "cards.0.callId", id, "cards.0.state", "done")
	console.Next("ui.card").Says(t, "html", "Step 0").Expect(t, "height", "240")
	console.Next("ui.card", "state", "done").Says(t, "html", "<p>Finished</p>").
		Expect(t, "callId", id, "pluginId", "p", "sessionId", call.SessionID, "height", "900")

	h.OK("DELETE", "/v1/ui/cards/"+id, nil)
	console.Next("ui.cardClosed", "callId", id)
	h.Do("DELETE", "/v1/ui/cards/"+id, nil).Fails(t, 404, "NOT_FOUND")
}

func TestACardBelongsToItsOwnPlugin(t *testing.T) {
	h, _ := startShowy(t)
	h.Install(showy("other").With(M{"card": M{"externalLinks": true}}))
	const link = `<a href="https://example.com/">Mine</a>`
	id := showCard(t, h, "p", M{"html": link, "state": "working"})
	h.Call("other", "send", M{"type": "card-update", "callId": id, "html": "Taken"}).Expect(t, "result.errorCode", "PERMISSION_DENIED")
	showCard(t, h, "other", M{"html": link})
	h.Get("/v1/ui").Says(t, "cards.0.html", "<a>Mine</a>").Says(t, "cards.1.html", link)
}

func TestAPressWakesThePluginWhichMayAnswerWithCards(t *testing.T) {
	h := start(t, "--idle-timeout", "300ms")
	ghost := showy("p")
	h.Install(ghost.WithFile("main.js", ghost.Files["main.js"]+`
		cindy.onHostMessage(({name, callId, spawnCallId, actionId, prompt}) => {
			if (name !== "card-action") return;
			cindy.send({type: "card-update", callId, html: "Pressed " + actionId});
			cindy.send({type: "card-update", callId: spawnCallId, html: "You said " + prompt});
		});`))
	console := h.Watch()
	id := showCard(t, h, "p", M{"html": `<button data-ghost-action="plain">Go</button> data-ghost-action="text"
		<button data-ghost-action="off" disabled>No</button><button data-ghost-action="reply" data-ghost-prompt>Reply</button>`})
	console.Next("ui.card")
	console.Next("plugin.changed", "reason", "stop")

	press := func(action M) harness.Reply { return h.Do("POST", "/v1/ui/cards/"+id+"/actions", action) }
	for _, refused := range []M{{"actionId": "text"}, {"actionId": "off"}, {"actionId": ""}, {"actionId": "plain", "prompt": "unasked"}} {
		press(refused).Fails(t, 400, "INVALID_REQUEST")
	}
	h.Do("POST", "/v1/ui/cards/unknown/actions", M{"actionId": "plain"}).Fails(t, 404, "NOT_FOUND")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")

	press(M{"actionId": "reply", "prompt": " thanks "}).Expect(t, "ok", "true")
	console.Next("ui.card", "callId", id).Says(t, "html", "Pressed reply")
	console.Next("ui.card").Says(t, "html", "You said thanks<")
	press(M{"actionId": "reply"}).Fails(t, 400, "INVALID_REQUEST")
	h.Get("/v1/ui").Expect(t, "cards.#", "2")
}

func TestWhatAPluginShowsGoesWithIt(t *testing.T) {
	h, console := startShowy(t)
	h.Install(showy("stays"))
	showCard(t, h, "stays", M{"html": "Still here"})
	for _, remove := range []func(){
		func() { h.OK("POST", "/v1/plugins/p/disable", nil) },
		func() { h.OK("DELETE", "/v1/plugins/p", nil) },
		func() { h.Install(probe("p").With(M{"version": "2"})) },
	} {
		h.Install(showy("p"))
		h.OK("POST", "/v1/plugins/p/enable", nil)
		h.Call("p", "send", M{"type": "badge", "unread": true})
		id := showCard(t, h, "p", M{"html": "Going"})
		remove()
		h.Get("/v1/ui").Expect(t, "badges", "[]", "cards.#.pluginId", `["stays"]`)
		console.Next("ui.cardClosed", "callId", id)
		console.Next("ui.badge", "pluginId", "p", "unread", "false")
	}
}

func TestProgressExtendsACallAndReachesAnMCPClient(t *testing.T) {
	h := start(t, "--call-timeout", "2s")
	h.Install(probe("p"))
	// The script outlasts the timeout by its own clock.
	const busy = `for (const end = Date.now() + 3000; Date.now() < end; ) {
		cindy.send({type: "tool-progress", callId});
		await new Promise((resume) => setTimeout(resume, 100));
	}`
	agents := []*harness.MCP{h.ConnectMCP(oldRevision), h.ConnectMCP(newRevision)}
	var calls []*harness.Pending
	for _, agent := range agents {
		calls = append(calls, agent.Begin("p", "run", M{"code": busy + "return 'finished';"}))
	}
	fallsSilent := h.Begin("p", "run", M{"code": busy + "await new Promise(() => {});"})
	for i, agent := range agents {
		harness.Await(t, agent.Progress)
		calls[i].Wait().Expect(t, "result", "finished")
	}
	fallsSilent.Wait().Fails(t, 504, "TIMEOUT")
}

func TestACardShowsOnlyMediaThatItsPluginMayRead(t *testing.T) {
	h, _ := startShowy(t)
	h.Install(showy("other"))
	h.Net.Handle(apiHost, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1)))
	})
	blob := h.Call("p", "fetch", M{"url": getAPI["url"], "as": "media"}).Expect(t, "result.ok", "true").Text("result.media.url")
	for _, id := range []string{"p", "other"} {
		showCard(t, h, id, M{"html": `<p style="background:url(` + blob + `)"><img src="` + blob + `">Look</p>`})
	}
	h.Get("/v1/ui").Says(t, "cards.0.html", "url("+blob+")", `src="`+blob+`"`).Says(t, "cards.1.html", "<p>Look</p>")
}
