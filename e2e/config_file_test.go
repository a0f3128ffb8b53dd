package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"plughost/e2e/harness"
)

func putSetting(t *testing.T, path, text string) string {
	t.Helper()
	harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	t.Parallel()
	const text = "# Mine\r\nlocale = 'ja' # not en\r\n\r\n\"public-url\" = \"http://file.test\"\r\naddr = \"file.invalid:1\"\r\nupdate-interval = 0\r\nscript-heap = 1_024"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	harness.Must(t, err)
	h := harness.Unstarted(t)
	t.Cleanup(h.Stop)
	for _, saved := range []string{"\uFEFF" + text, wide} {
		putSetting(t, filepath.Join(h.Dir, "config.toml"), saved)
		h.Env = []string{"LANG=ko_KR.UTF-8", "PLUGHOST_PUBLIC_URL=http://variable.test", "PLUGHOST_ADDR=variable.invalid:1"}
		h.Serve()
		h.Get("/v1/host").Expect(t, "locale", "ja", "url", "http://variable.test")
		h.Stop()
	}
}

func TestAFaultyConfigurationIsRefusedByFileAndLine(t *testing.T) {
	t.Parallel()
	h := harness.Unstarted(t)
	for text, phrases := range map[string][]string{
		"# Mine\r\n\r\nidle_timout = '5m'\r\nlocale = 7\r\n": {`mine.toml:3: unknown key "idle_timout"; the nearest is "idle-timeout"`, "mine.toml:4: locale must be text"},
		"idle-timeout = 300":            {"mine.toml:1: idle-timeout must be a duration"},
		"idle-timeout = '-5m'":          {"mine.toml:1: idle-timeout must be a duration"},
		"hook-timeout = 0":              {"hook-timeout must be a positive duration"},
		"script-heap = '64'":            {"mine.toml:1: script-heap must be a whole number"},
		"addr = ['a']":                  {"mine.toml:1: addr must be text"},
		"log.level = 'debug'":           {`mine.toml:1: unknown key "log.level"; the nearest is "log-level"`},
		"locale = 'ja'\n[tls]":          {"mine.toml:2: the file has no sections"},
		"\nidle-timeout = 5m":           {"mine.toml:2:", `"5m"`},
		"locale = 'ja'\nlocale = 'ko'":  {"mine.toml:2:", "locale"},
		"vault_key = '" + secret + "'":  {"mine.toml:1:", "PLUGHOST_VAULT_KEY"},
		"log-level = 'loud'":            {"debug, info, warn or error"},
		"log-format = 'xml'":            {"text or json"},
		strings.Repeat("# a\n", 20_000): {"larger than 64 KiB"},
	} {
		output := h.CLI("serve", "--addr", "127.0.0.1:0", "--config", putSetting(t, filepath.Join(h.Home(), "mine.toml"), text))
		expectFailure(t, output, phrases...)
		expectEqual(t, "whether the error quotes the key", strings.Contains(output.Stderr, secret), false)
	}
	expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0", "--config", "absent.toml"), "absent.toml", "no such file")
}

func TestAHostThatACommandStartsReadsTheFile(t *testing.T) {
	t.Parallel()
	h := harness.Unstarted(t)
	putSetting(t, filepath.Join(h.Dir, "config.toml"), "adr = '127.0.0.1:0'")
	expectFailure(t, h.CLI("open", "--print"), `config.toml:1: unknown key "adr"; the nearest is "addr"`)

	named := putSetting(t, filepath.Join(h.Home(), "mine.toml"), "addr = '127.0.0.1:0'\npublic-url = 'http://named.test'")
	h.Env = []string{"PLUGHOST_CONFIG=mine.toml"}
	opened := h.CLI("open", "--print")
	adoptStartedHost(t, h, opened.Stderr)
	expectOutput(t, opened, "http://named.test/#signin=")
	expectOutput(t, h.CLI("connect", "cursor", "--print"), `"--config"`, named)
}

func TestEveryKeyIsDocumentedAndTheExampleLoads(t *testing.T) {
	t.Parallel()
	h := harness.Unstarted(t)
	page, err := os.ReadFile("../docs/operations.md")
	harness.Must(t, err)
	names := func(pattern, text string) map[string]bool {
		found := map[string]bool{}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found[match[1]] = true
		}
		return found
	}
	_, table, _ := strings.Cut(string(page), "| Key | Default | Meaning |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	own, _, _ := strings.Cut(h.CLI("serve", "--help").Stdout, "Global Flags:")
	flags, rows := names(`(?m)^ {6}--([a-z-]+)`, own), names("(?m)^\\| `([a-z-]+)` \\|.+\\|.+\\|$", table)
	expectEqual(t, "whether the help lists addr", flags["addr"], true)
	for name := range flags {
		expectEqual(t, "whether docs/operations.md has a row for "+name, rows[name], true)
	}
	expectEqual(t, "the number of documented keys", len(rows), len(flags))

	_, example, _ := strings.Cut(string(page), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	putSetting(t, filepath.Join(h.Dir, "config.toml"), example)
	t.Cleanup(h.Stop)
	h.Serve()
	h.Get("/v1/host").Expect(t, "url", "https://plughost.example.com")
}

func TestTheConfigurationAndTheTLSKeyAreKeptFromPlugins(t *testing.T) {
	h, certFile, keyFile := startWithTLS(t, time.Now().Add(time.Hour))
	h.Install(probe("p"))
	folder := filepath.Dir(keyFile)
	session := h.NewSession(M{"surface": "headless", "workdir": folder, "permissionMode": "auto"})
	attach := func(path string) harness.Reply {
		return h.Do("POST", "/v1/calls", M{"ghost_id": "p", "tool": "echo", "attachments": []string{path}, "session_id": session})
	}
	// With the same content, only the file's role tells them apart.
	for _, path := range []string{certFile, keyFile, filepath.Join(folder, "host.toml")} {
		putSetting(t, path, gifOf("a"))
	}
	attach(certFile).Expect(t, "ok", "true")
	attach(keyFile).Fails(t, 400, "ATTACHMENT_INVALID")
	attach(filepath.Join(folder, "host.toml")).Fails(t, 400, "ATTACHMENT_INVALID")
}
