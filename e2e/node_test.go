package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
	"plughost/e2e/standin/mcpserver"
)

func awaitRefusal(t *testing.T, node *harness.Host) {
	t.Helper()
	harness.Poll(t, "the node to refuse", func() bool { return node.Do("GET", "/v1/plugins", nil).Status == http.StatusServiceUnavailable })
}

func expectRevoked(t *testing.T, socket *harness.Events) {
	t.Helper()
	expectEqual(t, "how the socket was closed", websocket.CloseStatus(harness.Await(t, socket.Ended)), websocket.StatusPolicyViolation)
}

func TestWhatOneNodeAcknowledgesHoldsOnAll(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 3)
	a, b, third := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	expectOutput(t, a.CLI("install", probe("p").Folder(t), "--yes", "--approval", "ask"))

	// The balancer gives each of these to another node than the last.
	for range 5 {
		issued := c.OK("POST", "/v1/tokens", M{"role": "agent"})
		agent := c.As(issued.Text("token"))
		id := agent.NewSession(M{})
		c.OK("PATCH", "/v1/sessions/"+id, M{"mode": "plan"})
		agent.Do("POST", "/v1/calls", M{"ghost_id": "p", "tool": "echo", "session_id": id}).Fails(t, 403, "PLUGIN_DISABLED_IN_PLAN")
		agent.Do("PATCH", "/v1/sessions/"+id, M{"mode": "agent"}).Fails(t, 403, "PERMISSION_DENIED")
		agent.OK("DELETE", "/v1/sessions/"+id, nil)
		agent.Do("PATCH", "/v1/sessions/"+id, M{}).Fails(t, 404, "NOT_FOUND")
		c.OK("DELETE", "/v1/tokens/"+issued.Text("id"), nil)
		agent.Do("GET", "/v1/agent/plugins", nil).Fails(t, 401, "UNAUTHORIZED")
	}

	// An approval holds on every node for as long as it was given, and no longer.
	console, issued := third.Watch(), c.OK("POST", "/v1/tokens", M{"role": "agent"})
	agent := a.As(issued.Text("token"))
	echo := M{"ghost_id": "p", "tool": "echo", "session_id": agent.NewSession(M{"surface": "interactive"})}
	waiting := agent.BeginCall(echo)
	third.Choose(console.CardFor(waiting), "session").Expect(t, "ok", "true")
	waiting.Wait().Expect(t, "ok", "true")
	a.OK("PUT", "/v1/plugins/p/kv", M{}) // A call does not wait for the other nodes, and this does.
	agent.On(b).BeginCall(echo).Wait().Expect(t, "ok", "true")
	agent.OK("PATCH", "/v1/sessions/"+waiting.SessionID, M{"workdir": t.TempDir()})
	waiting = agent.On(b).BeginCall(echo)
	b.Choose(console.CardFor(waiting), "always").Expect(t, "ok", "true")
	waiting.Wait().Expect(t, "ok", "true")
	third.OK("DELETE", "/v1/grants/"+a.Get("/v1/grants").Text("grants.0.id"), nil)
	waiting = agent.On(b).BeginCall(echo)
	console.CardFor(waiting)

	// A revocation ends what waits on other nodes.
	a.OK("DELETE", "/v1/tokens/"+issued.Text("id"), nil)
	waiting.Wait().Says(t, "message", notExecuted)
	viewer := c.OK("POST", "/v1/tokens", M{"role": "viewer"})
	socket := b.As(viewer.Text("token")).Watch()
	third.OK("DELETE", "/v1/tokens/"+viewer.Text("id"), nil)
	expectRevoked(t, socket)

	embedder := b.As(c.Token)
	embedder.Header.Set("Origin", "https://app.example.com")
	origin := a.OK("POST", "/v1/embedding/origins", M{"origin": "https://app.example.com"})
	embedder.Get("/v1/interactions")
	third.OK("DELETE", "/v1/embedding/origins/"+origin.Text("id"), nil)
	embedder.Do("GET", "/v1/interactions", nil).Fails(t, 403, "PERMISSION_DENIED")

	// A sign-in code is spent once, by whichever node comes first.
	_, code, _ := strings.Cut(a.OK("POST", "/v1/sign-in-links", M{}).Text("url"), "#signin=")
	expectEqual(t, "whether the code is stored as it is", strings.Contains(c.Dump(), code), false)
	statuses := make(chan int)
	for _, node := range c.Nodes {
		go func() { statuses <- node.As("").Do("POST", "/v1/sign-in", M{"code": code}).Status }()
	}
	expectEqual(t, "the sum of the statuses", <-statuses+<-statuses+<-statuses, http.StatusCreated+2*http.StatusUnauthorized)

	// Each node has its own command-line token. One that is revoked is replaced, and a dead node's goes at the next start.
	const ofNodes = "tokens.#(commandLine==true)#"
	ids := c.Get("/v1/tokens").Get(ofNodes + ".id").Array()
	expectEqual(t, "the number of command lines' tokens", len(ids), 3)
	c.OK("DELETE", "/v1/tokens/"+ids[1].String(), nil)
	b.Do("GET", "/v1/tokens", nil).Fails(t, 401, "UNAUTHORIZED")
	harness.Poll(t, "the command line to work again", func() bool { return b.CLI("list").Code == 0 })
	third.Kill()
	harness.Poll(t, "the kill to be noticed", func() bool { return strings.Contains(a.Get("/metrics").Body, "\nplughost_nodes 2\n") })
	c.AddNode()
	harness.Poll(t, "the dead node's token to go", func() bool { return third.On(a).Do("GET", "/v1/tokens", nil).Status == http.StatusUnauthorized })
	a.Get("/v1/tokens").Expect(t, ofNodes+"|#", "3")
}

func TestANodeThatIsCutOffDoesNothingAndMissesNothing(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 1)
	near := c.Nodes[0]
	far, cable := c.AddNodeOnCable()
	at := func(stem string) string { return c.IDAtHome(far, far.Client, stem) }
	p, paged, worker, s := at("p"), at("paged"), at("worker"), at("s")
	near.Install(probe(p, key("token")))
	near.SaveSecret(p, "token", secret)
	near.Install(echoingGhost(paged).WithFile("main.js", echoingGhost(paged).Files["main.js"]+`talk.onmessage = ({ data }) => console.log(data);`))
	near.Install(harness.PIProbe(worker, "fs.read").With(M{"fs": M{"read": M{"scope": []string{"*"}}}}))
	server := harness.ServeFixture(t, oldRevision)
	near.InstallServer(s, M{"type": "http", "url": server.URL})
	issued := near.OK("POST", "/v1/tokens", M{"role": "owner"})
	doomed, planned := far.As(issued.Text("token")), far.NewSession(M{})
	socket, kept := doomed.Watch(), far.Watch()

	page, subscriber := openFramed(t, far, doomed, paged).socket(), doomed.Wire("/mcp/plugins/"+s, oldRevision, M{})
	page.post(`{"channel": "talk", "data": "in time"}`)
	awaitLogged(t, far.Client, paged, "in time")
	far.Call(paged, "run", M{"code": `return globalThis.memory = "stale"`}).Expect(t, "result", "stale")
	subscriber.Ask("resources/subscribe", M{"uri": mcpserver.Note})
	notices := subscriber.Listen(nil)
	notify := func() {
		harness.Must(t, server.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: mcpserver.Note}))
	}
	notify()
	notices.Until("notifications/resources/updated")

	root, agent := t.TempDir(), far.NewAgent(nil)
	near.OK("POST", "/v1/roots", M{"path": root})
	inRoot := agent.BeginCall(M{"ghost_id": worker, "tool": "run", "args": M{"code": underWay}, "session_id": agent.NewSession(M{"workdir": root})})
	awaitLogged(t, far.Client, worker, "under way")
	harness.Poll(t, "a plugin's series", func() bool {
		far.Call(p, "echo", nil)
		return strings.Contains(far.Get("/metrics").Body, `plugin="`+p+`"`)
	})

	// This call was dispatched in time, and makes its second request during the outage.
	arrived, proceed := blockAPI(far)
	running := far.Begin(p, "run", M{"code": `const get = () => cindy.fetch({callId, url: "https://` + apiHost + `/things"}); await get(); return get();`})
	harness.Await(t, arrived)
	cable.Cut()
	awaitRefusal(t, far)
	page.post(`{"channel": "talk", "data": "too late"}`)
	notify()
	close(proceed)
	running.Wait().Says(t, "result.message", "out of touch")
	expectRequests(t, far, apiHost, 1)
	far.Call(p, "echo", M{"mark": "cut off"}).Fails(t, 503, "NOT_AVAILABLE")
	far.Do("GET", "/readyz", nil).Fails(t, 503, "NOT_AVAILABLE")
	far.Get("/healthz")
	scraped := far.Get("/metrics").Body
	harness.Contains(t, scraped, "\nplughost_database_outages_total 1\n", "\nplughost_node_lag_seconds ")
	expectEqual(t, "whether a scrape names a plugin", strings.Contains(scraped, `plugin="`), false)
	far.As("").Do("GET", "/metrics", nil).Fails(t, 401, "UNAUTHORIZED")

	near.OK("DELETE", "/v1/grants/"+near.Get("/v1/grants").Text(`grants.#(kind=="root").id`), nil)
	near.OK("DELETE", "/v1/tokens/"+issued.Text("id"), nil)
	near.OK("PATCH", "/v1/sessions/"+planned, M{"mode": "plan"})
	near.OK("DELETE", "/v1/plugins/"+p+"/secrets/token", nil)
	newcomer := near.NewAgent(nil).On(far)
	cable.Mend()
	harness.Poll(t, "the node to answer", func() bool { return doomed.Do("GET", "/v1/plugins", nil).Status != http.StatusServiceUnavailable })
	doomed.Do("GET", "/v1/plugins", nil).Fails(t, 401, "UNAUTHORIZED")
	expectRevoked(t, socket)
	page.awaitEnd()
	expectEqual(t, "what the revoked client's stream had left", notices.Next().Raw, "")
	// Another node was its home meanwhile, so it starts afresh. After this it has had whatever was sent before.
	far.Call(paged, "run", M{"code": `return globalThis.memory ?? "none"`}).Expect(t, "result", "none")
	far.Get("/v1/plugins/"+paged+"/logs").Expect(t, "lines.#.text", `["in time"]`)
	inRoot.Wait().Says(t, "message", "withdrew")
	expectEqual(t, "the changes that the revoked socket heard of", countEvents(socket, "plugin.changed", "setup"), 0)
	kept.Next("plugin.changed", "reason", "setup")
	far.Do("POST", "/v1/calls", M{"ghost_id": p, "tool": "echo", "session_id": planned}).Fails(t, 403, "PLUGIN_DISABLED_IN_PLAN")
	newcomer.Do("POST", "/v1/calls", M{"ghost_id": p, "tool": "echo", "session_id": newcomer.NewSession(M{"surface": "headless"})}).
		Fails(t, 409, "SETUP_REQUIRED")

	// A node that is not told of its loss stops by the time that another has acknowledged a revocation.
	issued = near.OK("POST", "/v1/tokens", M{"role": "agent"})
	cable.Stall()
	near.OK("DELETE", "/v1/tokens/"+issued.Text("id"), nil)
	held := far.As(issued.Text("token")).BeginCall(M{"ghost_id": p, "tool": "echo"})
	near.OK("PUT", "/v1/plugins/"+p+"/kv", M{})
	cable.Mend()
	held.Wait().Fails(t, 401, "UNAUTHORIZED")
	c.AssertNoLeak(secret, postgres.Password, c.VaultKey)
}

func TestNoNodeDeniesWhatAnEventHasSaid(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 1)
	near := c.Nodes[0]
	far, cable := c.AddNodeOnCable()
	id := near.OK("POST", "/v1/tokens", M{"role": "agent"}).Text("id")
	console := near.Watch()

	cable.Stall()
	revoked, listed := make(chan harness.Reply, 1), make(chan harness.Reply, 1)
	go func() { revoked <- near.Do("DELETE", "/v1/tokens/"+id, nil) }()
	console.Next("tokens.changed")
	go func() { listed <- far.Do("GET", "/v1/tokens", nil) }()
	harness.Await(t, revoked).Expect(t, "ok", "true")
	cable.Mend()
	harness.Await(t, listed).Expect(t, `tokens.#(id=="`+id+`")#`, "[]")
}

func TestAWaitingCallOutlastsARestartOfTheDatabase(t *testing.T) {
	t.Parallel()
	c := harness.StartClusterOn(t, postgres.Start(t), 2)
	a, b := c.Nodes[0], c.Nodes[1]
	c.Install(probe("p", key("token")))
	console := a.Watch()
	waiting := a.Begin("p", "echo", M{"mark": "once"})
	console.CardFor(waiting)

	for _, end := range []func(){c.Postgres.Stop, c.Postgres.Kill} {
		end()
		awaitRefusal(t, a)
		awaitRefusal(t, b)
		c.Postgres.Serve(t)
		c.AwaitReady()
	}
	b.SaveSecret("p", "token", secret)
	waiting.Wait().Expect(t, "ok", "true")
	console.Next("interaction.dismissed")
	expectRan(t, a, `["once"]`)
	c.AssertNoLeak(secret, postgres.Password)
}
