package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
	"plughost/storage"
)

// argument must reach no database, in any form.
const argument = "argument-7c41d09b"

// expectNotInDatabase searches the dump and the notifications, unsealed too, in every form that AssertNoLeak knows.
func expectNotInDatabase(t *testing.T, nodes *harness.Cluster, recording *harness.Recording, marks ...string) {
	t.Helper()
	harness.Contains(t, recording.Opened(), "cards.changed")
	nodes.Note(recording.Raw(), recording.Opened(), nodes.Dump())
	nodes.Host.AssertNoLeak(marks...)
}

func awaitCards(t *testing.T, node *harness.Host, want int) {
	t.Helper()
	harness.Poll(t, fmt.Sprint(want, " cards"), func() bool { return node.Do("GET", "/v1/interactions", nil).Text("interactions.#") == fmt.Sprint(want) })
}

func TestACallWaitsOnOneNodeShowsOnAnotherAndIsAnsweredOnAThird(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 3, "--mcp-hold", "100ms")
	a, b, c := nodes.Nodes[0], nodes.Nodes[1], nodes.Nodes[2]
	a.Install(probe("p", key("token")).With(M{"icon": "icon.png"}).WithFile("icon.png", "\x89PNG\r\n\x1a\n"))
	agent, recording := a.NewAgent(nil), nodes.RecordNotifications()

	t.Log("an agent that tries each node leaves one card, to which the link leads on any")
	agent.Call("p", "echo", nil).Fails(t, 409, "SETUP_REQUIRED")
	idle := a.OK("POST", "/v1/plugins/p/setup", nil).Text("interaction.requestId")
	console, viewer := b.Watch(), a.NewViewer().On(c).Watch()
	for _, node := range []*harness.Host{b, c} {
		agent.On(node).ConnectMCP(oldRevision).Begin("p", "echo", M{"mark": "held"}).Wait().Expect(t, "errorCode", "SETUP_REQUIRED")
		node.OK("POST", "/v1/plugins/p/setup", nil).Expect(t, "interaction.requestId", idle)
	}
	for _, node := range nodes.Nodes {
		awaitCards(t, node, 1)
	}
	c.Cancel(harness.JSON{Result: console.Next("snapshot").Get("interactions.0")}.Expect(t, "requestId", idle)).Expect(t, "ok", "true")
	expectNoCards(t, b)

	t.Log("a key")
	plan := planFor(a)
	plan["intro"] = argument
	call := agent.BeginCall(M{
		"ghost_id": "p", "tool": "fetch", "args": M{"url": getAPI["url"], "mark": argument}, "setup_plan": plan, "session_id": agent.NewSession(M{}),
	})
	card := console.CardFor(call).Expect(t, "intro", argument).Says(t, "ghost.iconDataUrl", "data:image/")
	for _, node := range nodes.Nodes {
		node.Get("/v1/interactions").Expect(t, "interactions", "["+card.Raw+"]")
	}
	viewer.Next("interaction.request", "requestId", card.Text("requestId")).Expect(t, "readOnly", "true", "intro", "")
	c.Paste(card, "two\nlines").Fails(t, 400, "INVALID_REQUEST")
	failed := console.Updated(card, "steps.0.errorCode", "INLINE_INVALID")
	c.Paste(card, secret).Fails(t, 409, "STALE_REVISION").Expect(t, "interaction", failed.Raw)
	c.Paste(failed, secret).Expect(t, "ok", "true")
	call.Wait().Expect(t, "result.status", "200")
	console.Next("interaction.dismissed", "requestId", card.Text("requestId"), "reason", "ready")
	c.Paste(failed, secret).Fails(t, 404, "NOT_FOUND")
	expectEqual(t, "the header", expectRequests(t, a, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)
	expectRan(t, a, `["`+argument+`"]`)
	b.Get("/v1/audit?action=secret.save").Expect(t, "entries.0.actor", c.Get("/v1/host").Text("token.id"))

	t.Log("events come once, whether they arise on a node or follow from a write")
	a.Install(harness.PIProbe("pi", "notify").With(M{"contributes": M{"settings": []M{{"key": "size", "type": "number", "title": "Size"}}}}))
	piEval(t, a.Client, "pi", `await pi.ui.notify({title: "`+argument+`"})`)
	console.Next("ui.notify").Says(t, "text", argument)
	viewer.Next("plugin.changed", "pluginId", "pi", "reason", "start")
	c.OK("PATCH", "/v1/plugins/pi/settings", M{"size": 1})
	console.Next("plugin.changed", "reason", "settings")

	t.Log("settings that all nodes merge at once")
	var merging sync.WaitGroup
	for i, node := range nodes.Nodes {
		merging.Go(func() {
			piEval(t, node.Client, "pi", fmt.Sprintf(`for (let n = 0; n < 5; n++) await pi.plugin.setSettings({["k%d" + n]: n})`, i))
		})
	}
	merging.Wait()
	a.OK("PATCH", "/v1/plugins/pi/settings", M{"size": 2})
	c.Get("/v1/plugins/pi/kv").Expect(t, "@keys.#", "16")
	console.Next("plugin.changed", "reason", "settings")
	expectEqual(t, "the events of a notice, the settings and the key", fmt.Sprint(countEvents(console, "ui.notify", ""),
		countEvents(console, "plugin.changed", "settings"), countEvents(console, "plugin.changed", "setup"), countEvents(viewer, "ui.notify", "")), "1 2 1 0")

	t.Log("an approval, with only an embedded card watching")
	a.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "ask"})
	console.Close()
	session := agent.NewSession(M{})
	embedded := b.WatchAt("/v1/events?session=" + session)
	call = agent.BeginCall(M{"ghost_id": "p", "tool": "echo", "args": M{"text": argument}, "session_id": session})
	card = embedded.CardFor(call).Expect(t, "question.arguments", `{"text":"`+argument+`"}`)
	c.Choose(card, "allow").Fails(t, 400, "INVALID_REQUEST")
	c.Choose(card, "once").Expect(t, "ok", "true")
	call.Wait().Expect(t, "result.text", argument)

	link := agent.Call("p", "echo", nil).Fails(t, 409, "APPROVAL_REQUIRED").Text("approvalUrl")
	offered := b.OK("POST", "/v1/plugins/p/approval", M{"tool": "echo", "session": harness.Query(t, link).Get("session")})
	c.Choose(harness.JSON{Result: offered.Get("interaction")}, "session").Expect(t, "ok", "true")
	agent.Call("p", "echo", nil).Expect(t, "ok", "true")

	expectNotInDatabase(t, nodes, recording, argument, secret)
	nodes.AssertNoLeak(secret)
}

func TestSetupsOutliveTheDatabaseAndEndWithTheirNode(t *testing.T) {
	t.Parallel()
	nodes := harness.StartClusterOn(t, postgres.Start(t), 2)
	a, b := nodes.Nodes[0], nodes.Nodes[1]
	a.Install(probe("p", key("token"), signIn("account", nil)).Requiring([]any{"secret:token"}, []any{"secret:account"}))
	provider := a.NewProvider(authHost)
	survivor, doomed := a.Begin("p", "echo", M{"mark": "survivor"}), b.Begin("p", "echo", M{"mark": "doomed"})
	awaitCards(t, a, 2)

	c := nodes.AddNode()
	awaitCards(t, c, 2)
	console := c.Watch()
	cardOf := func(call *harness.Pending) harness.JSON {
		return harness.JSON{Result: c.Get("/v1/interactions").Get(`interactions.#(sessionId=="` + call.SessionID + `")`)}
	}
	lost := cardOf(doomed)
	openURL := c.Run(lost, "oauth_connect").Text("openUrl")
	b.Kill()
	console.Next("interaction.dismissed", "requestId", lost.Text("requestId"), "reason", "unavailable")
	if doomed.Wait().Err == nil {
		t.Error("the caller of a node that died was answered")
	}
	c.Cancel(lost).Fails(t, 404, "NOT_FOUND")

	console.Close()
	nodes.Postgres.Kill()
	nodes.Postgres.Serve(t)
	nodes.AwaitReady()
	awaitCards(t, c, 1)
	c.Paste(cardOf(survivor), secret).Expect(t, "ok", "true")
	redirect := provider.Consent(openURL, ada)
	expectEqual(t, "the status of a sign-in whose node died", harness.Browse(onNode(c, redirect)).Status, 200)
	survivor.Wait().Expect(t, "result.mark", "survivor")
	expectRan(t, a, `["survivor"]`)

	t.Log("a key that is saved while the call's node is cut off")
	d, cable := nodes.AddNodeOnCable()
	d.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	call := d.Begin("p", "run", M{"code": `console.log("ran cut off"); return {mark: "cut off"}`})
	awaitCards(t, c, 1)
	cable.Cut()
	awaitCards(t, c, 0)
	c.SaveSecret("p", "token", secret)
	cable.Mend()
	call.Wait().Expect(t, "result.mark", "cut off")
	expectEqual(t, "the runs of the call", strings.Count(a.Get("/v1/plugins/p/logs").Body, "ran cut off"), 1)

	t.Log("a sign-in that nobody finishes runs out, though its node has died")
	d.OK("POST", "/v1/plugins/p/oauth/account/connect", nil)
	d.Kill()
	ageSignIns(t, nodes, time.Hour)
	for _, node := range []*harness.Host{a, c} {
		harness.Poll(t, "the sign-in to run out", func() bool { return strings.Contains(node.Get("/v1/plugins/p/oauth").Body, "not finished in time") })
	}
	expectEqual(t, "the sign-ins left", countSignIns(t, nodes), 0)
	nodes.AssertNoLeak(append(provider.Issued(), secret)...)
}

// ageSignIns stores each sign-in under way as if it had begun that much earlier.
func ageSignIns(t *testing.T, nodes *harness.Cluster, age time.Duration) {
	database, err := storage.ParsePostgres(nodes.DatabaseURL)
	harness.Must(t, err)
	vaultKey, err := base64.StdEncoding.DecodeString(nodes.VaultKey)
	harness.Must(t, err)
	db, err := storage.OpenPostgres(t.Context(), database, vaultKey)
	harness.Must(t, err)
	defer db.Close()
	flows, err := db.Flows(t.Context(), "")
	harness.Must(t, err)
	for _, flow := range flows {
		_, err := db.TakeFlow(t.Context(), flow.State)
		flow.StartedAt = flow.StartedAt.Add(-age)
		harness.Must(t, errors.Join(err, db.SaveFlow(t.Context(), flow)))
	}
}

func countSignIns(t *testing.T, nodes *harness.Cluster) (count int) {
	harness.Must(t, postgres.Connect(t, nodes.DatabaseURL).QueryRow(t.Context(), `SELECT count(*) FROM oauth_flows`).Scan(&count))
	return count
}

func TestARemovedMembersCardsAndSignInsEndOnEveryNode(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	nodes := harness.StartCluster(t, 2, people.Flags...)
	a, b := nodes.Nodes[0], nodes.Nodes[1]
	a.Install(probe("p", signIn("account", nil)))
	provider := a.NewProvider(authHost)
	member, other := people.SignIn(nodes.Host, ada).On(a), people.SignIn(nodes.Host, grace).On(b)
	card := harness.JSON{Result: member.OK("POST", "/v1/plugins/p/setup", nil).Get("interaction")}
	other.Get("/v1/interactions").Expect(t, "interactions", "[]")
	other.Cancel(card).Fails(t, 404, "NOT_FOUND")
	openURL := member.On(b).Run(card, "oauth_connect").Text("openUrl")
	other.Do("POST", "/v1/oauth/callback", M{"url": provider.Consent(openURL, ada)}).Fails(t, 403, "SOMEONE_ELSES")

	harness.Contains(t, a.Get("/metrics").Body, "\nplughost_cards_open 1\n")
	b.OK("DELETE", "/v1/members/"+member.UserID(), nil)
	harness.Contains(t, a.Get("/metrics").Body, "\nplughost_cards_open 0\n")
	expectEqual(t, "the sign-ins left", countSignIns(t, nodes), 0)
}

// onNode sends an address of the load balancer's to one node.
func onNode(node *harness.Host, address string) string {
	return node.URL + "/" + strings.SplitN(address, "/", 4)[3]
}
