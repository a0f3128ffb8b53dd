package bench

import (
	"fmt"
	"net/url"
	"strings"

	"plughost/e2e/harness"
)

const saysOK = `"ok":true`

func (w *wide) reads() {
	query := url.QueryEscape(w.entry.Title)
	for _, read := range [][2]string{
		{"/healthz", saysOK}, {"/readyz", saysOK}, {"/metrics", "plughost_build_info"},
		{"/openapi.yaml", "openapi:"}, {"/oauth/client.json", "NOT_FOUND"}, {"/v1/host", "version"},
		{"/v1/agent/plugins", "plugin-19"}, {"/v1/agent/plugins/keyed", "tool_8"}, {"/v1/agent/plugins/keyed/manual?path=guide", "第一步"},
		{"/v1/agent/tools?q=" + query, "ghost_id"}, {"/v1/agent/roster", "github"}, {"/v1/agent/skills", "filing"}, {"/v1/agent/skills/keyed--filing", "A step"},
		{"/v1/sessions", w.session}, {"/v1/sessions/" + w.session, w.session}, {"/v1/interactions", "interactions"},
		{"/v1/plugins", "plugin-19"}, {"/v1/plugins/keyed", "tool_8"}, {"/v1/plugins/github/icon", "PNG"}, {"/v1/plugins/keyed/secrets", "token"},
		{"/v1/plugins/keyed/kv", "{"}, {"/v1/plugins/signed/oauth", "ada@"}, {"/v1/plugins/other/connections", "server"},
		{"/v1/plugins/keyed/manual?path=guide", "第一步"}, {"/v1/plugins/keyed/skills", "filing"}, {"/v1/plugins/keyed/skills/filing", "A step"},
		{"/v1/plugins/keyed/logs", "line"}, {"/v1/plugins/timer/permissions", "notify"}, {"/v1/plugins/plugin-6/sandbox", "grants"},
		{"/v1/plugins/timer/directories", "install"}, {"/v1/plugins/timer/settings", "minutes"},
		{"/v1/providers", "providers"}, {"/v1/grants", "grants"}, {"/v1/directories?path=" + url.QueryEscape(w.work), "folder-1"}, {"/v1/ui", "badges"},
		{"/v1/themes", "evening"}, {"/v1/views", "views"}, {"/v1/services", "alarm"}, {"/v1/clipboard", "text"},
		{"/v1/market/search?q=" + query, "author"}, {"/v1/market/search?offset=1000, browsing", "author"}, {"/v1/market/plugin?id=listed", "1.0.0"},
		{"/v1/market/providers", "many"}, {"/v1/command-palette/search?q=" + query, "plugin.plugin-0"}, {"/v1/command-palette/shortcuts", "shortcuts"},
		{"/v1/command-palette/recent", "commands"}, {"/v1/audit", "action"}, {"/v1/audit/calls", "buckets"}, {"/v1/embedding/origins", "origins"},
		{"/v1/confinement", "findings"}, {"/v1/examples", "timer"}, {"/v1/tokens", "agent"}, {"/v1/clients", "cursor"},
	} {
		w.rest("GET "+read[0], nil, read[1])
	}
	w.time("GET /v1/events", "interactions", func() string {
		events := w.Watch()
		defer events.Close()
		return events.Next("snapshot").Raw
	})
}

func (w *wide) writes() {
	settings := M{}
	for i := range 50 * w.scale {
		settings[fmt.Sprint("key", i)] = M{"title": "第 \"一\" 行\n", "tags": []int{i, i}}
	}
	for _, write := range []struct {
		request string
		body    any
		says    string
	}{
		{"POST /v1/agent/media", M{"action": "list_models"}, saysOK},
		{"PUT /v1/plugins/keyed/kv", settings, saysOK},
		{"PATCH /v1/plugins/timer/settings", M{"minutes": w.round + 1}, "minutes"},
		{"PUT /v1/plugins/timer/settings", M{"minutes": 25}, "minutes"},
		{"POST /v1/plugins/plugin-2/disable", nil, `"enabled":false`},
		{"GET /v1/agent/tools?q=echo, after a switch", nil, "ghost_id"},
		{"GET /v1/command-palette/search?q=timer, after a switch", nil, "plugin.timer"},
		{"POST /v1/plugins/plugin-2/enable", nil, `"enabled":true`},
		{"PATCH /v1/plugins/plugin-3/policy", M{"approval": "ask", "onlyIn": []string{}, "tools": M{"ran": w.round%2 == 0}}, `"approval":"ask"`},
		{"POST /v1/plugins/plugin-6/check", nil, "structured"},
		{"PUT /v1/plugins/plugin-16/sandbox", M{"network": "none"}, "none"},
		{"POST /v1/plugins/plugin-5/reload", nil, "plugin-5"},
		{"POST /v1/plugins/desk/permissions/revoke", M{"permissions": []string{"notify"}}, "granted"},
		{"POST /v1/plugins/desk/permissions/grant", M{"permissions": []string{"notify"}}, "granted"},
		{"POST /v1/plugins/keyed/pages", M{"page": "settings"}, "url"},
		{"POST /v1/plugins/timer/panel", M{}, saysOK},
		{"POST /v1/command-palette/execute", M{"id": "plugin.plugin-0.c1"}, saysOK},
		{"PUT /v1/clipboard", M{"text": strings.Repeat("剪贴板\n", 1000)}, saysOK},
		{"DELETE /v1/clipboard", nil, saysOK},
		{"POST /v1/roots", M{"path": w.work}, saysOK},
		{"POST /v1/plugins/desk/hosts", M{"host": "more.example.com"}, saysOK},
	} {
		w.rest(write.request, write.body, write.says)
	}
	w.rest("DELETE /v1/grants/"+w.Get("/v1/grants").Text(`grants.#(subject=="more.example.com").id`), nil, saysOK)
	session := "/v1/sessions/" + w.rest("POST /v1/sessions", M{}, "tokenId").Text("id")
	w.rest("PATCH "+session, M{"mode": "plan"}, "plan")
	w.rest("DELETE "+session, nil, saysOK)
	w.rest("DELETE /v1/embedding/origins/"+w.rest("POST /v1/embedding/origins", M{"origin": "https://chat.example.com"}, "chat").Text("id"), nil, saysOK)

	w.Call("keyed", "send", M{"type": "badge", "unread": true})
	w.rest("DELETE /v1/ui/badges/keyed", nil, saysOK)
	card := "/v1/ui/cards/" + w.Call("keyed", "send", M{"type": "card-update", "html": `<button data-ghost-action="go">Go</button>`}).Text("xdt_card_id")
	w.rest("POST "+card+"/actions", M{"actionId": "go"}, saysOK)
	w.rest("DELETE "+card, nil, saysOK)
}

func (w *wide) credentials() {
	w.rest("DELETE /v1/tokens/"+w.rest("POST /v1/tokens", M{"role": "agent"}, "token").Text("id"), nil, saysOK)
	request := M{"request": w.RegisterClient("bench", "http://127.0.0.1/callback").Request()}
	w.rest("POST /v1/consents/review", request, "refusalUrl")
	w.rest("POST /v1/consents", request, "redirectUrl")
	w.rest("DELETE /v1/sign-in-links/"+w.rest("POST /v1/sign-in-links", M{}, "url").Text("id"), nil, saysOK)
	_, code, _ := strings.Cut(w.OK("POST", "/v1/sign-in-links", M{}).Text("url"), "signin=")
	w.restAs(w.As(w.rest("POST /v1/sign-in", M{"code": code}, "token").Text("token")), "POST /v1/sign-out", nil, saysOK)
	w.rest("PUT /v1/providers/local", M{"baseUrl": "https://models.example.com/v1", "apiKey": benchKey, "models": M{"text": "writer"}}, "keySaved")
	w.rest("DELETE /v1/providers/local", nil, saysOK)

	answer := func(card harness.Reply, route string, body M) {
		body["expectedRevision"] = card.Get("interaction.revision").Int()
		w.rest("POST /v1/interactions/"+card.Text("interaction.requestId")+route, body, saysOK)
	}
	card := w.rest("POST /v1/plugins/unset/setup", nil, "requestId")
	answer(card, "/secret", M{"actionId": card.Text("interaction.steps.0.action.id"), "value": benchKey})
	w.rest("PUT /v1/plugins/unset/secrets/token", M{"value": benchKey}, saysOK)
	w.rest("DELETE /v1/plugins/unset/secrets/token", nil, saysOK)
	w.OK("PATCH", "/v1/plugins/plugin-3/policy", M{"approval": "ask"})
	answer(w.rest("POST /v1/plugins/plugin-3/approval", M{"tool": "echo"}, "requestId"), "/resolve", M{"kind": "cancel"})

	const oauth, connections = "/v1/plugins/other/oauth/account", "/v1/plugins/other/connections/server"
	consent := func() string {
		return w.provider.Consent(w.rest("POST "+oauth+"/connect", nil, "openUrl").Text("openUrl"), "grace@example.com")
	}
	w.rest("GET "+strings.TrimPrefix(consent(), w.URL), nil, "Connected")
	w.rest("POST /v1/oauth/callback", M{"url": consent()}, saysOK)
	account := w.Get("/v1/plugins/other/oauth").Text("oauth.0.accounts.0.id")
	w.rest("POST "+oauth+"/default", M{"accountId": account}, saysOK)
	w.rest("DELETE "+oauth+"/accounts/"+account, nil, saysOK)
	w.rest("PUT "+oauth+"/client", M{"clientId": "own"}, saysOK)
	w.rest("DELETE "+oauth+"/client", nil, saysOK)
	w.rest("PUT "+oauth+"/redirect", M{"redirectUri": "http://127.0.0.1:7467/callback"}, saysOK)
	w.rest("DELETE "+oauth+"/redirect", nil, saysOK)
	connection := w.rest("POST "+connections, M{"host": "git.example.com", "token": benchKey}, saysOK).Text("connection.id")
	w.rest("POST "+connections+"/default", M{"connectionId": connection}, saysOK)
	w.rest("DELETE "+connections+"/"+connection, nil, saysOK)
}

// reviewed times both steps of a request that needs consent.
func (w *wide) reviewed(request string, body M, says string) {
	body["digest"] = w.rest(request+", the review", body, "REVIEW_REQUIRED").Text("*.digest")
	w.rest(request, body, says)
}

func (w *wide) installs() {
	fresh := wideGhost("fresh", nil)
	w.reviewed("POST /v1/plugins", M{"path": fresh.Folder(w.b)}, "1.0.0")
	w.rest("GET /v1/agent/tools?q=fresh, after an install", nil, `"fresh"`)
	archive := harness.Zip(w.b, fresh.With(M{"version": "1.1.0"}).AllFiles())
	digest := w.rest("POST /v1/packages, the review", archive, "REVIEW_REQUIRED").Text("review.digest")
	w.rest("POST /v1/packages?digest="+digest+", an update", archive, "1.1.0")
	w.rest("POST /v1/plugins/fresh/rollback", M{}, `"version":"1.0.0"`)
	w.rest("DELETE /v1/plugins/fresh", nil, saysOK)
	w.reviewed("POST /v1/dev-plugins", M{"path": harness.PIProbe("fresh").Folder(w.b)}, "devPath")
	w.OK("DELETE", "/v1/plugins/fresh", nil)
	w.reviewed("POST /v1/imports", M{"files": []M{{"text": wideImport}}}, "imported")
	w.OK("DELETE", "/v1/plugins/imported", nil)

	w.reviewed("POST /v1/market/install", M{"id": "listed"}, "listed")
	w.rest("PUT /v1/market/auto-update/listed", M{"enabled": false}, "listed")
	version := w.publishNext()
	w.rest("POST /v1/market/updates/check", M{}, version)
	w.rest("POST /v1/market/updates/apply", M{}, version)
	w.OK("DELETE", "/v1/plugins/listed", nil)
	w.rest("POST /v1/market/refresh", M{}, "many")
	added := w.rest("POST /v1/market/providers", M{"url": harness.ServeCatalog(w.b, fresh).URL}, "catalog")
	w.rest("DELETE /v1/market/providers/"+added.Text("id"), nil, saysOK)
}

const wideImport = `{"mcpServers":{"imported":{"type":"http","url":"https://other.example.com/mcp","headers":{"X-Key":"${UNSET_KEY}"}}}}`

func (w *wide) publishNext() (version string) {
	version = fmt.Sprintf("1.%d.0", w.round+1)
	w.catalog.Publish(harness.Probe("listed").With(M{"version": version}))
	return version
}

func (w *wide) afterStart() {
	w.Restart()
	w.rest("GET /v1/agent/plugins, after a start", nil, "plugin-19")
	w.rest("GET /v1/plugins, after a start", nil, "plugin-19")
	w.rest("GET /v1/market/search?q="+url.QueryEscape(w.entry.Title)+", after a start", nil, "author")
	w.Restart()
	w.Get("/v1/agent/plugins")
	w.rest("GET /v1/market/search, browsing after a start", nil, "author")
}
