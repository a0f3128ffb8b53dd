package mcpregistry

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"plughost/domain/format"
	"plughost/domain/format/mcpjson"
	"plughost/domain/plugin"
)

func manifestOf(s *serverJSON) (*plugin.Manifest, error) {
	chosen, err := choose(s)
	if err != nil {
		return nil, err
	}
	m, _, err := format.Check(chosen.pkg, "en")
	return m, err
}

func declared(t *testing.T, fields string) (*plugin.Manifest, error) {
	s := serverJSON{Name: "com.example/thing", Version: "1.0.0"}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &s); err != nil {
		t.Fatal(err)
	}
	return manifestOf(&s)
}

func pkg(kind, identifier, version, more string) string {
	return `"packages": [{"registryType": "` + kind + `", "identifier": "` + identifier + `", "version": "` + version + `"` + more + `}]`
}

func npm(more string) string { return pkg("npm", "thing", "1.0.0", ", "+more) }

func TestWhatTheReviewShows(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, tt := range [][2]string{
		{npm(`"runtimeHint": "sh", "runtimeArguments": [{"type": "positional", "value": "-y"}, {"type": "positional", "value": "thing@latest"}]`), "npx -y thing@1.0.0"},
		{pkg("pypi", "thing", "1.0rc1", `, "runtimeArguments": [{"type": "named", "name": "--python", "value": "3.12"}]`), "uvx --python 3.12 thing@1.0rc1"},
		{pkg("nuget", "A.Thing", "0.4.0-beta", `, "packageArguments": [{"type": "positional", "value": "start"}]`), "dnx --yes A.Thing@0.4.0-beta -- start"},
		{pkg("oci", "ghcr.io/a/b:2", "", `, "environmentVariables": [{"name": "KEY", "isRequired": true}]`), "docker run -i --rm -e KEY ghcr.io/a/b:2 KEY needs:KEY"},
		{pkg("oci", "a/b:2@"+digest, "", `, "runtimeArguments": [{"value": "run"}, {"value": "-e"}, {"value": "A=b"}]`), "docker run -i --rm -e A=b a/b@" + digest},
		{
			npm(`"packageArguments": [{"type": "named", "name": "--stdio"}, {"type": "named", "name": "--port", "default": "80", "isRequired": true},
				{"type": "positional", "valueHint": "dir", "format": "filepath", "default": "/etc", "isRequired": true}]`),
			"npx -y thing@1.0.0 --stdio --port ${input:port:-80} ${input:dir} needs:dir",
		},
		{npm(`"environmentVariables": [{"name": "API", "value": "https://a.example/{x}"}, {"name": "HTTPS_PROXY"}]`), "npx -y thing@1.0.0 API=https://a.example/{x}"},
		{
			npm(`"transport": {"type": "stdio"}`) + `, "remotes": [{"type": "sse", "url": "https://a.example/sse"}, {"type": "streamable-http",
				"url": "https://{region}.a.example/{tenant}", "variables": {"region": {"default": "eu"}, "tenant": {}},
				"headers": [{"name": "Authorization", "value": "Bearer {key}", "isSecret": true, "isRequired": true}]}]`,
			"https://eu.a.example/${input:tenant} Authorization=Bearer ${input:key} needs:tenant needs:key",
		},
		{npm(`"transport": {"type": "stdio"}`) + `, "remotes": [{"type": "sse", "url": "http://localhost:3000"}]`, "npx -y thing@1.0.0"},
	} {
		m, err := declared(t, tt[0])
		if err != nil {
			t.Errorf("%s: %v", tt[0], err)
			continue
		}
		access := m.Servers[0].Access()
		shown := slices.Concat([]string{access.URL}, access.Command, access.Variables)
		for _, group := range m.Requirements {
			shown = append(shown, "needs:"+group.AnyOf[0].Key)
		}
		if got := strings.TrimSpace(strings.Join(shown, " ")); got != tt[1] || m.Servers[0].Named || m.Version != "1.0.0" {
			t.Errorf("got %s, want %s", got, tt[1])
		}
	}
}

func TestAKeyIsASecretThoughUnmarked(t *testing.T) {
	for variable, isSecret := range map[string]bool{
		`"name": "ACME_API_KEY"`: true, `"name": "githubToken"`: true, `"name": "PGPASSWORD"`: true, `"name": "KEY"`: true,
		`"name": "PROJECT_KEY"`: false, `"name": "MAX_TOKENS"`: false, `"name": "TOKEN_URL"`: false, `"name": "MONKEY"`: false,
		`"name": "USE_TOKEN", "format": "boolean"`: false, `"name": "END_TOKEN", "default": "end"`: false, `"name": "TOKEN", "choices": ["ETH"]`: false,
	} {
		m, err := declared(t, npm(`"environmentVariables": [{`+variable+`}]`))
		if err != nil || m.Credentials[0].Input.Plain == isSecret {
			t.Errorf("%s: want a secret %v, error %v", variable, isSecret, err)
		}
	}
}

func TestWhatCannotBeRunSaysWhy(t *testing.T) {
	for fields, want := range map[string]string{
		``:                                        "no package and no remote",
		pkg("cargo", "thing", "1.0.0", ""):        "no launcher",
		pkg("npm", "--call=id", "1.0.0", ""):      "not a package's name",
		pkg("npm", "someone/repo", "1.0.0", ""):   "not a package's name",
		pkg("npm", "thing", "npm:other", ""):      "not one exact version",
		pkg("npm", "thing", "latest", ""):         "not one exact version",
		pkg("pypi", "python", "3.12.0", ""):       "an interpreter",
		pkg("oci", "--privileged", "1", ""):       "not an image's name",
		pkg("oci", "a/b:latest", "", ""):          "neither a version's tag",
		pkg("oci", "a/b", "1 x", ""):              "a tag or a digest",
		pkg("mcpb", "https://a.example", "1", ""): "fileSha256",
		pkg("mcpb", "https://a.example/a-win32.mcpb", "1", `, "fileSha256": "`+strings.Repeat("a", 64)+`"`): "another platform",
		npm(`"registryBaseUrl": "https://npm.example"`):                                                     "not in https://registry.npmjs.org",
		npm(`"transport": {"type": "sse"}`):                                                                 "only stdio",
		npm(`"runtimeArguments": [{"type": "named", "name": "--package", "value": "other"}]`):               "argument --package",
		npm(`"runtimeArguments": [{"type": "positional", "value": "other"}]`):                               "argument other",
		npm(`"environmentVariables": [{"name": "NODE_OPTIONS", "default": "--import=x"}]`):                  "variable NODE_OPTIONS",
		npm(`"environmentVariables": [{"name": "npm_config_registry", "value": "x"}]`):                      "variable npm_config_registry",
		`"remotes": [{"type": "sse", "url": "https://10.0.0.1/"}]`:                                          "private",
		`"remotes": [{"type": "sse", "url": "https://{host}/", "variables": {"host": {}}}]`:                 "for the user to fill in",
		`"remotes": [{"type": "sse", "url": "https://a.example", "headers": [{"name": "A B"}]}]`:            "a header's name",
	} {
		if _, err := declared(t, fields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", fields, err, want)
		}
	}
}

func TestOnlyTheVersionChangesWithoutConsent(t *testing.T) {
	const key = `, "environmentVariables": [{"name": "KEY", "isSecret": true}, {"name": "API", "default": "a"}]`
	old, _ := declared(t, pkg("npm", "thing", "1.0.0", key))
	for fields, want := range map[string][2]int{
		pkg("npm", "thing", "2.0.0", key):                                         {0, 0},
		pkg("npm", "other", "1.0.0", key):                                         {1, 2},
		pkg("npm", "thing", "1.0.0", key+`, "packageArguments": [{"value":"x"}]`): {1, 2},
		pkg("npm", "thing", "1.0.0", strings.Replace(key, `"a"`, `"b"`, 1)):       {1, 0},
	} {
		updated, _ := declared(t, fields)
		if wider := updated.Access().Beyond(old.Access()); [2]int{len(wider.Servers), len(wider.Credentials)} != want {
			t.Errorf("%s is wider by %+v", fields, wider)
		}
	}
}

func TestAPublishersTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "{", "}", "${", "input:x", "env:HOME", "userHome", "workspaceFolder", "version", "break", "/", "é", " "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), "")
		m, err := manifestOf(&serverJSON{Name: "a.b/c", Version: "1", Title: text, Packages: []packageJSON{{
			RegistryType: "npm", Identifier: "c", Version: "1.0.0",
			PackageArguments: []input{{Value: text}, {Type: "named", Name: text}}, Environment: []input{{Name: "A", Value: text}},
		}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range []plugin.Template{m.Servers[0].Args[2], m.Servers[0].Args[3], m.Servers[0].Env["A"]} {
			if !slices.Equal(got, plugin.Template{{From: plugin.FromPublisher, Text: text}}) {
				t.Fatalf("got %#v", got)
			}
		}
	})
}

func TestPluginIDsAreShortValidAndApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-zA-Z0-9][a-z.-]{0,30}/(mcp|[a-zA-Z0-9][\w.-]{0,60})`).Draw(t, "name")
		if id := pluginID(name); id != mcpjson.Slug(id) || len(id) > maxStemLength+1+idHashLength || id == pluginID("x"+name) {
			t.Fatalf("got %s", id)
		}
	})
	// Installed plugins are known by it.
	if id := pluginID("io.github.modelcontextprotocol/server-memory"); id != "memory-27zm6x" {
		t.Errorf("got %s", id)
	}
}

func TestRealExamplesOfTheSpecification(t *testing.T) {
	checkout := os.Getenv("PLUGHOST_TEST_MCP_REGISTRY")
	if checkout == "" {
		t.Skip("set PLUGHOST_TEST_MCP_REGISTRY to a checkout of modelcontextprotocol/registry")
	}
	seed, seedErr := os.ReadFile(filepath.Join(checkout, "data/seed.json"))
	page, pageErr := os.ReadFile(filepath.Join(checkout, "docs/reference/server-json/generic-server-json.md"))
	var servers []object
	if err := cmp.Or(seedErr, pageErr, json.Unmarshal(seed, &servers)); err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(page, -1) {
		if example := (object{}); json.Unmarshal(block[1], &example) == nil && example["name"] != nil {
			servers = append(servers, example)
		}
	}
	for _, server := range servers {
		f := newFixture(t, 0)
		f.Publish(server)
		c := f.read(nil)
		if len(c.Entries) != 1 {
			t.Fatal(c.Skipped)
		}
		reason := c.Entries[0].Versions[0].Unsupported
		if t.Log(c.Entries[0].PluginID, reason); reason != "" && !regexp.MustCompile("no launcher|only stdio|no package|another platform").MatchString(reason) {
			t.Errorf("%s: %s", server["name"], reason)
		}
	}
}
