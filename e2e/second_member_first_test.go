package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// firstMark is in every text that the first member stores or causes.
const firstMark = "adamark"

// firstMember is someone who has one of everything that a member can have.
type firstMember struct {
	*harness.Client
	t      *testing.T
	h      *harness.Host
	nodes  []*harness.Host
	events *harness.Events
	// ids name their things. secrets are their values that hold no firstMark.
	ids     map[string]string
	secrets []string

	waiting  *harness.Pending
	card     harness.JSON
	redirect string
	link     string
	page     framedPage
	mcp      *harness.MCP
}

// installForWalk installs a plugin of each format, and a server whose folders are the host's own business.
func installForWalk(t *testing.T, h *harness.Host) {
	t.Helper()
	account := signIn("account", nil)
	account["inject"] = M{"header": "X-Account", "format": "{value}", "hosts": []string{otherHost}}
	shown := maps.Clone(showy("p").Manifest)
	delete(shown, "network")
	h.Install(connecting("p", key("token"), account).With(shown).With(M{"fs": true}))
	h.Install(probe("later", key("token")))
	h.Install(probe("asks"))
	h.OK("PATCH", "/v1/plugins/asks/policy", M{"approval": "ask"})
	h.Install(harness.PIProbe("desk", "ui.panel", "notify", "shell.openExternal", "clipboard.read", "clipboard.write", "net.fetch").With(M{
		"ui":          M{"panel": "p.html"},
		"contributes": M{"settings": []M{{"key": "greeting", "title": "Greeting", "type": "string", "default": "hi"}}},
	}).WithFile("p.html", "<p>"))
	h.OK("POST", "/v1/plugins/desk/permissions/revoke", M{"permissions": []string{"net.fetch"}})
	h.Install(harness.PIProbe("fragile", "ui.panel").With(M{"ui": M{"panel": "panel.html"}}).WithFile("panel.html", "<p>panel").WithFile("main.js", harness.PIProbeScript+`const load = module.exports.onLoad
		module.exports.onLoad = async () => {
			const {mark} = await pi.plugin.getSettings()
			if (mark) throw new Error(mark + " in " + await pi.plugin.getDataPath())
			await load()
		}`).With(M{"contributes": M{"settings": []M{{"key": "mark", "title": "Mark", "type": "string"}}}}))
	h.InstallServer("local", harness.Fixture(t, "KEY", "${input:token}"), M{"id": "token", "password": true})
	h.OK("PUT", "/v1/plugins/local/sandbox", M{"read": []string{t.TempDir()}})
	h.InstallServer("broken", M{"command": t.TempDir() + "/missing"})
}

var walkedPlugins = []string{"p", "later", "desk", "local", "broken", "fragile"}

func furnishFirst(t *testing.T, h *harness.Host, nodes []*harness.Host, c *harness.Client) *firstMember {
	t.Helper()
	f := &firstMember{Client: c, t: t, h: h, nodes: nodes, events: c.Watch(), ids: map[string]string{}, secrets: []string{c.Token}}
	f.breakPlugins()
	f.giveCredentials()
	f.makeAccess()
	f.usePlugins()
	f.waiting = c.Begin("later", "echo", M{"text": firstMark})
	f.card = f.events.CardFor(f.waiting)
	f.ids["card"], f.ids["waiting session"] = f.card.Text("requestId"), f.waiting.SessionID
	f.page = openFramed(t, h, c, "p")
	f.secrets = append(f.secrets, f.page.url.RawQuery)
	return f
}

// breakPlugins fails on every node, each of which knows only its own processes.
func (f *firstMember) breakPlugins() {
	f.OK("PATCH", "/v1/plugins/fragile/settings", M{"mark": firstMark})
	for _, node := range f.nodes {
		f.On(node).Call("broken", "any", nil).Says(f.t, "message", "…/missing")
		f.On(node).Call("fragile", "echo", nil).Says(f.t, "message", firstMark+" in …/")
		f.On(node).Do("POST", "/v1/plugins/fragile/pages", M{"page": "panel"}).Says(f.t, "message", firstMark+" in …/")
	}
	f.events.Next("plugin.loadError", "pluginId", "fragile").Says(f.t, "message", firstMark+" in …/")
}

func (f *firstMember) giveCredentials() {
	for _, id := range []string{"p", "local"} {
		f.OK("PUT", "/v1/plugins/"+id+"/secrets/token", M{"value": firstMark + "-key-tAiL"})
	}
	f.ids["connection"] = f.OK("POST", "/v1/plugins/p/connections/server", M{"host": firstMark + ".example.com", "token": firstMark + "-git"}).Text("connection.id")
	f.OK("PUT", "/v1/providers/adas-provider", M{"baseUrl": "https://" + firstMark + ".example.com/v1", "apiKey": firstMark + "-model", "models": M{"text": "m"}})
	f.ids["provider"] = "adas-provider"

	provider := f.h.NewProvider(authHost, otherHost)
	consent := func(who string) string {
		return provider.Consent(f.OK("POST", "/v1/plugins/p/oauth/account/connect", nil).Text("openUrl"), who)
	}
	f.OK("POST", "/v1/oauth/callback", M{"url": consent(firstMark + "@example.com")})
	f.ids["account"] = f.Get("/v1/plugins/p/oauth").Text(firstAccount + "id")
	f.redirect = consent(firstMark + "-too@example.com")
	f.secrets = slices.Concat(f.secrets, provider.Issued(), []string{"tAiL"})
}

func (f *firstMember) makeAccess() {
	token := f.OK("POST", "/v1/tokens", M{"role": "agent", "name": firstMark})
	link := f.OK("POST", "/v1/sign-in-links", M{"role": "viewer"})
	_, f.link, _ = strings.Cut(link.Text("url"), "#signin=")
	f.secrets = append(f.secrets, token.Text("token"), f.link)
	f.ids["token"], f.ids["browser"], f.ids["link"] = token.Text("id"), f.Get("/v1/host").Text("token.id"), link.Text("id")
	f.ids["session"] = f.NewSession(M{"workdir": "/home/" + firstMark})
	f.ids["origin"] = f.OK("POST", "/v1/embedding/origins", M{"origin": "https://" + firstMark + ".example.com"}).Text("id")
	f.mcp = f.ConnectMCP(oldRevision)
	f.ids["MCP session"] = f.mcp.ID()

	asking := f.Begin("asks", "echo", M{"text": firstMark})
	f.Choose(f.events.CardFor(asking), "always").Expect(f.t, "ok", "true")
	asking.Wait().Expect(f.t, "ok", "true")
	f.ids["grant"] = f.Get("/v1/grants").Text("grants.0.id")
}

func (f *firstMember) usePlugins() {
	t := f.t
	send := func(message M) harness.JSON { return f.Call("p", "send", message).Expect(t, "result.ok", "true") }
	f.OK("PUT", "/v1/plugins/p/kv", M{"note": firstMark})
	f.OK("PATCH", "/v1/plugins/desk/settings", M{"greeting": firstMark})
	f.OK("PUT", "/v1/clipboard", M{"text": firstMark})
	f.Get("/v1/plugins/p/logs")
	f.Call("p", "run", M{"mark": firstMark, "code": fmt.Sprintf("console.log(%q); return 1", firstMark)}).Expect(t, "ok", "true")
	f.events.Next("plugin.log", "pluginId", "p")
	for _, node := range f.nodes {
		harness.Contains(t, f.On(node).Get("/v1/plugins/p/logs").Body, firstMark)
	}
	send(M{"type": "fs-request", "op": "write", "root": "data", "path": "note.txt", "content": firstMark})
	send(M{"type": "notify", "text": firstMark})
	send(M{"type": "badge", "unread": true, "summary": firstMark})
	send(M{"type": "preview-request", "url": "https://" + firstMark + ".example.com/"})
	f.OK("DELETE", "/v1/ui/cards/"+send(M{"type": "card-update", "html": firstMark}).Text("xdt_card_id"), nil)
	f.ids["result card"] = send(M{"type": "card-update", "html": firstMark}).Text("xdt_card_id")

	f.h.Net.Handle(apiHost, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/gif")
		_, _ = w.Write([]byte("GIF89a " + firstMark))
	})
	f.ids["media"] = f.Call("p", "fetch", M{"url": "https://" + apiHost, "as": "media"}).Text("result.media.hash") + ".gif"
	harness.Contains(t, f.Get("/v1/media/"+f.ids["media"]).Body, firstMark)

	piEval(t, f.Client, "desk", fmt.Sprintf(`const text = state.mark = %q;
		await pi.ui.openPanel({title: text}); await pi.ui.closePanel(); await pi.ui.showNativeNotification({title: text});
		await pi.shell.openExternal("https://example.com/" + text); await pi.clipboard.writeText(text);
		await pi.net.fetch({url: "https://example.com"}).catch(() => {}); return {done: true}`, firstMark)).Expect(t, "done", "true")
	f.Call("local", "add_tool", M{"name": firstMark}).Expect(t, "ok", "true")
	harness.Poll(t, "the new tool", func() bool { return strings.Contains(f.Get("/v1/plugins/local").Body, firstMark) })
}

// unwalkedEvents come only of what administrators do, so the first member can cause none.
var unwalkedEvents = []string{"members.changed", "market.changed", "market.progress", "market.updateAvailable", "ui.revealFile"}

// awaitEveryEvent fails for a type of event in openapi.yaml that the first member has not caused.
func (f *firstMember) awaitEveryEvent() {
	for _, kind := range harness.Contract().Components.Schemas["Event"].Value.OneOf {
		for _, name := range kind.Value.Properties["type"].Value.Enum {
			seen := func(e harness.JSON) bool { return e.Text("type") == name }
			if !slices.Contains(unwalkedEvents, name.(string)) && !slices.ContainsFunc(f.events.All(), seen) {
				f.t.Logf("waiting for the first member's %s", name)
				f.events.Next(name.(string))
			}
		}
	}
}

// unsteady is how far a log has been read, in numbers that all members' lines share, and whether a process rests.
var unsteady = regexp.MustCompile(`"(next|latest)":\d+|"state":"(off|starting|running)"`)

// belongings returns all that the first member can read of their own.
func (f *firstMember) belongings() map[string]string {
	all := map[string]string{}
	for _, route := range everyRoute() {
		// The figures move with the clock.
		if route.method != "GET" || !slices.Contains(membersRoutes, route.OperationID) || route.OperationID == "getCallStats" {
			continue
		}
		for _, path := range route.paths([]string{"p", "later", "desk", "local"}, nil) {
			for _, node := range f.nodes {
				all[node.URL+path] = unsteady.ReplaceAllString(f.On(node).Do("GET", path, nil).Body, "")
			}
		}
	}
	return all
}

// expectAllStillWorks spends what the others tried to spend.
func (f *firstMember) expectAllStillWorks() {
	t := f.t
	f.Call("p", "send", M{"type": "fs-request", "op": "read", "root": "data", "path": "note.txt"}).Expect(t, "result.content", firstMark)
	piEval(t, f.Client, "desk", `return {text: await pi.clipboard.readText()}`).Expect(t, "text", firstMark)
	harness.Contains(t, f.Get("/v1/media/"+f.ids["media"]).Body, firstMark)
	f.page.do("GET", "/kv", nil).Expect(t, "note", firstMark)
	f.mcp.Tool(t.Context(), "ghost_list", M{}).Expect(t, "ok", "true")
	f.OK("POST", "/v1/oauth/callback", M{"url": f.redirect})
	f.h.As("").OK("POST", "/v1/sign-in", M{"code": f.link})
	f.Paste(f.card, secret).Expect(t, "ok", "true")
	f.waiting.Wait().Expect(t, "result.text", firstMark)
}
