package e2e

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

// reach is stated here, apart from openapi.yaml, so that opening a route there by mistake fails.
var reach = map[string][]string{
	"anyone": {"getHealth", "getReadiness", "getOpenAPI", "signIn", "getSignInOptions", "beginProviderSignIn", "finishProviderSignIn", "oauthCallback", "oauthClientMetadata"},
	"agent": {
		"callTool", "listAgentPlugins", "getAgentPlugin", "getHost",
		"listSessions", "createSession", "getSession", "updateSession", "deleteSession",
		"searchTools", "readManual", "getRoster", "listSkills", "readSkill", "useMedia", "getMedia",
	},
	"viewer": {"listPlugins", "getPluginIcon", "listInteractions", "streamEvents", "getHost", "signOut", "getMetrics"},
	"card":   {"listInteractions", "streamEvents", "getHost", "resolveInteraction", "submitInteractionSecret", "pasteCallback"},
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	h := start(t)
	clients := map[string]*harness.Client{
		"anyone": h.As(""), "forged": h.As("ph_forged"), "agent": h.NewAgent(nil), "viewer": h.NewViewer(), "owner": h.Client,
		"card": h.As(h.OK("POST", "/v1/tokens", M{"role": "card"}).Text("token")),
	}
	for path, item := range harness.Contract().Paths.Map() {
		for method, operation := range item.Operations() {
			for role, client := range clients {
				if operation.OperationID == "stopHost" && role == "owner" {
					continue // TestOpenStartsTheHostAndStopEndsIt
				}
				if operation.OperationID == "signOut" && (role == "owner" || role == "viewer") {
					// It revokes the token, which the other routes still need.
					client = h.As(h.OK("POST", "/v1/tokens", M{"role": role}).Text("token"))
				}
				reply := client.Do(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x"), nil)
				want := 403
				switch {
				case role == "owner" || slices.Contains(reach["anyone"], operation.OperationID) || slices.Contains(reach[role], operation.OperationID):
					want = 0
				case role == "anyone" || role == "forged":
					want = 401
				}
				refused := reply.Status == 401 || reply.Status == 403
				if (want == 0 && (refused || reply.Status >= 500 || reply.Status == 405)) || (want != 0 && reply.Status != want) {
					t.Errorf("%s %s as %s: %d %s", method, path, role, reply.Status, reply.Body)
				}
			}
		}
	}
	clients["viewer"].RawMCP().Do("POST", "/mcp", ghostCall("1", "{}")).Fails(t, 403, "PERMISSION_DENIED")
	h.As("").RawMCP().Do("POST", "/mcp", ghostCall("1", "{}")).Fails(t, 401, "UNAUTHORIZED")
	h.As("").Do("GET", "/v1/plugins?token="+h.Token+"&access_token="+h.Token, nil).Fails(t, 401, "UNAUTHORIZED")
	h.Do("GET", "/v1/nothing", nil).Fails(t, 404, "NOT_FOUND")
	h.Do("PUT", "/v1/plugins", nil).Fails(t, 405, "METHOD_NOT_ALLOWED")
}

func TestUnknownHostsAndOriginsAreRefused(t *testing.T) {
	h := start(t)
	port := h.URL[strings.LastIndex(h.URL, ":"):]
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost" + port, 200},
		{"Host", "rebound.example.com" + port, 403},
		{"Host", "127.0.0.1.example.com" + port, 403},
		{"Origin", h.URL, 200},
		{"Origin", "https://example.com", 403},
		{"Origin", "http://127.0.0.1:1", 403},
		{"Origin", "null", 403},
	} {
		client := h.RawMCP()
		client.Header.Set(c.header, c.value)
		for _, reply := range []harness.Reply{
			client.Do("GET", "/v1/plugins", nil), client.Do("GET", "/", nil), client.Do("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`),
		} {
			expectEqual(t, "the status with "+c.header+" "+c.value, reply.Status, c.status)
		}
	}
	harness.Contains(t, h.Get("/").Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

func TestASecretIsRefusedOverPlainHTTPFromAfar(t *testing.T) {
	h, _ := startWithKeyPlugin(t, "--public-url", "http://plughost.example.com")
	proxied := h.As(h.Token)
	proxied.Header.Set("Host", "plughost.example.com")
	proxied.Get("/v1/plugins")
	proxied.Do("PUT", "/v1/plugins/p/secrets/token", M{"value": secret}).Fails(t, 403, "PERMISSION_DENIED")
	h.SaveSecret("p", "token", secret)
}

func TestATokensCeilingBindsItsSessions(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Install(probe("hidden"))
	limited, planner, trusted := h.NewAgent(M{"plugins": []string{"p"}}), h.NewAgent(M{"planOnly": true}), h.NewAgent(M{"fullAccess": true})
	session := limited.NewSession(M{"workdir": "/srv/project/"})
	h.Restart()

	limited.Get("/v1/agent/plugins").Expect(t, "ghosts.#.id", `["p"]`)
	limited.Call("hidden", "echo", nil).Fails(t, 404, "GHOST_NOT_FOUND")
	limited.Do("PATCH", "/v1/sessions/"+session, M{"permissionMode": "auto"}).Fails(t, 403, "PERMISSION_DENIED")
	trusted.OK("POST", "/v1/sessions", M{"permissionMode": "auto"})
	planner.Call("p", "echo", nil).Fails(t, 403, "PLUGIN_DISABLED_IN_PLAN")
	planner.Do("POST", "/v1/sessions", M{"mode": "agent"}).Fails(t, 403, "PERMISSION_DENIED")

	trusted.Do("GET", "/v1/sessions/"+session, nil).Fails(t, 404, "NOT_FOUND")
	trusted.Do("DELETE", "/v1/sessions/"+session, nil).Fails(t, 404, "NOT_FOUND")
	trusted.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": session}).Wait().Fails(t, 404, "NOT_FOUND")
	limited.Get("/v1/sessions").Expect(t, "sessions.#", "1", "sessions.0.workdir", "/srv/project")

	h.OK("PATCH", "/v1/sessions/"+session, M{"mode": "plan"})
	limited.Do("PATCH", "/v1/sessions/"+session, M{"mode": "agent"}).Fails(t, 403, "PERMISSION_DENIED")
	h.OK("PATCH", "/v1/sessions/"+session, M{"mode": "agent"})
	limited.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": session}).Wait().Expect(t, "ok", "true")
}

func TestASignInLinkWorksOnceAndItsTokenCanBeRevoked(t *testing.T) {
	h := start(t)
	_, code, _ := strings.Cut(strings.TrimSpace(h.CLI("open").Stdout), "#signin=")
	token := h.As("").OK("POST", "/v1/sign-in", M{"code": code}).Expect(t, "role", "owner")
	h.As("").Do("POST", "/v1/sign-in", M{"code": code}).Fails(t, 401, "UNAUTHORIZED")

	conn, response, err := websocket.Dial(context.Background(), h.URL+"/v1/events", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		Subprotocols: []string{"plughost", "bearer." + token.Text("token")}, HTTPHeader: http.Header{"Origin": {h.URL}},
	})
	harness.Must(t, err)
	expectEqual(t, "the subprotocol", response.Header.Get("Sec-WebSocket-Protocol"), "plughost")
	harness.Must(t, conn.CloseNow())

	browser := h.As(token.Text("token"))
	events := browser.Watch()
	h.OK("DELETE", "/v1/tokens/"+token.Text("id"), nil)
	expectEqual(t, "the close status", websocket.CloseStatus(harness.Await(t, events.Ended)), websocket.StatusPolicyViolation)
	browser.Do("GET", "/v1/plugins", nil).Fails(t, 401, "UNAUTHORIZED")
}

func TestATokenLimitedToSomePluginsMakesImagesOnlyIfOneOfThemDoes(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Install(drawing("art"))
	h.NewAgent(M{"plugins": []string{"p"}}).Do("POST", "/v1/agent/media", M{"action": "list_models"}).Fails(t, 403, "PERMISSION_DENIED")
	h.NewAgent(M{"plugins": []string{"p", "art"}}).OK("POST", "/v1/agent/media", M{"action": "list_models"})
}
