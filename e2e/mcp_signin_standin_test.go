package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"plughost/e2e/harness"
)

const (
	guardedHost = "mcp.guarded.example"
	guardedURL  = "https://" + guardedHost + "/mcp"
	issuerHost  = "login.guarded.example"
	guardedPath = "/v1/plugins/guarded"
	signInPath  = guardedPath + "/oauth/sign-in"
)

// guarded is a remote MCP server and its provider. It lists its tools to anyone, and a call needs
// the scope that its argument "needs" names, if any.
type guarded struct {
	*harness.Host
	t        *testing.T
	provider *harness.Provider
	console  *harness.Events

	mu sync.Mutex
	// resource and metadata are the two documents; nil is none.
	resource, metadata M
	// clients is what the provider has registered and not forgotten.
	clients       []string
	registrations int
	// admits, if set, stands in for the check of a call's token.
	admits func(*http.Request) bool
	ran    []string
}

// startGuarded installs the server as "guarded", with the fields of entry.
func startGuarded(t *testing.T, entry M, flags ...string) *guarded {
	t.Helper()
	return guard(t, start(t, flags...), entry)
}

func guard(t *testing.T, h *harness.Host, entry M) *guarded {
	t.Helper()
	g := &guarded{Host: h, t: t, provider: h.NewProvider(issuerHost), console: h.Watch()}
	h.Net.Handle(guardedHost, g.serveMCP)
	g.moveProvider("https://" + issuerHost)
	g.install(entry)
	return g
}

func (g *guarded) install(entry M, inputs ...M) {
	g.t.Helper()
	server := M{"type": "http", "url": guardedURL}
	for name, value := range entry {
		server[name] = value
	}
	if out := g.CLI("install", harness.ServerFolder(g.t, "guarded", server, inputs...), "--yes", "--approval", "allow"); out.Code != 0 {
		g.t.Fatal(out.Stderr)
	}
}

func (g *guarded) change(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit()
}

func (g *guarded) moveProvider(issuer string) {
	g.Net.Handle(strings.TrimPrefix(issuer, "https://"), g.serveProvider)
	g.change(func() {
		g.resource = M{"resource": guardedURL, "authorization_servers": []string{issuer}, "scopes_supported": []string{"read"}}
		g.metadata = M{
			"issuer": issuer, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token",
			"registration_endpoint": issuer + "/register", "code_challenge_methods_supported": []string{"S256"},
			"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post", "none"},
		}
	})
}

func writeDocument(w http.ResponseWriter, document M) {
	if document == nil {
		w.WriteHeader(http.StatusNotFound)
	} else {
		harness.WriteJSON(w, http.StatusOK, document)
	}
}

func (g *guarded) serveProvider(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch client := r.PostFormValue("client_id"); {
	case r.URL.Path == "/.well-known/oauth-authorization-server":
		writeDocument(w, g.metadata)
	case r.URL.Path == "/register":
		g.registrations++
		g.clients = append(g.clients, fmt.Sprint("registered-", g.registrations))
		harness.WriteJSON(w, http.StatusCreated, M{"client_id": g.clients[len(g.clients)-1]})
	case r.URL.Path != "/token":
		w.WriteHeader(http.StatusNotFound)
	case strings.HasPrefix(client, "registered-") && !slices.Contains(g.clients, client):
		harness.WriteJSON(w, http.StatusUnauthorized, M{"error": "invalid_client"})
	case r.PostFormValue("resource") != g.resource["resource"]:
		harness.WriteJSON(w, http.StatusBadRequest, M{"error": "invalid_target"})
	default:
		g.provider.ServeToken(w, r)
	}
}

func (g *guarded) serveMCP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := harness.Parse(string(body))
	reply := M{"jsonrpc": "2.0", "id": request.Get("id").Value()}
	switch method := request.Text("method"); {
	case r.URL.Path == "/.well-known/oauth-protected-resource/mcp":
		g.change(func() { writeDocument(w, g.resource) })
		return
	case r.URL.Path != "/mcp":
		w.WriteHeader(http.StatusNotFound)
		return
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	case reply["id"] == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	case method == "initialize":
		reply["result"] = M{"protocolVersion": "2025-11-25", "capabilities": M{"tools": M{}}, "serverInfo": M{"name": "guarded", "version": "1"}}
	case method == "tools/list":
		reply["result"] = M{"tools": []M{{"name": "work", "inputSchema": M{"type": "object"}}}}
	case method != "tools/call":
		reply["error"] = M{"code": -32601, "message": "no such method"}
	case g.refuses(w, r, request.Text("params.arguments.needs")):
		return
	default:
		g.change(func() { g.ran = append(g.ran, request.Text("params.arguments.needs")) })
		reply["result"] = M{"content": []M{{"type": "text", "text": "done"}}}
	}
	harness.WriteJSON(w, http.StatusOK, reply)
}

func (g *guarded) refuses(w http.ResponseWriter, r *http.Request, scope string) bool {
	var admits func(*http.Request) bool
	g.change(func() { admits = g.admits })
	switch grant := g.provider.Accepts(r); {
	case scope == "" || (admits != nil && admits(r)):
		return false
	case grant == nil || admits != nil:
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		w.WriteHeader(http.StatusUnauthorized)
	case scope == "everything" || !slices.Contains(strings.Fields(grant.Get("scope")), scope):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+scope+`"`)
		w.WriteHeader(http.StatusForbidden)
	default:
		return false
	}
	return true
}

func (g *guarded) begin(scope string) *harness.Pending {
	g.t.Helper()
	return g.Begin("guarded", "work", M{"needs": scope})
}

// callAlone calls with nobody to ask.
func (g *guarded) callAlone(scope string) harness.Reply {
	g.t.Helper()
	return g.Do("POST", "/v1/calls", M{"ghost_id": "guarded", "tool": "work", "args": M{"needs": scope}, "session_id": g.NewSession(M{"surface": "headless"})})
}

func (g *guarded) expectDone(reply harness.Reply) {
	g.t.Helper()
	reply.Expect(g.t, "result.content.0.text", "done")
}

// click presses Connect on a call's card, and returns the provider's page.
func (g *guarded) click(call *harness.Pending) string {
	g.t.Helper()
	return g.Run(g.console.CardFor(call), "oauth_connect").Expect(g.t, "ok", "true").Text("openUrl")
}

func (g *guarded) consent(openURL string) {
	g.t.Helper()
	page := g.provider.SignIn(openURL, ada)
	expectEqual(g.t, "the status of "+page.Body, page.Status, 200)
}

// signInFor takes a call through its card, and returns the provider's page.
func (g *guarded) signInFor(scope string) string {
	g.t.Helper()
	call := g.begin(scope)
	openURL := g.click(call)
	g.consent(openURL)
	g.expectDone(call.Wait())
	return openURL
}

func (g *guarded) expectAsked(host, path, inBody string, want int) {
	g.t.Helper()
	got := 0
	for _, request := range g.Net.Requests(host) {
		if request.URL.Path == path && strings.Contains(request.Body, inBody) {
			got++
		}
	}
	expectEqual(g.t, "the number of requests for "+path+" "+inBody, got, want)
}

func (g *guarded) expectParams(openURL string, namesAndValues ...string) {
	g.t.Helper()
	for pair := range slices.Chunk(namesAndValues, 2) {
		expectEqual(g.t, pair[0], harness.Query(g.t, openURL).Get(pair[0]), pair[1])
	}
}
