package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"plughost/e2e/harness"
)

const (
	loopbackRedirect = "http://127.0.0.1/callback"
	documentHost     = "client.example.com"
	agentTokens      = `tokens.#(role=="agent")#`
)

// atOnce returns the replies of requests that race.
func atOnce(count int, request func(i int) harness.Reply) []harness.Reply {
	replies := make([]harness.Reply, count)
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() { replies[i] = request(i) })
	}
	racing.Wait()
	return replies
}

func clientDocument(id string) M {
	return M{"client_id": id, "client_name": "Published", "redirect_uris": []string{loopbackRedirect}}
}

func TestTheGoClientSignsInGivenOnlyTheURL(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	document, redirect := "https://"+documentHost+"/client.json", "http://127.0.0.1:4321/callback"
	h.Net.Handle(documentHost, func(w http.ResponseWriter, _ *http.Request) { harness.WriteJSON(w, 200, clientDocument(document)) })
	registration := &oauthex.ClientRegistrationMetadata{ClientName: "Registered", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "client_secret_post"}

	for _, c := range []struct {
		endpoint string
		config   auth.AuthorizationCodeHandlerConfig
	}{
		{h.URL + "/mcp/tools/", auth.AuthorizationCodeHandlerConfig{DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: registration}}},
		{strings.Replace(h.URL, "127.0.0.1", "localhost", 1) + "/mcp", auth.AuthorizationCodeHandlerConfig{ClientIDMetadataDocumentConfig: &auth.ClientIDMetadataDocumentConfig{URL: document}}},
	} {
		c.config.RedirectURL = redirect
		c.config.AuthorizationCodeFetcher = func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			answer := h.Consent(strings.TrimPrefix(args.URL, h.URL+"/oauth/authorize?"), nil)
			return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
		}
		handler, err := auth.NewAuthorizationCodeHandler(&c.config)
		harness.Must(t, err)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).
			Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: c.endpoint, OAuthHandler: handler}, nil)
		harness.Must(t, err)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ghost_call", Arguments: M{"ghost_id": "p", "tool": "echo", "args": M{"say": "signed in"}}})
		harness.Must(t, err)
		harness.Parse(result.Content[0].(*mcp.TextContent).Text).Expect(t, "ok", "true").Says(t, "result", "signed in")
		harness.Must(t, session.Close())
	}
	harness.Contains(t, h.CLI("token", "list").Stdout, "Registered (127.0.0.1)", "Published ("+documentHost+")")
}

func TestAnAuthorizationRequestIsCheckedBeforeAnyoneIsSentAnywhere(t *testing.T) {
	h := start(t)
	stranger, wellKnown := h.As(""), "/.well-known/oauth-protected-resource"
	for _, path := range []string{"/mcp", "/mcp/", "/mcp/tools", "/mcp/plugins/any"} {
		expectEqual(t, "the challenge", stranger.Do("POST", path, nil).Fails(t, 401, "UNAUTHORIZED").Header.Get("WWW-Authenticate"),
			`Bearer resource_metadata="`+h.URL+wellKnown+path+`", scope="mcp"`)
		stranger.Get(wellKnown+path).Expect(t, "resource", h.URL+path, "authorization_servers.0", h.URL)
	}
	stranger.Get(wellKnown).Expect(t, "resource", h.URL)
	stranger.Do("GET", wellKnown+"/v1/calls", nil).Fails(t, 404, "NOT_FOUND")
	stranger.Get("/.well-known/oauth-authorization-server").Expect(t, "issuer", h.URL, "code_challenge_methods_supported", `["S256"]`,
		"authorization_response_iss_parameter_supported", "true", "client_id_metadata_document_supported", "true")

	for _, uris := range [][]string{
		nil, {"javascript:alert(1)"}, {"http://example.com/cb"}, {"https://example.com/cb#x"}, {loopbackRedirect, "/relative"},
		{"https://example.com/" + strings.Repeat("a", 900), "https://example.com/" + strings.Repeat("b", 900)},
	} {
		stranger.Do("POST", "/oauth/register", M{"redirect_uris": uris}).Expect(t, "error", "invalid_redirect_uri")
	}
	stranger.Do("POST", "/oauth/register", M{"client_name": strings.Repeat("n", 20_000)}).Expect(t, "error", "invalid_client_metadata")

	client := h.RegisterClient("Mine\n\u202e  too", "com.example.app:/done")
	review := func(request string) harness.Reply { return h.Do("POST", "/v1/consents/review", M{"request": request}) }
	review(client.Request()).Expect(t, "clientName", "Mine too", "receiver", "app", "place", "com.example.app", "clientHost", "", "fault", "").
		Says(t, "refusalUrl", "com.example.app:/done?error=access_denied")
	for _, request := range []string{
		client.Request("client_id", "someone"), client.Request("client_id", client.ID+"A"),
		client.Request("redirect_uri", "https://evil.example.com/"), client.Request() + "&redirect_uri=com.example.app:/done",
		client.Request("state", strings.Repeat("s", 9000)),
	} {
		review(request).Fails(t, 400, "INVALID_REQUEST")
		h.Do("POST", "/v1/consents", M{"request": request}).Fails(t, 400, "INVALID_REQUEST")
	}
	for _, c := range [][3]string{
		{"code_challenge", "", "invalid_request"}, {"code_challenge", "short", "invalid_request"},
		{"code_challenge_method", "plain", "invalid_request"}, {"code_challenge_method", "", "invalid_request"},
		{"response_type", "token", "unauthorized_client"}, {"response_mode", "fragment", "invalid_request"},
		{"prompt", "none", "interaction_required"}, {"request_uri", "https://example.com/r", "request_not_supported"},
		{"resource", "https://example.com/mcp", "invalid_target"}, {"resource", "http://127.0.0.1:1/mcp", "invalid_target"},
		{"resource", h.URL + "/v1", "invalid_target"},
	} {
		request := client.Request(c[0], c[1])
		refusal, err := url.Parse(review(request).Text("refusalUrl"))
		harness.Must(t, err)
		got := refusal.Query()
		expectEqual(t, "the refusal of "+c[0]+"="+c[1], [3]string{got.Get("error"), got.Get("state"), got.Get("iss")}, [3]string{c[2], "a state & more", h.URL})
		h.Do("POST", "/v1/consents", M{"request": request}).Fails(t, 400, "INVALID_REQUEST")
	}
	review(client.Request("resource", h.URL+"/mcp/plugins/a")+"&resource="+h.URL+"/mcp/plugins/b").Says(t, "fault", "one resource")
	review(client.Request()+"&resource=https://example.com/mcp").Says(t, "fault", "not an MCP endpoint")
	h.Get("/v1/tokens").Expect(t, agentTokens, "[]")
}

func TestClientsSignInWhateverTheyLeaveOutOrRepeat(t *testing.T) {
	h := start(t)
	register := func(uris ...string) string {
		asked := M{"redirect_uris": uris, "token_endpoint_auth_method": "client_secret_post", "application_type": "native", "scope": "other"}
		return h.As("").OK("POST", "/oauth/register", asked).Expect(t, "token_endpoint_auth_method", "none", "client_secret", "").Text("client_id")
	}
	several := register("http://localhost/callback", "http://127.0.0.1:33418/", "cursor://anysphere.cursor-mcp/oauth/callback", "https://vscode.dev/redirect")
	client := h.RegisterClient("Mine", loopbackRedirect)
	h.Do("POST", "/v1/consents/review", M{"request": client.Request("client_id", several, "redirect_uri", "")}).Fails(t, 400, "INVALID_REQUEST")

	for _, c := range []struct {
		changes  []string
		appended string
	}{
		{changes: []string{"redirect_uri", ""}},
		{changes: []string{"resource", "", "state", ""}},
		{changes: []string{"resource", strings.ToUpper(h.URL) + "/"}},
		{changes: []string{"resource", h.URL + "/mcp/", "scope", "openid offline_access", "prompt", "consent"}},
		{appended: "&resource=" + h.URL + "/mcp&resource=" + h.URL + "/mcp/tools"},
		{changes: []string{"client_id", several, "redirect_uri", "http://localhost:58135/callback"}},
		{changes: []string{"client_id", several, "redirect_uri", "http://127.0.0.1:60005/"}},
		{changes: []string{"client_id", several, "redirect_uri", "cursor://anysphere.cursor-mcp/oauth/callback"}},
		{changes: []string{"client_id", several, "redirect_uri", "https://vscode.dev/redirect"}},
	} {
		held := client.Redeem(h.Consent(client.Request(c.changes...)+c.appended, nil).Get("code"), c.changes...)
		expectEqual(t, fmt.Sprint("the status after ", c), client.Ping(client.Refresh(held, c.changes...), "/mcp").Status, 200)
	}
}

func TestAPageReachesMCPOnlyBySigningIn(t *testing.T) {
	t.Parallel()
	const local, website = "http://localhost:6274", "https://chat.example.com"
	for public, open := range map[string]map[string]bool{
		"":                             {local: true, website: false, "http://p.localhost:6274": false, "null": false},
		"https://plughost.example.com": {local: true, website: true, "http://chat.example.com": false, "null": false},
	} {
		h := harness.Start(t, "--public-url", public)
		for origin, admitted := range open {
			page, preflight, withToken := h.As(""), h.As(""), h.RawMCP()
			for _, c := range []*harness.Client{page, preflight, withToken} {
				c.Header.Set("Origin", origin)
			}
			preflight.Header.Set("Access-Control-Request-Method", "POST")
			for path, forClients := range map[string]bool{
				"/mcp": true, "/mcp/plugins/p": true, "/oauth/register": true, "/oauth/token": true, "/oauth/revoke": true,
				"/.well-known/oauth-authorization-server": true, "/": false, "/oauth/authorize": false, "/v1/consents": false, "/v1/calls": false,
			} {
				opened := preflight.Do("OPTIONS", path, nil).Header.Get("Access-Control-Allow-Origin") != ""
				expectEqual(t, fmt.Sprintf("whether %s%s is open to %s", public, path, origin), opened, admitted && forClients)
			}
			expectEqual(t, "the status for "+origin, page.Do("POST", "/mcp", nil).Status, map[bool]int{true: 401, false: 403}[admitted])
			withToken.Do("POST", "/mcp", nil).Fails(t, 403, "PERMISSION_DENIED")
		}
	}
}

func TestAClientsMetadataDocumentIsFetchedWithCare(t *testing.T) {
	h := start(t)
	edits := map[string]M{
		"/other": {"client_id": "https://" + documentHost + "/kept"}, "/nameless": {"client_name": ""}, "/huge": {"logo_uri": strings.Repeat("x", 20_000)},
		"/signing": {"token_endpoint_auth_method": "private_key_jwt"}, "/mistyped": {"redirect_uris": loopbackRedirect},
		"/elsewhere": {"redirect_uris": []string{"https://elsewhere.example.com/"}},
		"/either":    {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": []string{"private_key_jwt", "none"}},
	}
	h.Net.Handle(documentHost, func(w http.ResponseWriter, r *http.Request) {
		document := clientDocument("https://" + documentHost + r.URL.Path)
		for name, value := range edits[r.URL.Path] {
			document[name] = value
		}
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/kept", http.StatusFound)
			return
		case "/fresh":
			w.Header().Set("Cache-Control", "no-store")
		}
		harness.WriteJSON(w, 200, document)
	})
	client := h.RegisterClient("", loopbackRedirect)
	review := func(id string) harness.Reply {
		return h.Do("POST", "/v1/consents/review", M{"request": client.Request("client_id", id)})
	}
	site := "https://" + documentHost

	h.As("").Get("/oauth/authorize?" + client.Request("client_id", site+"/kept"))
	client.Redeem("guess", "client_id", site+"/kept").Expect(t, "error", "invalid_grant")
	expectRequests(t, h, documentHost, 0)
	for _, path := range []string{"/kept", "/kept", "/fresh", "/fresh", "/either"} {
		review(site+path).Expect(t, "clientName", "Published", "clientHost", documentHost, "receiver", "loopback")
	}
	expectRequests(t, h, documentHost, 4)
	hosted := client
	hosted.ID, hosted.RedirectURI = site+"/elsewhere", "https://elsewhere.example.com/"
	hosted.SignIn(h.Client)
	h.Get("/v1/tokens").Expect(t, agentTokens+".name", `["Published (elsewhere.example.com)"]`)
	for path, fault := range map[string]string{
		"/other": "other than its own URL", "/nameless": "lacks client_name", "/huge": "larger than 16 KiB", "/moved": "HTTP 302",
		"/signing": "client authentication", "/mistyped": "right types", "/": "have a path", "/a/../kept": "dot segment", "/kept#x": "fragment",
	} {
		review(site+path).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", fault)
	}

	private := httptest.NewUnstartedServer(nil)
	private.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the host connected to a private address") }
	private.StartTLS()
	defer private.Close()
	review(private.URL+"/client.json").Says(t, "message", "private")

	var last harness.Reply
	for i := 0; i < 100 && last.Status != 429; i++ {
		last = review(fmt.Sprint(site, "/", i))
	}
	last.Fails(t, 429, "RATE_LIMITED")
	review(site+"/kept").Expect(t, "clientName", "Published")
}

func TestACodeIsSpentOnceByItsOwnClient(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Install(probe("hidden"))
	client, other := h.RegisterClient("Mine", loopbackRedirect), h.RegisterClient("Other", loopbackRedirect)
	client.RedirectURI = "http://127.0.0.1:5000/callback"
	code := h.Consent(client.Request(), M{"plugins": []string{"p"}}).Get("code")
	for _, c := range [][3]string{
		{"code", "guess", "invalid_grant"}, {"client_id", other.ID, "invalid_grant"}, {"redirect_uri", loopbackRedirect, "invalid_grant"},
		{"code_verifier", other.Verifier, "invalid_grant"}, {"code_verifier", "", "invalid_request"}, {"client_secret", "made up", "invalid_client"},
		{"resource", "https://example.com/mcp", "invalid_target"}, {"resource", h.URL, "invalid_target"},
		{"grant_type", "password", "unsupported_grant_type"}, {"grant_type", "client_credentials", "unauthorized_client"},
		{"padding", strings.Repeat("x", 20_000), "invalid_request"},
	} {
		client.Redeem(code, c[0], c[1]).Expect(t, "error", c[2])
	}
	client.Post("/oauth/token?code="+code, "grant_type", "authorization_code").Expect(t, "error_description", "code missing")

	events := h.Watch()
	held := client.Redeem(code)
	expectEqual(t, "Cache-Control", held.Header.Get("Cache-Control"), "no-store")
	id := events.Next("tokens.changed").Text("tokenId")
	h.Get("/v1/tokens").Expect(t, agentTokens+".id", `["`+id+`"]`, agentTokens+".ceiling", `[{"plugins":["p"]}]`)
	h.As(held.Text("access_token")).ConnectMCP(newRevision).Tool(t.Context(), "ghost_list", M{}).Expect(t, "ghosts.#.id", `["p"]`)
	h.As(held.Text("access_token")).Do("GET", "/v1/agent/plugins", nil).Fails(t, 401, "UNAUTHORIZED")
	h.As(held.Text("refresh_token")).Do("POST", "/mcp", nil).Fails(t, 401, "UNAUTHORIZED")

	client.Redeem(code).Expect(t, "error", "invalid_grant")
	harness.Contains(t, client.Ping(held, "/mcp").Fails(t, 401, "UNAUTHORIZED").Header.Get("WWW-Authenticate"), `error="invalid_token"`)
	h.Get("/v1/tokens").Expect(t, agentTokens, "[]")

	client.Resource = h.URL + "/mcp/plugins/p"
	h.Do("POST", "/v1/consents", M{"request": client.Request(), "ceiling": M{"plugins": []string{"hidden"}}}).Fails(t, 400, "INVALID_REQUEST")
	single := client.SignIn(h.Client)
	h.Get("/v1/tokens").Expect(t, agentTokens+".ceiling", `[{"plugins":["p"]}]`)
	for path, status := range map[string]int{"/mcp/plugins/p": 200, "/mcp/plugins/pp": 401, "/mcp/plugins/hidden": 401, "/mcp": 401} {
		expectEqual(t, "the status at "+path, client.Ping(single, path).Status, status)
	}
	client.Refresh(single, "resource", h.URL+"/mcp").Expect(t, "error", "invalid_target")

	for range 40 {
		client.Redeem("guess")
	}
	if lines := strings.Count(h.Log(), "request error"); lines == 0 || lines > 30 {
		t.Errorf("the refusals left %d lines in the log", lines)
	}
	for _, leak := range h.Leaks(code) {
		expectEqual(t, "where the code is", leak.Place, harness.InReplies)
	}
}

func TestARefreshKeepsTheTokenAndAReuseEndsIt(t *testing.T) {
	h, events := startWithKeyPlugin(t)
	client := h.RegisterClient("Mine", loopbackRedirect)
	first := client.SignIn(h.Client)
	first.Expect(t, "expires_in", "3600", "scope", "mcp")
	agent := h.As(first.Text("access_token"))
	session := agent.ConnectMCP(oldRevision)
	waiting := session.Begin("p", "echo", nil)
	card := events.CardFor(waiting)

	client.Refresh(first, "client_id", "another").Expect(t, "error", "invalid_grant")
	raced := atOnce(4, func(int) harness.Reply { return client.Refresh(first) })
	second := raced[0]
	for _, reply := range raced {
		reply.Expect(t, "token_type", "Bearer", "refresh_token", second.Text("refresh_token"), "access_token", second.Text("access_token"))
	}
	expectEqual(t, "the status with the earlier access token", client.Ping(first, "/mcp").Status, 200)
	third := client.Refresh(second)
	client.Ping(first, "/mcp").Fails(t, 401, "UNAUTHORIZED")
	h.Paste(card, secret)
	waiting.Wait().Expect(t, "ok", "true")
	agent.Token = third.Text("access_token")
	session.Tool(t.Context(), "ghost_list", M{}).Expect(t, "ok", "true")

	h.Restart()
	expectEqual(t, "the status after a restart", client.Ping(third, "/mcp").Status, 200)
	h.AssertNoLeak(first.Text("refresh_token"), third.Text("refresh_token"), third.Text("access_token"))

	revoke := func(value string, changes ...string) {
		expectEqual(t, "the status of a revocation", client.Post("/oauth/revoke", append(changes, "token", value)...).Status, 200)
	}
	revoke("unknown")
	revoke(third.Text("refresh_token"), "client_id", "another")
	expectEqual(t, "the status after others' revocations", client.Ping(third, "/mcp").Status, 200)

	held := third
	for way, end := range []func(){
		func() { client.Refresh(first).Says(t, "error_description", "already used") },
		func() { revoke(held.Text("refresh_token")) },
		func() { revoke(held.Text("access_token")) },
		func() { h.CLI("token", "revoke", h.Get("/v1/tokens").Text(agentTokens+"|0.id")) },
	} {
		if way > 0 {
			held = client.SignIn(h.Client)
		}
		end()
		client.Ping(held, "/mcp").Fails(t, 401, "UNAUTHORIZED")
		client.Refresh(held).Expect(t, "error", "invalid_grant")
		h.Get("/v1/tokens").Expect(t, agentTokens, "[]")
	}
}
