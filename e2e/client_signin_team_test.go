package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestMembersClientsSignInOnAnyNode(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 3, people.Flags...)
	c.Install(probe("p"))
	ada, bo := people.SignIn(c.Host, "ada@example.com"), people.SignIn(c.Host, "bo@example.com")
	client := c.RegisterClient("Mine", loopbackRedirect)
	on := func(i int) harness.OAuthClient { return client.At(c.Nodes[i%len(c.Nodes)]) }
	expectEverywhere := func(held harness.Reply, status int) {
		t.Helper()
		for i := range c.Nodes {
			expectEqual(t, "the status of a ping", on(i).Ping(held, "/mcp").Status, status)
		}
	}

	first := on(0).SignIn(ada.On(c.Nodes[1]))
	expectEverywhere(first, 200)
	inSession := c.As(first.Text("access_token")).RawMCP()
	inSession.Header.Set("Mcp-Session-Id", c.As(inSession.Token).ConnectMCP(oldRevision).ID())
	inSession.Header.Set("Origin", "http://localhost:6274")
	for _, node := range c.Nodes {
		// Two of them forward it, and a browser needs the header exactly once.
		answer := inSession.On(node).OK("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		expectEqual(t, "who may read the answer", strings.Join(answer.Header.Values("Access-Control-Allow-Origin"), ","), "*")
	}
	bo.Get("/v1/tokens").Expect(t, agentTokens, "[]")
	raced := atOnce(6, func(i int) harness.Reply { return on(i).Refresh(first) })
	for _, reply := range raced {
		reply.Expect(t, "token_type", "Bearer", "refresh_token", raced[0].Text("refresh_token"))
	}
	third := on(2).Refresh(raced[0])
	expectEverywhere(third, 200)
	for _, node := range c.Nodes {
		refusal := inSession.On(node).Do("POST", "/mcp", nil).Fails(t, 401, "UNAUTHORIZED")
		harness.Contains(t, refusal.Header.Get("WWW-Authenticate"), c.URL+"/.well-known/oauth-protected-resource/mcp")
	}
	on(1).Refresh(first).Expect(t, "error", "invalid_grant")
	expectEverywhere(third, 401)

	code, issued := ada.Consent(client.Request(), nil).Get("code"), 0
	for _, reply := range atOnce(6, func(i int) harness.Reply { return on(i).Redeem(code) }) {
		if reply.Status == 200 {
			issued++
		} else {
			reply.Expect(t, "error", "invalid_grant")
		}
	}
	expectEqual(t, "the tokens that one code gave", issued, 1)

	held, unspent := client.SignIn(ada), ada.Consent(client.Request(), nil).Get("code")
	c.OK("DELETE", "/v1/members/"+ada.UserID(), nil)
	expectEverywhere(held, 401)
	client.Refresh(held).Says(t, "error_description", "unknown")
	client.Redeem(unspent).Says(t, "error_description", "unknown")

	t.Run("the TypeScript client, in a browser", func(t *testing.T) {
		needWorkerNode(t)
		if _, err := os.Stat("../node_modules"); err != nil && os.Getenv("CI") == "" {
			t.Skip("needs `npm ci`")
		}
		document := "https://" + documentHost + "/client.json"
		c.Net.Handle(documentHost, func(w http.ResponseWriter, _ *http.Request) { harness.WriteJSON(w, 200, clientDocument(document)) })
		script := exec.CommandContext(t.Context(), "node", "browser/team-client.js", c.URL, "bo@example.com", "p", document)
		script.Env = append(os.Environ(), c.Command().Env...)
		output, err := script.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		if strings.Contains(string(output), "TESTS SKIPPED") {
			t.Skip("needs Chromium")
		}
	})
}
