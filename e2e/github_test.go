package e2e

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"plughost/e2e/harness"
	"plughost/examples"
)

func startWithGitHubExample(t *testing.T, flags ...string) *harness.Host {
	t.Helper()
	h := start(t, flags...)
	review := h.Do("POST", "/v1/plugins", M{"example": "github"}).Expect(t, "review.manualCount", "1", "review.unavailable", "[]")
	h.OK("POST", "/v1/plugins", M{"example": "github", "digest": review.Text("review.digest")})
	return h
}

func TestEveryLinkOfTheGitHubExampleResolves(t *testing.T) {
	h := startWithGitHubExample(t)
	h.SaveSecret("github", "github_token", secret)
	// A call that gets this far has passed the plugin's checks of its tool and arguments.
	h.Net.Handle("api.github.com", func(w http.ResponseWriter, _ *http.Request) { harness.WriteJSON(w, http.StatusNotFound, M{}) })
	agent, link := h.ConnectMCP(newRevision), regexp.MustCompile(`(ghost_manual|ghost_call)\((\{.*?\})\)`)

	followed := map[string]bool{}
	var pages, categories int
	var follow func(text string)
	follow = func(text string) {
		links := link.FindAllStringSubmatch(text, -1)
		expectEqual(t, "the number of whole calls in "+text, len(links), strings.Count(text, "ghost_manual")+strings.Count(text, "ghost_call"))
		for _, call := range links {
			if followed[call[0]] {
				continue
			}
			followed[call[0]] = true
			switch reply := agent.Tool(context.Background(), call[1], json.RawMessage(call[2])); {
			case call[1] == "ghost_manual":
				pages++
				follow(reply.Expect(t, "ok", "true").Says(t, "content", "ghost_call(").Text("content"))
			case harness.Parse(call[2]).Text("tool") == "list_tools":
				reply.Expect(t, "ok", "true").Says(t, "result.rules", "ghost_manual(")
				if tools := reply.Get("result.tools"); tools.Exists() {
					categories++
					expectEqual(t, "the number of tools with parameters", len(tools.Get("#.parameters").Array()), len(tools.Array()))
				}
				for _, rule := range reply.Get("result.rules").Array() {
					follow(rule.String())
				}
			default:
				reply.Expect(t, "errorCode", "NOT_FOUND")
			}
		}
	}
	follow(`ghost_call({"ghost_id": "github", "tool": "list_tools", "args": {}})`)

	files, err := fs.ReadDir(examples.Files, "github/manual")
	harness.Must(t, err)
	expectEqual(t, "the number of pages reached", pages, len(files))
	expectEqual(t, "the number of categories reached", categories, len(h.Call("github", "list_tools", nil).Get("result.categories").Array()))
}

func TestTheGitHubExampleTakesTheUsersOwnOAuthAppInsteadOfAToken(t *testing.T) {
	h := startWithGitHubExample(t)
	github := h.NewProvider("github.com", "api.github.com")
	// GitHub's tokens for OAuth apps neither expire nor refresh.
	github.Edit(func(_ string, reply M) {
		delete(reply, "refresh_token")
		delete(reply, "expires_in")
		reply["scope"], reply["token_type"] = "repo", "bearer"
	})
	console := h.Watch()
	call := h.Begin("github", "call_tool", M{"name": "get_current_user"})
	card := console.CardFor(call).Expect(t, "steps.#.action.kind", `["inline_form","open_plugin_settings"]`)

	h.OK("PUT", "/v1/plugins/github/oauth/github_account/client", M{"clientId": "my-app", "clientSecret": secret})
	address := h.Run(console.Updated(card, "steps.1.action.kind", "oauth_connect"), "oauth_connect").Text("openUrl")
	harness.Contains(t, address, "https://github.com/login/oauth/authorize?", "client_id=my-app", "scope=repo&", "code_challenge_method=S256")
	github.SignIn(address, "ada")
	call.Wait().Expect(t, "ok", "true")
	exchange := expectRequests(t, h, "github.com", 1)[0]
	expectEqual(t, "the token endpoint", exchange.URL.Path, "/login/oauth/access_token")
	harness.Contains(t, exchange.Body, "client_secret="+url.QueryEscape(secret))

	h.Restart()
	h.Call("github", "get_current_user", nil).Expect(t, "ok", "true", "setup", "")
	github.ExpireAccess()
	h.Call("github", "get_current_user", nil).Fails(t, 422, "UNAUTHORIZED")
	h.Call("github", "get_current_user", nil).Fails(t, 409, "SETUP_REQUIRED").Expect(t, "setup.groups.0.items.#.state", `["missing","expired"]`)
}
