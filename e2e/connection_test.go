package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"plughost/e2e/harness"
)

// connecting returns a plugin that takes up to two connections under the key "server".
func connecting(id string, secrets ...M) harness.Ghost {
	g := probe(id, secrets...)
	g.Manifest["network"].(M)["connections"] = []M{
		{"key": "server", "label": "Server", "maxConnections": 2, "inject": M{"header": "Private-Token", "format": "{value}"}},
	}
	return g
}

func TestEachConnectionJoinsTheAllowlistAndGetsOnlyItsOwnToken(t *testing.T) {
	const plain, ported = "git.example.com", "git.example.com:8443"
	h := start(t)
	h.Install(connecting("p"))
	save := func(host, token string) harness.Reply {
		return h.Do("POST", "/v1/plugins/p/connections/server", M{"host": host, "token": token})
	}
	for _, bad := range []string{"", "*.example.com", "http://git.example.com", "git.example.com/group", "me@git.example.com", "git.example.com:0", "a b.com"} {
		save(bad, secret).Fails(t, 400, "INVALID_REQUEST")
	}
	first := save(" https://Git.Example.com:443/\n", "token-for-plain").Expect(t, "connection.host", plain, "connection.isDefault", "true")
	save(ported, "an-old-token").Expect(t, "connection.host", ported)
	second := save(ported, "token-for-ported").Text("connection.id")
	save("third.example.com", secret).Fails(t, 409, "CONFLICT")

	for host, token := range map[string]string{plain: "token-for-plain", ported: "token-for-ported", otherHost: ""} {
		h.Call("p", "fetch", M{"url": "https://" + host + "/", "headers": M{"Private-Token": "mine"}}).Expect(t, "result.status", "200")
		expectEqual(t, "the token at "+host, expectRequests(t, h, host, 1)[0].Header.Get("Private-Token"), token)
	}
	h.Call("p", "fetch", M{"url": "https://git.example.com:9443/"}).Expect(t, "result.errorCode", "PERMISSION_DENIED")

	h.Net.Handle(plain, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	h.Call("p", "fetch", M{"url": "https://" + plain}).Expect(t, "result.status", "401")
	h.Get("/v1/plugins/p").Expect(t, firstItem, "expired")
	h.OK("DELETE", "/v1/plugins/p/connections/server/"+first.Text("connection.id"), nil)
	h.Get("/v1/plugins/p/connections").Expect(t, "connections.0.connections.#", "1", "connections.0.connections.#(isDefault==true).id", second)
	h.Call("p", "fetch", M{"url": "https://" + plain}).Expect(t, "result.errorCode", "PERMISSION_DENIED")
	h.AssertNoLeak("token-for-plain", "token-for-ported")
}

func TestAConnectionMayBePrivateForItsPluginAlone(t *testing.T) {
	h := start(t)
	var requests atomic.Int32
	intranet := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer intranet.Close()
	trusted := filepath.Join(t.TempDir(), "intranet.pem")
	harness.Must(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: intranet.Certificate().Raw}), 0o600))
	h.Env = []string{"SSL_CERT_FILE=" + trusted}
	h.Restart()

	h.Install(connecting("p"))
	h.Install(connecting("neighbour").Requiring())
	h.OK("POST", "/v1/plugins/p/connections/server", M{"host": intranet.URL, "token": secret})
	h.Call("p", "fetch", M{"url": intranet.URL}).Expect(t, "result.status", "200")
	h.Call("neighbour", "fetch", M{"url": intranet.URL}).Expect(t, "result.errorCode", "PERMISSION_DENIED")
	expectEqual(t, "the number of requests", requests.Load(), 1)
}

func TestAPluginCannotConnectANewHostWithoutTheUser(t *testing.T) {
	h := start(t)
	h.Install(connecting("p").Requiring())
	post := func(body string) M { return M{"method": "POST", "path": "/connections/server", "body": body} }
	good := post(`{"host":"git.example.com","token":"` + secret + `"}`)
	expectReply := func(reply harness.Reply, status string, pathsAndTexts ...string) {
		t.Helper()
		harness.Parse(reply.Expect(t, "result.status", status).Text("result.body")).Expect(t, pathsAndTexts...)
	}
	expectReply(h.Call("p", "origin", good), "200", "error", "CONFIRM_DENIED")
	expectReply(h.Call("p", "origin", post(`{"host":"*.com","token":"x"}`)), "400", "error", "INVALID_HOST")
	expectReply(h.Call("p", "origin", post(`{"host":"a.com","token":" "}`)), "400", "error", "INVALID_TOKEN")
	expectReply(h.Call("p", "origin", post(`{"host":"a.com","token":"x","label":"a\nb"}`)), "400", "error", "INVALID_LABEL")
	expectReply(h.Call("p", "origin", post(`{"host":"a.com","token":"`+strings.Repeat("x", 4097)+`"}`)), "413", "error", "TOKEN_TOO_LONG")

	console := h.Watch()
	for _, c := range [][2]string{{"deny", "false"}, {"allow", "true"}} {
		call := h.Begin("p", "origin", good)
		h.Choose(console.Next("interaction.request").Expect(t, "question.topic", "connection", "question.subjects", `["git.example.com"]`), c[0])
		expectReply(call.Wait(), "200", "ok", c[1])
	}
	expectReply(h.Call("p", "origin", good), "200", "connection.host", "git.example.com")
}

func TestASavedValueIsExchangedForATokenThatIsCached(t *testing.T) {
	const value = `app"secret&1234`
	exchanged := key("token")
	exchanged["exchange"] = M{"url": "https://" + authHost + "/trade", "bodyFormat": `{"secret":"{value}"}`, "tokenPath": "data.token"}
	h := start(t)
	h.Install(probe("p", exchanged))
	var issued, valid atomic.Int32
	h.Net.Handle(authHost, func(w http.ResponseWriter, _ *http.Request) {
		valid.Store(issued.Add(1))
		harness.WriteJSON(w, 200, M{"data": M{"token": fmt.Sprint("traded-token-", valid.Load())}})
	})
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer traded-token-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.Header.Get("Authorization"))
	})
	h.SaveSecret("p", "token", value)
	h.Call("p", "run", M{"code": `return (await Promise.all([1, 2, 3].map(() => cindy.fetch({ url: "https://api.example.com/" })))).map((r) => r.status);`}).
		Expect(t, "result", "[200,200,200]")
	expectEqual(t, "the body", expectRequests(t, h, authHost, 1)[0].Body, `{"secret":"app\"secret&1234"}`)

	valid.Store(0)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200", "result.body", "Bearer [redacted]")
	expectRequests(t, h, authHost, 2)

	h.Net.Handle(authHost, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	h.SaveSecret("p", "token", "a-wrong-value")
	h.Call("p", "fetch", getAPI).Says(t, "result.message", "refused Label of token")
	h.Get("/v1/plugins/p").Expect(t, firstItem, "expired")
	h.AssertNoLeak("traded-token-1", "traded-token-2", "a-wrong-value")
}
