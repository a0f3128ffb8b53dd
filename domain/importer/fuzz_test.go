package importer

import (
	"io/fs"
	"strings"
	"testing"

	"plughost/domain/format"
	"plughost/domain/format/clientconfig"
	"plughost/domain/plugin"
)

func FuzzAClientsFileIsImportedOrExplained(f *testing.F) {
	for _, seed := range []string{
		`{"mcpServers":{"a":{"command":"npx","args":["--token=${T:-x}","redis://:pw@cache"],"env":{"KEY":"${env:K}"},"cwd":"${workspaceFolder}"}},} // end`,
		`{"inputs":[{"id":"k","password":true}],"servers":{"a":{"url":"https://a.example/?key=%zz${input:k}","headers":{"Authorization":"Bearer a"}}}}`,
		`{"projects":{"/p":{"mcpServers":{"a":{"type":"sse","url":"https://me:pw@a.example"}},"disabledMcpServers":["a"]}},"history":[]}`,
		"[mcp_servers.a]\ncommand = 'x'\nenv_vars = ['A']\ntool_timeout_sec = 1.5\n[mcp_servers.b]\nurl = 'https://a.example'\nbearer_token_env_var = 'T'\n",
	} {
		for place := range uint8(4) {
			f.Add(seed, place)
		}
	}
	places := []string{"", "/home/.claude.json", "/p/.vscode/mcp.json", "/home/claude_desktop_config.json"}
	f.Fuzz(func(t *testing.T, text string, place uint8) {
		file := clientconfig.File{Path: places[int(place)%len(places)], Text: text}
		entries, err := clientconfig.Read(file.Trimmed(), clientconfig.Surroundings{Home: "/home"})
		if err != nil && plugin.CodeOf(err) == plugin.CodeInternal {
			t.Fatal(err)
		}
		for _, entry := range entries {
			if entry.Problem != "" || entry.Own {
				continue
			}
			pkg, err := seal(entry, Folders{}).pack("s")
			if err == nil {
				_, _, err = format.Check(pkg, "en")
			}
			if err != nil && plugin.CodeOf(err) == plugin.CodeInternal {
				t.Fatalf("%s: %v", entry.Name, err)
			}
		}
	})
}

func FuzzSealingLosesNothingAndStoresNoSecret(f *testing.F) {
	for _, seed := range [][2]string{
		{"--api-key", "a b"}, {"-c", `TOKEN=abc run --secret 'a b'`}, {"mongodb://me:p@ss@db/x?api_key=k", `{"apiKey":"a\"b"}`}, {"${input:a}", "$ghp_abcdefghijklmnop{userHome}"},
		{"${$}", "${/}"},
	} {
		f.Add(seed[0], seed[1])
	}
	const mark = "-marked"
	f.Fuzz(func(t *testing.T, first, second string) {
		if both := first + " " + second; strings.ToValidUTF8(both, "") != both || strings.Contains(both, "\x00") || strings.Contains(both, mark) || len(both) > 500 {
			return
		}
		want := []string{first, second, first + mark, "x" + second}
		s := sealOne(t, map[string]any{"command": "x", "cwd": want[3], "args": want[:2], "env": map[string]string{"token": want[2]}})
		pkg, err := s.pack("s")
		if err != nil {
			t.Fatal(err)
		}
		m, err := format.Read(pkg, "en")
		if err != nil {
			t.Fatal(err)
		}
		for i, template := range append(m.Servers[0].Args, m.Servers[0].Env["token"], m.Servers[0].Dir) {
			var got strings.Builder
			for _, part := range template {
				if part.From != plugin.FromText {
					part.Text = s.values[part.Text]
				}
				got.WriteString(part.Text)
			}
			if got.String() != want[i] {
				t.Fatalf("got %q, want %q", got.String(), want[i])
			}
		}
		if text, _ := fs.ReadFile(pkg, "mcp.json"); strings.Contains(string(text), mark) {
			t.Fatalf("the package holds a value: %s", text)
		}
	})
}
