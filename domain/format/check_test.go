package format_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"plughost/domain/format"
	"plughost/domain/plugin"
)

func TestCheckReturnsWhatReadDoes(t *testing.T) {
	pkg, err := format.OpenFolder(sample(t))
	check(t, err)
	m, signature, err := format.Check(pkg, "ja")
	check(t, err)
	equal(t, m, read(t, sample(t), "ja"))
	equal(t, signature, plugin.Signature{})
}

func TestOneMistakeIsOneProblem(t *testing.T) {
	const secret, oauth = "/network/secrets/0", "/network/secrets/1/oauth"
	setup := func(item string) string { return `/setup={"requires":[{"anyOf":[` + item + `]}]}` }
	for edit, want := range map[string]string{
		`/id="Notes"`: "id: must be lower-case",
		`/name`:       "name: is required",
		`/name="` + strings.Repeat("😀", 33) + `"`: "name: must have at most 64 characters, not 66",
		`/version=1`:                  "version: must be a string, not a number",
		`/minCindyVersion="1.2"`:      "minCindyVersion: must be a semantic version",
		`/entry="../main.js"`:         "entry: must be a relative path",
		`/entry="Main.js"`:            "entry: needs the file Main.js, but the package spells it main.js",
		`/entry="skills"`:             "entry: needs the file skills, which is a folder",
		`/icon="page.html"`:           "icon: must end in .png",
		`/launch="always"`:            `launch: must be "on-demand" or "resident", not always`,
		`/settingsHeight=10`:          "settingsHeight: must be between 160 and 800",
		`/slots`:                      "slots: is required",
		`/slots/0`:                    `tools: needs "tool" in slots`,
		`/slots/0=7`:                  "slots[0]: must be a string",
		`/slots/-="fs"`:               "slots[10]: must be unique",
		`/command="a b"`:              "command: must be one word",
		`/keywords/0=" a "`:           "keywords[0]: must have 2 to 24 characters",
		`/tools={}`:                   "tools: must be a list, not an object",
		`/tools/0="find"`:             "tools[0]: must be an object",
		`/tools/0/name`:               "tools[0].name: is required",
		`/tools/0/name="constructor"`: "tools[0].name: must not be",
		`/tools/1/name="find"`:        "tools[1].name: must be unique",
		`/tools/0/parameters=[]`:      "tools[0].parameters: must be an object",
		`/tools/0/parameters/x="` + strings.Repeat("a", 16384) + `"`: "parameters: must have at most 16384",
		`/network=[]`:       "network: must be an object",
		`/network/hosts`:    "network.hosts: is required",
		`/network/hosts=[]`: "network.hosts: must have 1 to 8 items",
		`/network/hosts/0="https://api.example.com"`:       "network.hosts[0]: must be a host name",
		`/network/hosts/-="127.0.0.1"`:                     "network.hosts[2]: must be a host name",
		`/network/hosts/-="*.com"`:                         "network.hosts[2]: must be a host name",
		secret + `=7`:                                      "network.secrets[0]: must be an object",
		secret + `/key="API"`:                              "network.secrets[0].key: must be lower-case",
		secret + `/url="javascript:alert(1)"`:              "url: must be an https URL",
		secret + `/inject`:                                 "network.secrets[0].inject: is required",
		secret + `/inject/header="Cookie"`:                 "network.secrets[0].inject.header: must not be Cookie",
		secret + `/inject/format="x"`:                      "format: must contain {value} exactly once",
		secret + `/inject/format="{value}\r\nA: b"`:        "format: must not have a line break",
		secret + `/inject/hosts/0="b.example.com"`:         "inject.hosts[0]: must be an entry of network.hosts",
		secret + `/exchange/ttlSeconds=60.5`:               "ttlSeconds: must be a whole number",
		`/network/secrets/1/source="oauht"`:                "network.secrets[1].source: must be",
		`/network/secrets/1/source`:                        `oauth: is not allowed unless the source is "oauth"`,
		oauth:                                              "network.secrets[1].oauth: is required",
		oauth + `/tokenUrl="https://login.example.com"`:    "tokenUrl: is on login.example.com, which network.hosts does not cover",
		oauth + `/tokenUrl="https://api.example.com:8443"`: "tokenUrl: must use the default https port",
		oauth + `/tokenUrl="https://a@api.example.com"`:    "tokenUrl: must be an https URL",
		oauth + `/extraAuthorizeParams/state="x"`:          "state: is set by the host",
		`/network/connections/0/inject/hosts=["a.b"]`:      "inject.hosts: is not allowed for a connection",
		`/node/entry="main.js"`:                            "node.entry: must be unique",
		`/node/entries=["gone.js"]`:                        "node.entries[0]: needs the file gone.js",
		`/node/secretBindings/0/key="server"`:              "key: must be unique, but server is also used by network.connections[0].key",
		`/node/secretBindings/0/entry="b.js"`:              "entry: must be node.entry or one of",
		`/node/secretBindings/0/methods/0="initialize"`:    "methods[0]: must not be part of the MCP handshake",
		`/cindy={}`:                             "cindy: must declare a capability",
		`/panel/html="gone.html"`:               "panel.html: needs the file gone.html",
		`/locales/en`:                           "locales.en: is required",
		`/locales/fr="fr.json"`:                 "locales.fr: is not a locale",
		`/locales/ko="locales/ja.json"`:         "locales.ko: must be unique",
		`/locales/ko="ghost.json"`:              "locales.ko: must be a file of its own",
		`/locales/ko="ko.json"`:                 "locales.ko: needs the file ko.json",
		`/manual/items/0/dir="locales"`:         "manual.items[0].dir: overlaps locales/en.json",
		`/skill/items/0/dir="guide"`:            "skill.items[0].dir: needs the file guide/SKILL.md",
		`/skill/items/0/name="other"`:           "SKILL.md: name: must equal skill.items[0].name",
		`/setup={}`:                             "setup.requires: is required",
		setup(`"api_key"`):                      `anyOf[0]: must be "secret:<key>"`,
		setup(`"secret:gone"`):                  "names secret:gone, which the manifest does not declare",
		setup(`"secret:server"`):                `must be written "connection:server"`,
		setup(`"secret:borrowed"`):              "names a binding with oauthSecret",
		setup(`{"kv":"__proto__","label":"x"}`): "anyOf[0].kv: must not be",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := checkFolder(t, sample(t, edit))
			wantProblems(t, err, plugin.CodeManifestInvalid, want)
		})
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	files := sample(t, `/schemaVersion=3`, `/id=""`, `/notify=false`, `/settingsHtml`, `/settingsHeight`)
	files["locales/ja.json"] = file(`{"name":5}`)
	files["guide/a.txt"] = file("")
	_, err := checkFolder(t, files)
	wantProblems(t, err, plugin.CodeManifestInvalid, "id: must not be blank", "minCindyVersion: is required", "slots: is not allowed",
		"settingsHtml: is required", "notify: must be true", "locales/ja.json: name:", "guide/a.txt:")
}

func TestCheckJudgesEachFile(t *testing.T) {
	link := &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("page.html")}
	for _, tt := range []struct {
		name string
		file *fstest.MapFile
		want string
	}{
		{"main.js", link, "entry: needs the file main.js, but main.js is a link"},
		{"guide/more.md", link, "guide/more.md: is a link"},
		{"icon.png", file(strings.Repeat("a", 512<<10+1)), "larger than 512 KiB"},
		{"locales/ja.json", file("{"), "locales/ja.json: is not valid JSON"},
		{"locales/ja.json", file(strings.Repeat(" ", 64<<10+1)), "locales/ja.json: is too large"},
		{"locales/ja.json", file(`{"tools":{"gone":{"description":"x"}}}`), "tools.gone: names something that ghost.json does not declare"},
		{"locales/ja.json", file(`{"tools":{"find":{"description":"x","parameters":{"":{"title":"x"}}}}}`), "title: translates a text that ghost.json does not have"},
		{"locales/ja.json", file(`{"network":{"secrets":{"account":{"label":"x","hint":"x"}}}}`), "account.hint: translates a text"},
		{"locales/ja.json", file(`{"setup":{"kv":{"gone":{"label":"x"}}}}`), "setup.kv.gone: names something"},
		{"skills/filing/SKILL.md", file("# Filing\n---\n"), "must start with YAML frontmatter"},
		{"skills/filing/SKILL.md", file("---\nname: filing\ndescription: a: b\n---"), "line 3"},
		{"skills/filing/SKILL.md", file("\ufeff---\r\nname: filing\r\ndescription: Other\r\n---\r\n"), "description: must equal"},
	} {
		files := sample(t)
		files[tt.name] = tt.file
		_, err := checkFolder(t, files)
		wantProblems(t, err, plugin.CodeManifestInvalid, tt.want)
	}
}

func TestLimitsDependOnTheNodeWorker(t *testing.T) {
	large := &fstest.MapFile{Data: make([]byte, 32<<20)}
	for cause, grow := range map[string]func(fstest.MapFS){
		"32 MiB": func(files fstest.MapFS) { files["large"] = large },
		"256 files": func(files fstest.MapFS) {
			for i := range 255 {
				files[fmt.Sprint(i)] = file("")
			}
		},
	} {
		without, with := alone(minimal), sample(t)
		grow(without)
		grow(with)
		_, err := checkFolder(t, without)
		wantError(t, err, plugin.CodeTooLarge, cause)
		_, err = checkFolder(t, with)
		check(t, err)
	}
	stored := named("large", string(large.Data[:8<<20]))
	stored.Method = 0
	pkg, err := openZip(zipOf(t, named("ghost.json", minimal), named("main.js", ""), stored))
	check(t, err)
	_, _, err = format.Check(pkg, "en")
	wantError(t, err, plugin.CodeTooLarge, "8 MiB")
}

func TestCheckRefusesTheDesktopsStateFiles(t *testing.T) {
	pkg, err := openZip(zipOf(t, named("ghost.json", minimal), named("main.js", ""), named(".cindy-trust.json", "{}")))
	check(t, err)
	_, _, err = format.Check(pkg, "en")
	wantProblems(t, err, plugin.CodePackageInvalid, ".cindy-trust.json: belongs to an installed copy")
}
