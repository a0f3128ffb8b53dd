package e2e

import (
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestWhatPluginsSayAndShowReachesEveryNode(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 3, people.Flags...)
	c.Install(piHearing("listener"))
	c.Install(showy("p"))
	c.Install(harness.PIProbe("tinted").With(M{"contributes": M{"settings": []M{{"key": "colour", "type": "string", "title": "Colour"}}}}))
	ann, bob := people.SignIn(c.Host, "ann@example.com"), people.SignIn(c.Host, "bob@example.com")
	_, apart := c.HomeOf(ann, "listener")
	speaker := c.IDAtHome(apart, ann, "speaker")
	c.Install(piOnBus(speaker, "clipboard.read", "clipboard.write"))
	onA, onB, onC := ann.On(c.Nodes[0]), ann.On(c.Nodes[1]), ann.On(c.Nodes[2])
	recording := c.RecordNotifications()
	const argument = "an-argument-of-a-call"

	for _, member := range []*harness.Client{onA, onB, bob} {
		piEval(t, member, "listener", `return 1`)
	}
	for n, member := range []*harness.Client{onC, onA, onB, onC} {
		piEval(t, member, speaker, `return pi.bus.publish("notes.saved", `+"1234"[n:n+1]+`)`).Expect(t, "delivered", "1")
		awaitHeard(t, onC, "1 2 3 4"[:2*n+1])
	}
	bob.Get("/v1/plugins/listener/logs").Expect(t, "lines.#", "0")

	for _, member := range []*harness.Client{onA, onB} {
		piEval(t, member, "tinted", `state.told = new Promise((resolve) => pi.events.on("plugin:settingsChanged", resolve))`)
	}
	onC.OK("PATCH", "/v1/plugins/tinted/settings", M{"colour": "teal"})
	for _, member := range []*harness.Client{onA, onB} {
		piEval(t, member, "tinted", `return state.told`).Says(t, "@this", "teal")
	}

	piEval(t, onA, speaker, `await pi.clipboard.writeText("`+argument+`")`)
	onB.Get("/v1/clipboard").Expect(t, "text", argument)
	bob.Get("/v1/clipboard").Expect(t, "text", "")
	onB.OK("PUT", "/v1/clipboard", M{"text": "later"})
	piEval(t, onC, speaker, `return pi.clipboard.getHistory()`).Expect(t, "#.text", `["later","`+argument+`"]`)
	onC.OK("DELETE", "/v1/clipboard", nil)
	onA.Get("/v1/clipboard").Expect(t, "text", "")

	onA.Call("p", "send", M{"type": "badge", "unread": true, "summary": "first"})
	onB.Call("p", "send", M{"type": "badge", "unread": true, "summary": argument})
	card := onA.Call("p", "send", M{"type": "card-update", "html": `<button data-ghost-action="go">` + argument + `</button>`}).Text("xdt_card_id")
	onC.Get("/v1/ui").Expect(t, "badges.#.summary", `["`+argument+`"]`, "cards.0.callId", card)
	bob.Get("/v1/ui").Expect(t, "badges", "[]", "cards", "[]")

	bob.Do("POST", "/v1/ui/cards/"+card+"/actions", M{"actionId": "go"}).Fails(t, 404, "NOT_FOUND")
	onC.Do("POST", "/v1/ui/cards/"+card+"/actions", M{"actionId": "other"}).Fails(t, 400, "INVALID_REQUEST")
	onC.OK("POST", "/v1/ui/cards/"+card+"/actions", M{"actionId": "go"})
	onA.Call("p", "events", M{}).Expect(t, "result.#", "1").Says(t, "result", "card-action")
	onB.OK("DELETE", "/v1/ui/cards/"+card, nil)
	onC.OK("DELETE", "/v1/ui/badges/p", nil)
	onA.Get("/v1/ui").Expect(t, "badges", "[]", "cards", "[]")

	piEval(t, onA, speaker, `console.log("`+argument+`")`)
	onC.Get("/v1/plugins/"+speaker+"/logs?wait=true").Expect(t, "lines.0.text", argument)
	if opened := recording.Opened(); strings.Contains(opened, argument) || !strings.Contains(opened, "notes.saved") {
		t.Errorf("the notifications must hold the bus's messages and no argument: %s", opened)
	}
}

func TestPagesAndMCPNeedNoAffinity(t *testing.T) {
	t.Parallel()
	c, server := harness.StartCluster(t, 3), harness.ServeFixture(t, oldRevision)
	first, _ := c.HomeOf(c.Client, "p") // which will hold its page
	c.Install(echoingGhost("p"))
	c.Install(panelPlugin("panel"))
	first.InstallServer("s", M{"type": "http", "url": server.URL})

	c.Header.Set("Origin", c.URL) // as a console at the public URL does, whichever node it reaches
	opened := c.On(first).OK("POST", "/v1/plugins/p/pages", M{"page": "settings"})
	page := frameAt(t, c.Host, opened)
	for _, node := range c.Nodes {
		c.On(node).OK("POST", "/v1/plugins/p/pages", M{"page": "settings"}).Expect(t, "url", opened.Text("url"))
		through := frameAt(t, node, opened)
		harness.Contains(t, through.load().Body, "<title>Settings</title>")
		socket := through.socket()
		socket.post(`{"channel": "talk", "data": "hello"}`)
		socket.next().Expect(t, "data.heard", "hello")
		c.On(c.Nodes[2]).Call("p", "run", M{"code": `new BroadcastChannel("talk").postMessage("from a call")`})
		socket.next().Expect(t, "data", "from a call")
	}
	panel := openBridged(t, c.Host, "panel", M{"page": "panel"})
	for range c.Nodes {
		expectEqual(t, "the status of /kv", page.do("GET", "/kv", nil).Status, 200)
	}
	for range c.Nodes {
		panel.bridge().invoke("plugin.getSettings", "{}").Expect(t, "value", "{}")
	}

	forms, call := M{"elicitation": M{}}, M{"name": "elicit", "arguments": M{"text": "Who?"}}
	yes := M{"action": "accept", "content": M{"name": "Ada"}}
	client := c.Wire(singlePath, newRevision, forms)
	round := client.Ask("tools/call", call).Expect(t, "result.resultType", "input_required")
	round = client.Ask("tools/call", repeated(call, round, nil)).Says(t, "result.inputRequests", "Who?")
	client.Ask("tools/call", repeated(call, round, yes)).Says(t, firstText, "Ada")
	for range c.Nodes {
		client.Ask("tools/call", repeated(call, round, yes)).Expect(t, "error.code", "-32602")
	}
	expectEqual(t, "the runs", server.Ran.Load(), 1)

	older := c.Wire(singlePath, oldRevision, forms)
	for range c.Nodes {
		reply := older.Start("tools/call", call)
		older.Respond(reply.Until("elicitation/create"), yes)
		reply.Until("").Says(t, firstText, "Ada")
	}
	expectEqual(t, "the runs", server.Ran.Load(), 4)

	round = c.On(first).Wire(singlePath, newRevision, forms).Ask("tools/call", call)
	raw := c.RawMCP()
	raw.Header.Set("Mcp-Session-Id", c.On(first).ConnectMCP(oldRevision).ID())
	ping := M{"jsonrpc": "2.0", "id": 1, "method": "ping"}
	for range c.Nodes {
		raw.OK("POST", "/mcp", ping)
	}
	first.Kill()
	c.AwaitReady()
	// One of the others takes the session over, so its end holds on both.
	for range c.Nodes {
		raw.OK("POST", "/mcp", ping)
	}
	raw.OK("DELETE", "/mcp", nil)
	for range c.Nodes {
		raw.Do("POST", "/mcp", ping).Fails(t, 404, "NOT_FOUND")
	}
	client.Ask("tools/call", repeated(call, round, yes)).Expect(t, "error.code", "-32602")
	expectEqual(t, "the runs", server.Ran.Load(), 5)
	page.expectRefused()
	harness.Contains(t, openFramed(t, c.Host, c.Client, "p").load().Body, "<title>Settings</title>")
}
