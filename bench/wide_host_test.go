package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/routers/legacy"

	"plughost/e2e/harness"
)

const (
	// wideTools brings a probe to the 16 tools that a ghost may have.
	wideTools = 9
	megabytes = 5_000_000
)

// wideTexts are repeated to 5 MB each.
var wideTexts = []struct{ name, unit string }{
	{"ASCII", "plain words, "}, {"Chinese", "插件在沙箱里运行，"}, {"escapes", "\"a\"\\\t<b>\n"},
	{"nested JSON", `{"id":12345,"user":{"name":"第一","tags":["a",["b"]]},"ok":true},`},
}

func wideText(unit string) string { return strings.Repeat(unit, megabytes/len(unit)) }

func wideGhost(id string, entries []searchEntry, secrets ...M) harness.Ghost {
	g := harness.Probe(id, secrets...)
	for i, e := range entries {
		g.Manifest["tools"] = append(g.Manifest["tools"].([]M), M{
			"name": fmt.Sprint("tool_", i), "description": e.Description,
			"parameters": M{"type": "object", "properties": M{"text": M{"type": "string", "description": e.Title}, "page": M{"type": "integer"}}},
		})
	}
	return g.With(M{
		"fs": true, "badge": true, "card": M{}, "panel": M{"html": "settings.html"},
		"manual": M{"items": []M{{"dir": "manual", "name": "guide", "description": "How to use it."}}},
		"skill":  M{"items": []M{{"dir": "skill", "name": "filing", "description": "Files things."}}},
	}).WithFile("manual/MANUAL.md", strings.Repeat("A step. 第一步。\n", 1000)).
		WithFile("skill/SKILL.md", "---\nname: filing\ndescription: Files things.\n---\n"+strings.Repeat("A step.\n", 500))
}

// newWide has, for each step of scale, 12 ghosts, 4 PI plugins, 4 MCP servers, 2,000 entries in the market, 20 tokens
// and sessions, and 500 files in a project. Beside them are the few plugins that the requests name.
func newWide(b *testing.B, scale int) *wide {
	contract := *harness.Contract()
	contract.Servers = nil
	router, err := legacy.NewRouter(&contract)
	harness.Must(b, err)
	w := &wide{Host: harness.Start(b), b: b, scale: scale, samples: map[string][]time.Duration{}, router: router, work: b.TempDir()}
	w.commands, w.team = w.commandsUnder(), newWideTeam(b, 100*scale)
	entries := searchEntries(rand.New(rand.NewPCG(rand.Uint64(), 0)), prose(b), 2000*scale)
	w.entry, w.catalog = entries[1], harness.ServeCatalog(b, harness.Probe("listed"))
	w.RemovePreconfigured()
	w.AddProvider("many", writeCatalogue(b, entries))
	w.AddProvider("team", w.catalog.URL)
	remote := harness.ServeFixture(b, "2025-11-25")
	for i := range 20 * scale {
		switch id, own := fmt.Sprint("plugin-", i), entries[i*wideTools:][:wideTools]; {
		case i%5 == 0:
			installSearchable(b, w.Host, id, own)
		case i%10 == 1:
			w.InstallServer(id, M{"type": "http", "url": remote.URL})
		case i%10 == 6:
			w.InstallServer(id, harness.Fixture(b))
		default:
			w.Install(wideGhost(id, own, harness.Key("token")))
			w.SaveSecret(id, "token", benchKey)
		}
		w.NewAgent(nil).NewSession(M{})
	}
	w.installNamed(entries[:wideTools])
	for i := range 500 * scale {
		dir := filepath.Join(w.work, fmt.Sprint("folder-", i/10))
		harness.Must(b, os.MkdirAll(dir, 0o700))
		harness.Must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".txt")), nil, 0o600))
	}
	w.session = w.NewSession(M{"workdir": w.work, "permissionMode": "auto"})
	return w
}

func (w *wide) installNamed(entries []searchEntry) {
	everywhere := M{"scope": []string{"folder-*/**", "out/**"}}
	w.Install(harness.PIProbe("desk", "fs.read", "fs.write", "notify").With(M{"fs": M{"read": everywhere, "write": everywhere}}))
	w.Install(wideGhost("keyed", entries, harness.Key("token")))
	w.SaveSecret("keyed", "token", benchKey)
	w.Call("keyed", "run", M{"code": `for (let i = 0; i < 500; i++) console.log("line", i)`})
	w.Install(wideGhost("signed", nil, harness.SignIn("account", nil)))
	w.Install(wideGhost("unset", nil, harness.Key("token")))
	other := wideGhost("other", nil, harness.SignIn("account", nil))
	other.Manifest["network"].(M)["connections"] = []M{{"key": "server", "label": "Server", "inject": M{"header": "Private-Token", "format": "{value}"}}}
	w.Install(other)
	for _, example := range []string{"timer", "github"} {
		harness.Contains(w.b, w.CLI("install", example, "--yes").Stdout, "Installed")
	}
	w.provider = w.NewProvider(harness.AuthHost)
	w.provider.SignIn(w.OK("POST", "/v1/plugins/signed/oauth/account/connect", nil).Text("openUrl"), "ada@example.com")
	bodies := map[string]string{"/small": `{"answer":42}`, "/picture": "\x89PNG\r\n\x1a\n" + wideText("picture")}
	for i, text := range wideTexts {
		bodies[fmt.Sprint("/", i)] = wideText(text.unit)
	}
	w.Net.Handle(harness.APIHost, func(reply http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+benchKey && w.provider.Accepts(r) == nil {
			reply.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(reply, bodies[r.URL.Path])
	})
}
