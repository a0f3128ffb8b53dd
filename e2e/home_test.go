package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/standin/mcpserver"
)

// The bundled Timer keeps its timers in memory, where its service rings them, and stores the list whole.
func TestAResidentPluginHasOneMemoryInTheCluster(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 3, people.Flags...)
	expectOutput(t, c.Nodes[0].CLI("install", "timer", "--yes", "--approval", "allow"))
	ann := people.SignIn(c.Host, "ann@example.com")
	console := ann.On(c.Nodes[0]).Watch()

	for _, reply := range together(c.Nodes, func(node *harness.Host) harness.Reply { return ann.On(node).Call("timer", "start_timer", nil) }) {
		reply.Expect(t, "ok", "true")
	}
	for _, node := range c.Nodes {
		ann.On(node).OK("POST", paletteExecute, M{"id": "plugin.timer.start"})
		opened := ann.On(node).OK("POST", "/v1/plugins/timer/pages", M{"page": "panel"})
		frameAt(t, node, opened).bridge().invoke("start_timer", "{}").Expect(t, "value.label", "25 min")
		ann.On(node).Call("timer", "start_timer", M{"minutes": 0.0001, "label": node.URL})
		console.Next("ui.notify", "text", "Time is up: "+node.URL)
		ann.On(node).Call("timer", "cancel_timer", M{"id": 0}).Says(t, "message", "There is no timer 0")
	}
	ann.Call("timer", "list_timers", nil).Expect(t, "result.timers.#", "12")

	// This one has no service. It too counts in memory, and reads what it stored only as it loads.
	counter := harness.PIProbe("counter")
	c.Install(counter.WithFile("main.js", counter.Files["main.js"]+`
		const register = module.exports.onLoad;
		module.exports.onLoad = async () => { await register(); state.count = (await pi.plugin.getSettings()).count ?? 0 };`))
	counted := 0
	count := func(node *harness.Host) {
		counted++
		piEval(t, ann.On(node), "counter", `await pi.plugin.setSettings({ count: ++state.count }); return state.count`).Expect(t, "@this", fmt.Sprint(counted))
	}
	for _, node := range slices.Concat(c.Nodes, c.Nodes) {
		count(node)
	}

	// Whichever node takes over loaded the plugin, to list its tools, before any of this was stored.
	for _, node := range c.Nodes[:2] {
		node.Stop()
		ann.On(c.Nodes[2]).Call("timer", "list_timers", nil).Expect(t, "result.timers.#", "12")
		count(c.Nodes[2])
	}
	c.Nodes[2].Get("/v1/audit?action=command&user="+ann.UserID()).Expect(t, "entries.#", "3")
}

func TestACallGoesToItsPluginsNodeOnceAndItsCallerIsStillAsked(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	home, other, recording := c.Nodes[0], c.Nodes[1], c.RecordNotifications()
	home.Install(probe("p", key("token")).With(M{"launch": "resident", "fs": true}))
	harness.Poll(t, "the plugin to start", func() bool { return processesOn(home) != processesOn(other) })
	if processesOn(home) == "0" {
		home, other = other, home
	}
	other.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "ask"})
	console := home.Watch()

	waiting := other.Begin("p", "echo", M{"mark": argument})
	home.Paste(console.CardFor(waiting), secret)
	home.Choose(console.Next("interaction.request", "question.topic", "tool"), "once")
	waiting.Wait().Expect(t, "result.mark", argument)
	other.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "allow"})
	console.Close()

	t.Log("a question that only the plugin's node can ask reaches the client, who may decline")
	client := other.NewAgent(nil).Wire("/mcp", oldRevision, showsLinks)
	handing := func(mark string) M {
		call := handingOver(t, "p", "echo")
		call["args"] = M{"mark": mark}
		return M{"name": "ghost_call", "arguments": call}
	}
	reply := client.Start("tools/call", handing("declined"))
	client.Respond(reply.Until("elicitation/create"), M{"action": "decline"})
	reply.Until("").Says(t, firstText, "not executed")
	awaitCards(t, other, 0)
	reply = client.Start("tools/call", handing("accepted"))
	client.Respond(reply.Until("elicitation/create"), M{"action": "accept"})
	awaitCards(t, other, 1)
	card := harness.JSON{Result: other.Get("/v1/interactions").Get("interactions.0")}
	other.Choose(card, card.Text("question.choices.0")).Expect(t, "ok", "true")
	reply.Until("").Says(t, firstText, "dir_deposit")
	for _, node := range c.Nodes {
		expectRan(t, node, `["`+argument+`","accepted"]`)
	}
	expectEqual(t, "the processes of the other node", processesOn(other), "0")
	expectNotInDatabase(t, c, recording, argument, secret)

	t.Log("a call that was running when that node died is not sent again")
	running := other.Begin("p", "run", M{"code": underWay})
	awaitLogged(t, other.Client, "p", "under way")
	home.Kill()
	running.Wait().Expect(t, "errorCode", "NOT_AVAILABLE").Says(t, "message", "may have run")
	expectRan(t, other, `[]`)
	expectEqual(t, "whether it ran there", strings.Contains(other.Log(), "under way"), false)
}

func TestAServerIsOneProcessWhicheverNodeItsClientReaches(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 3)
	c.Nodes[0].InstallServer("s", harness.Fixture(t))
	home, other := c.HomeOf(c.Client, "s")
	recording := c.RecordNotifications()
	pidThrough := func(node *harness.Host) string {
		return node.Call("s", "process", M{}).Expect(t, "ok", "true").Text("result.structuredContent.pid")
	}
	pid := pidThrough(other)
	for _, node := range c.Nodes {
		expectEqual(t, "the server's process", pidThrough(node), pid)
		node.Get("/v1/plugins").Expect(t, "plugins.0.state", "running")
	}
	other.Call("s", "add_tool", M{"name": "new"})
	other.Call("s", "new", M{}).Expect(t, firstText, "new")
	other.Call("s", "none", M{}).Fails(t, 404, "TOOL_NOT_FOUND")

	t.Log("all that passes between a client and its server")
	client := other.Wire(singlePath, oldRevision, M{"elicitation": M{}})
	client.Use("structured", json.RawMessage(`{"n":9007199254740993}`)).Expect(t, "result.structuredContent", `{"n":9007199254740993}`)
	client.Use("fail", M{"text": argument}).Expect(t, "result.isError", "true", firstText, argument)
	client.Use("refuse", M{}).Expect(t, "error.code", "-32050", "error.data.why", "asked to")
	client.Ask("resources/read", M{"uri": "fixture://echo/x"}).Expect(t, "result.contents.0.text", "the text of fixture://echo/x")
	steps := client.Start("tools/call", M{"name": "progress", "_meta": M{"progressToken": "mine"}})
	for _, step := range []string{"step 1", "step 2", "step 3"} {
		steps.Next().Expect(t, "params.progressToken", "mine", "params.message", step)
	}
	steps.Next().Expect(t, firstText, "done")
	client.Ask("logging/setLevel", M{"level": "warning"})
	client.Start("tools/call", M{"name": "log", "arguments": M{"text": argument}}).Next().Expect(t, "params.level", "error", "params.data", argument)
	asked := client.Start("tools/call", M{"name": "elicit"})
	client.Respond(asked.Until("elicitation/create"), M{"action": "accept", "content": M{"name": argument}})
	asked.Until("").Says(t, firstText, argument)

	t.Log("a subscription, which holds when the home changes")
	client.Ask("resources/subscribe", M{"uri": mcpserver.Note}).Expect(t, "result", "{}")
	notices := client.Listen(nil)
	client.Use("touch", M{})
	notices.Until("notifications/resources/updated")
	home.Kill()
	c.AwaitReady()
	client.Use("touch", M{}).Expect(t, firstText, "true")
	notices.Until("notifications/resources/updated")

	t.Log("a node that joins takes its share, and the process that it replaces ends")
	old, other := c.HomeOf(c.Client, "s")
	console := other.Watch()
	waiting := other.BeginCall(handingOver(t, "s", "process"))
	card := console.Next("interaction.request", "question.topic", "dir")
	late := c.AddNode()
	// A node has another name at each start.
	for heir, _ := c.HomeOf(c.Client, "s"); heir != late; heir, _ = c.HomeOf(c.Client, "s") {
		late.Stop()
		late.Serve()
	}
	c.AwaitReady()
	harness.Poll(t, "the process to end", func() bool { return processesOn(old) == "0" })
	client.Use("touch", M{})
	notices.Until("notifications/resources/updated")

	t.Log("a call that waited at the old home follows, and the new one asks for itself")
	other.Choose(card, card.Text("question.choices.0"))
	other.Choose(console.Next("interaction.request", "question.topic", "dir"), card.Text("question.choices.0"))
	waiting.Wait().Expect(t, "result.structuredContent.pid", pidThrough(late))
	c.Note(recording.Raw(), recording.Opened(), c.Dump())
	c.Host.AssertNoLeak(argument)
}
