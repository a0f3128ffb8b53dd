package e2e

import (
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestRemovingAnAccountRevokesItsGrantOnce(t *testing.T) {
	g := startGuarded(t, nil)
	g.change(func() { g.metadata["revocation_endpoint"] = "https://" + issuerHost + "/revoke" })
	g.signInFor("read")
	issued := g.provider.Issued()

	// The stand-in refuses the revocation, which must not keep the account here.
	account := signInPath + "/accounts/" + g.Get(guardedPath+"/oauth").Text(firstAccount+"id")
	g.OK("DELETE", account, nil)
	g.OK("DELETE", account, nil)
	g.Get(guardedPath+"/oauth").Expect(t, "oauth.0.accounts.#", "0")
	g.expectAsked(issuerHost, "/revoke", "client_id=registered-1&token="+issued[len(issued)-1]+"&token_type_hint=refresh_token", 1)
	g.AssertNoLeak(issued...)
}

func TestARedirectThatRepeatsAParameterIsRefused(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	for _, added := range []string{"&code=other", "&state=other", "&iss=https://" + authHost + "&iss=https://" + otherHost} {
		harness.Contains(t, harness.Browse(h.provider.Consent(h.startSignIn(), ada)+added).Body, "repeats a parameter")
	}
	expectRequests(t, h.Host, authHost, 0)
}

func TestACancellationWithdrawsOnlyTheRequestThatItNames(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	const request = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"ghost_call","arguments":{"ghost_id":"p","tool":"echo","args":{}}}}`
	client := h.NewAgent(nil).Wire("/mcp", "2025-03-26", M{})
	send := func(body string) <-chan string {
		answer := make(chan string, 1)
		go func() { answer <- client.Do("POST", "/mcp", harness.Parse(body).Value()).Body }()
		return answer
	}
	cancel := func(id any) {
		client.OK("POST", "/mcp", M{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": M{"requestId": id}})
	}

	answer := send("[" + request + "]")
	h.console.Next("interaction.request")
	cancel("a")
	harness.Contains(t, harness.Await(t, answer), "CANCELLED")

	answer = send("[" + request + "]")
	h.console.Next("interaction.request")
	cancel("b")
	cancel(nil)
	h.connect(ada)
	if body := harness.Await(t, answer); !strings.Contains(body, `\"ok\":true`) {
		t.Fatalf("a cancellation of another request gave %s", body)
	}
}

func TestAnUnknownRevisionIsRefusedWhateverTheMethod(t *testing.T) {
	client := start(t).NewAgent(nil).Wire("/mcp/tools", oldRevision, M{})
	client.Header.Set("Mcp-Protocol-Version", "1999-01-01")
	for method, body := range map[string]any{"GET": nil, "DELETE": nil, "POST": M{"jsonrpc": "2.0", "id": "x", "result": M{}}} {
		response, err := client.Send(t.Context(), method, client.Path, body)
		harness.Must(t, err)
		harness.Must(t, response.Body.Close())
		expectEqual(t, "the status of "+method, response.StatusCode, http.StatusBadRequest)
	}
	client.Header.Set("Mcp-Protocol-Version", oldRevision)
	client.Ask("ping", M{}).Expect(t, "result", "{}")
}
