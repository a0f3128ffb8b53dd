package e2e

import (
	"net"
	"net/http"
	"sync"
	"testing"

	"plughost/e2e/harness"
)

// together has each node do the same at once.
func together(nodes []*harness.Host, act func(node *harness.Host) harness.Reply) []harness.Reply {
	replies := make([]harness.Reply, len(nodes))
	var acting sync.WaitGroup
	for i, node := range nodes {
		acting.Go(func() { replies[i] = act(node) })
	}
	acting.Wait()
	return replies
}

// holdNextReply lets the provider spend what it is sent next, and keeps its reply back until release is called.
func holdNextReply(t *testing.T, provider *harness.Provider) (spent <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	provider.Edit(func(string, M) {
		provider.Answer(nil)
		close(arrived)
		<-released
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return arrived, release
}

func TestNodesShareASignInAndSpendEachRefreshTokenOnce(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 2)
	c, cable := nodes.AddNodeOnCable()
	a, b := nodes.Nodes[0], nodes.Nodes[1]
	p := nodes.IDAtHome(c, c.Client, "p")
	a.Install(probe(p, signIn("account", nil)))
	h := oauthHost{b, t, a.NewProvider(authHost, apiHost), b.Watch()}
	recording := nodes.RecordNotifications()
	const profile = `{"email":"` + ada + `"}`

	t.Log("a refusal at one node shows on another's card")
	first, second := a.Begin(p, "fetch", getAPI), b.Begin(p, "fetch", getAPI)
	card := h.console.CardFor(first)
	openURL := b.Run(card, "oauth_connect").Text("openUrl")
	c.Run(h.console.CardFor(second), "oauth_connect").Expect(t, "openUrl", openURL)
	harness.Browse(onNode(c, h.provider.Consent(openURL, ada)) + "&error=access_denied")
	card = h.console.Updated(card, "steps.0.errorCode", "AUTH_CANCELLED")
	h.console.Next("plugin.changed", "reason", "sign_in_failed")
	a.Get("/v1/plugins/"+p+"/oauth").Says(t, "oauth.0.lastError", "declined")

	redirect := h.provider.Consent(b.Run(card, "oauth_connect").Text("openUrl"), ada)
	c.Get("/v1/plugins/"+p+"/oauth").Expect(t, "oauth.0.lastError", "")
	spent, release := holdNextReply(t, h.provider)
	go harness.Browse(onNode(c, redirect))
	harness.Await(t, spent)
	h.console.Updated(card, "steps.0.phase", "verifying")
	expectEqual(t, "the status of a replayed redirect", harness.Browse(onNode(a, redirect)).Status, 400)
	release()
	first.Wait().Expect(t, "result.body", profile)
	second.Wait().Expect(t, "result.body", profile)
	expectRequests(t, a, apiHost, 2)

	t.Log("all nodes find at once that the token has run out")
	const rounds = 3
	h.provider.Edit(runOutAtOnce)
	for round := range rounds {
		h.provider.SignIn(a.OK("POST", "/v1/plugins/"+p+"/oauth/account/connect", nil).Text("openUrl"), ada)
		h.expectTokenRequests("refresh_token", round)
		for _, reply := range together(nodes.Nodes, func(node *harness.Host) harness.Reply { return node.Call(p, "fetch", getAPI) }) {
			reply.Expect(t, "result.body", profile)
		}
	}
	h.expectTokenRequests("refresh_token", rounds)

	t.Log("a node loses the database, and its lock, with the next refresh token on its way to it")
	h.provider.ExpireAccess()
	spent, release = holdNextReply(t, h.provider)
	cutOff := c.Begin(p, "fetch", getAPI)
	harness.Await(t, spent)
	cable.Cut()
	release()
	cutOff.Wait()
	harness.AwaitTogether(t, nodes.Nodes[:2])
	a.Call(p, "fetch", getAPI).Expect(t, "result.status", "401")
	waiting := a.Begin(p, "fetch", getAPI)
	h.console.CardFor(waiting).Expect(t, "steps.0.state", "expired")
	cable.Mend()
	waiting.Wait().Expect(t, "result.body", profile)
	h.expectTokenRequests("refresh_token", rounds+1)
	nodes.AwaitReady()
	h.provider.ExpireAccess()
	b.Call(p, "fetch", getAPI).Expect(t, "result.body", profile)

	t.Log("a node dies with a code in its hands; a port that is taken leaves pasting")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	defer taken.Close()
	a.Install(probe("q", signIn("account", M{"redirectPort": taken.Addr().(*net.TCPAddr).Port})))
	call := a.Begin("q", "echo", nil)
	card = h.console.CardFor(call)
	paste := func(node *harness.Host, openURL string) harness.Reply {
		return node.Do("POST", "/v1/oauth/callback", M{"url": h.provider.Consent(openURL, ada)})
	}
	spent, _ = holdNextReply(t, h.provider)
	go paste(c, b.Run(card, "oauth_connect").Text("openUrl"))
	harness.Await(t, spent)
	h.console.Updated(card, "steps.0.phase", "verifying")
	c.Kill()
	card = h.console.Updated(card, "steps.0.errorCode", "AUTH_SERVICE_UNAVAILABLE")
	paste(b, b.Run(card, "oauth_connect").Text("openUrl")).Expect(t, "ok", "true")
	call.Wait().Expect(t, "ok", "true")
	expectNotInDatabase(t, nodes, recording, h.provider.Issued()...)
}

func TestNodesRegisterOneClient(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 3)
	g := guard(t, nodes.Nodes[0], nil)
	connect := func(node *harness.Host) harness.Reply { return node.Do("POST", signInPath+"/connect", nil) }
	replies := together(nodes.Nodes, connect)
	for _, reply := range replies {
		reply.Expect(t, "ok", "true", "openUrl", replies[0].Text("openUrl"))
	}
	g.expectAsked(issuerHost, "/register", "", 1)

	t.Log("and get one token for a client that signs in no user")
	g.change(func() {
		delete(g.metadata, "authorization_endpoint")
		g.metadata["grant_types_supported"] = []string{"client_credentials"}
		g.admits = func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer the-clients-token" }
	})
	g.Net.Handle(issuerHost, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			harness.WriteJSON(w, http.StatusOK, M{"access_token": "the-clients-token"})
		} else {
			g.serveProvider(w, r)
		}
	})
	g.OK("PUT", signInPath+"/client", M{"clientId": "robot", "clientSecret": "the-clients-secret"})
	for _, reply := range together(nodes.Nodes, func(node *harness.Host) harness.Reply { return node.Call("guarded", "work", M{"needs": "read"}) }) {
		g.expectDone(reply)
	}
	g.expectAsked(issuerHost, "/token", "", 1)
}
