package format_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"plughost/domain/format"
	"plughost/domain/plugin"
)

func TestReadFillsTheModel(t *testing.T) {
	hosts := []plugin.HostPattern{"api.example.com", "*.login.example.com"}
	equal(t, read(t, sample(t), "en"), &plugin.Manifest{
		Format: "ghost", DefaultApproval: plugin.ApprovalAllow, ID: "cindy-notes", Name: "Notes", Version: "1.0", Author: "Example", Icon: "icon.png",
		Description: "Finds your notes.", WhenToUse: "When asked about notes.", Command: "notes", Keywords: []string{"notes", "memo"},
		Permissions: []plugin.Permission{"tools", "panel", "cards", "cards.links", "preview", "network", "node", "models", "badge", "files", "skills"},
		Hosts:       hosts, PreviewHosts: []plugin.HostPattern{"localhost"},
		Models: []string{"image.generate", "image.edit", "text.oneshot"},
		Credentials: []plugin.Credential{
			{
				Key: "api_key", Kind: plugin.CredentialSecret, Label: "API key", Hint: "From your profile.", HelpURL: "https://example.com/keys",
				Inject: &plugin.Injection{Header: "X-Key", Format: "{value}", Hosts: hosts[:1]},
				Exchange: &plugin.Exchange{
					URL: "https://api.example.com/token", BodyFormat: `{"key":"{value}"}`, ContentType: "application/json", TokenPath: "data.token", TTL: time.Hour,
				},
			},
			{
				Key: "account", Kind: plugin.CredentialOAuth, Label: "Account", Lent: true,
				Inject: &plugin.Injection{Header: "Authorization", Format: "Bearer {value}", Hosts: hosts},
				OAuth: &plugin.OAuth{
					AuthorizeURL: "https://eu.login.example.com/authorize", TokenURL: "https://api.example.com/oauth", ClientID: "client",
					Scopes: []string{"read"}, ScopeDelimiter: " ", PKCE: true, ExtraParams: map[string]string{"prompt": "consent"},
					Identity: &plugin.Identity{URL: "https://api.example.com/me", LabelPath: "email", DisplayTemplate: "@{user.name}"},
				},
			},
			{Key: "server", Kind: plugin.CredentialConnection, Label: "Server", Inject: &plugin.Injection{Header: "Token", Format: "{value}"}, MaxConnections: 8},
			{Key: "password", Kind: plugin.CredentialSecret, Label: "Password"},
		},
		Requirements: []plugin.Group{
			{ID: "manifest:1", AnyOf: []plugin.Requirement{
				{Ref: "secret:api_key", Kind: plugin.RequireSecret, Key: "api_key", Label: "API key", Hint: "From your profile."},
				{Ref: "secret:account", Kind: plugin.RequireOAuth, Key: "account", Label: "Account"},
				{Ref: "secret:password", Kind: plugin.RequireSecret, Key: "password", Label: "Password"},
				{Ref: "connection:server", Kind: plugin.RequireConnection, Key: "server", Label: "Server"},
			}},
			{ID: "host:client_config:model-provider", AnyOf: []plugin.Requirement{{
				Ref: "client_config:model-provider", Kind: plugin.RequireClientConfig, Label: "Model provider",
				Models: []plugin.ModelKind{plugin.ModelImage, plugin.ModelText},
			}}},
		},
		Tools: []plugin.Tool{
			{Name: "find", Description: "Finds a note.", Parameters: parameters("Words <b>or</b> https://a.example/*", "Number")},
			{Name: "erase", Description: "Erases a note.", AlwaysAsk: true},
		},
		Manuals:      []plugin.Document{{Name: "guide", Description: "How to search.", Dir: "guide"}},
		Skills:       []plugin.Document{{Name: "filing", Description: "Filing: where notes go.", Dir: "skills/filing"}},
		SettingsPage: &plugin.Page{Path: "page.html", Height: 240},
		Panel:        &plugin.Page{Path: "page.html", Title: "Board"},
		Runtime: plugin.Runtime{
			Entry: "main.js", Facade: "cindy", CallTimeout: 330 * time.Second, CallLimit: 30 * time.Minute,
			TimeoutCode: plugin.CodeTimeout, CrashCode: plugin.CodeGhostCrashed,
		},
		Native: &plugin.Native{Network: plugin.NetworkOpen},
		Workers: &plugin.Workers{Entry: "worker.cjs", MCP: true, Idle: 2 * time.Minute, Bindings: []plugin.Binding{
			{Name: "password", Credential: "password", Entry: "worker.cjs", Methods: []string{"tools/call"}},
			{Name: "borrowed", Credential: "account", Entry: "worker.cjs", Methods: []string{"tools/call"}},
		}},
	})
}

func parameters(description, title string) []byte {
	return []byte(`{"type":"object","properties":{"query":{"type":"string","description":"` + description +
		`"},"id":{"maximum":9007199254740993,"multipleOf":0.10,"anyOf":[{"title":"` + title + `"}]}}}`)
}

func TestReadLocalises(t *testing.T) {
	files := sample(t, `/setup={"requires":[{"anyOf":["secret:api_key","connection:server"]},{"anyOf":[{"kv":"team","label":"Team"},"secret:password"]}]}`)
	files["locales/ja.json"] = edited(t, files["locales/ja.json"], `/setup={"kv":{"team":{"label":"チーム"}}}`)
	m := read(t, files, "ja")
	equal(t, []string{m.Name, m.Description, m.Panel.Title, m.Tools[0].Description, m.Tools[1].Description, m.Credentials[0].Hint},
		[]string{"ノート", "Finds notes.", "ボード", "ノートを探します。", "Erases a note.", "プロフィールから。"})
	equal(t, string(m.Tools[0].Parameters), string(parameters("検索語", "番号")))
	equal(t, requirements(m), []string{
		"manifest:1 secret:api_key API キー", "manifest:1 connection:server サーバー", "manifest:2 kv:team チーム",
		"manifest:2 secret:password パスワード", "host:client_config:model-provider client_config:model-provider モデルプロバイダー",
	})
	equal(t, read(t, files, "ko").Description, "Finds your notes.")
}

func requirements(m *plugin.Manifest) (lines []string) {
	for _, group := range m.Requirements {
		for _, item := range group.AnyOf {
			lines = append(lines, group.ID+" "+item.Ref+" "+item.Label)
		}
	}
	return lines
}

func TestReadSurvivesDamagedFiles(t *testing.T) {
	files := sample(t)
	files["locales/ja.json"] = file(`{"name":"ノート","tools":7}`)
	delete(files, "icon.png")
	delete(files, "guide/MANUAL.md")
	equal(t, read(t, files, "ja").Name, "Notes")
}

func TestF13UntidyFilesReadLikeCleanOnes(t *testing.T) {
	for name, untidy := range map[string]func(string) string{
		"BOM":             func(s string) string { return "\ufeff" + s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"comments":        func(s string) string { return "/* a { */" + strings.ReplaceAll(s, "\n", " // \"b\n") + "// last" },
		"trailing commas": func(s string) string { return strings.NewReplacer("\n}", ",\n}", "}]", "},]").Replace(s) },
		"escapes":         func(s string) string { return strings.ReplaceAll(s, "Number", `\u004eumber`) },
		"UTF-16": func(s string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			check(t, err)
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := sample(t)
			for _, name := range []string{"ghost.json", "locales/ja.json"} {
				files[name] = file(untidy(string(files[name].Data)))
			}
			equal(t, read(t, files, "ja"), read(t, sample(t), "ja"))
			equal(t, read(t, files, "en"), read(t, sample(t), "en"))
		})
	}
}

func TestReadRefusesBrokenJSON(t *testing.T) {
	for want, text := range map[string]string{
		"ghost.json: is not valid JSON: line 3, column 3":                "{\n  \"id\": \"a\"\n  \"name\": \"b\"\n}",
		"a[0].b: is a duplicate key: it appears again at line 2":         "{\"a\":[{\"b\":1,\n\"b\":2}]}",
		"name: is not valid JSON: line 1, column 13: invalid UTF-8":      "{\"name\":\"caf\xe9\"}",
		"ghost.json: is empty":                                           " \n",
		"ghost.json: must be an object, not a list":                      "[]",
		"is nested too deeply: line 1, column 69: the limit is 64":       `{"a":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}",
		"is nested too deeply, or holds more":                            "/**/" + strings.Repeat("[", 200_000),
		"schemaVersion: is 4, but this host reads only versions 2 and 3": `{"schemaVersion":4}`,
		"schemaVersion: is required":                                     `{}`,
	} {
		_, err := format.Read(alone(text), "en")
		wantProblems(t, err, plugin.CodeManifestInvalid, want)
	}
	_, err := format.Read(alone(minimal+strings.Repeat(" ", 256<<10)), "en")
	wantProblems(t, err, plugin.CodeTooLarge, "the limit is 256 KiB")
}

func unavailable(m *plugin.Manifest) (names []string) {
	for _, u := range m.Unavailable {
		names = append(names, u.Name)
	}
	return names
}

func TestWhatTheHostLacksInstallsAndGrantsNothing(t *testing.T) {
	m := read(t, sample(t, `/minCindyVersion="99.0.0"`, `/$schema="x"`, `/readme={"en":"README.md"}`, `/future=1`, `/notify=true`,
		`/slots/-="teleport"`, `/slots/-="library"`, `/slots/-="agent"`, `/slots/-="subscribe"`, `/subscribe={"topics":["turn"]}`,
		`/node/env={"A":"b"}`, `/cindy={"video":["edit"],"image":["upscale"],"smell":{}}`,
		`/network/secrets/0/exchange`, `/network/secrets/0/source="login-email"`, `/network/secrets/1/oauth/tokenBroker="cloud"`), "en")
	equal(t, unavailable(m), []string{
		"teleport", "secret:api_key", "network.secrets[1].oauth.tokenBroker", "node.env", "cindy.video.edit", "cindy.image.upscale",
		"cindy.smell", "notify", "library", "agent", "subscribe.topics.turn", "future",
	})
	equal(t, m.Has(plugin.PermissionModels) || m.Has(plugin.PermissionNotify), false)
	equal(t, m.Credential("api_key").Kind, plugin.CredentialUnavailable)
	equal(t, m.Credential("account").OAuth.ClientID, "")
	equal(t, requirements(m), []string{"manifest:1 secret:account Account", "manifest:1 secret:password Password", "manifest:1 connection:server Server"})
}

func TestVersion2Legacies(t *testing.T) {
	m := read(t, sample(t, `/cindy`, `/model={"embed":["text"]}`, `/slots/6="model"`, `/preview`,
		`/network/secrets/0/source="gh-cli"`, `/setup={"requires":[{"anyOf":["secret:api_key"]}]}`), "en")
	equal(t, m.Requirements[0].AnyOf[0].Kind, plugin.RequireSecret)
	equal(t, m.Requirements[1].AnyOf[0].Models, []plugin.ModelKind{plugin.ModelEmbedding})
	equal(t, m.Has(plugin.PermissionPreview), false)
	equal(t, unavailable(m), nil)
}

func TestVersion3DeclaresByField(t *testing.T) {
	m := read(t, sample(t, `/schemaVersion=3`, `/minCindyVersion="0.1.91"`, `/slots`, `/network`, `/node`, `/cindy`, `/skill`, `/preview`,
		`/card={}`, `/sessionContext=true`, `/workspace=true`, `/launch="resident"`, `/model={"text":["oneshot"]}`, `/mainView={"html":"page.html"}`,
		`/mcpApps={"ui":{"tools":{"find":{"visibility":["app","model"]},"erase":{"visibility":["app"]}}}}`), "en")
	equal(t, m.Permissions, []plugin.Permission{"tools", "panel", "cards", "session-context"})
	equal(t, unavailable(m), []string{"workspace", "model", "mainView", "mcpApps"})
	equal(t, []bool{m.Tool("find") != nil, m.Tool("erase") != nil, m.Runtime.Resident}, []bool{true, false, true})
	equal(t, m.Requirements, nil)
}

func BenchmarkRead(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		read(b, os.DirFS("testdata/notes"), "ja")
	}
}
