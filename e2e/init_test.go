package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestInitImportsAndConnectsAroundABrokenFile(t *testing.T) {
	h := start(t)
	// It needs a value that nobody has given yet, so nothing is started.
	const notes = `"notes": {"command": "sh", "env": {"NOTES_KEY": "${NOTES_KEY}", "OTHER_KEY": "` + secret + `"}}`
	claude := putClientFile(t, h, ".claude.json", `{"numStartups": 3, "mcpServers": {`+notes+`}}`)
	cursor := putClientFile(t, h, ".cursor/mcp.json", "{\n  oops")
	code := putClientFile(t, h, ".config/Code/User/mcp.json", "")
	codex := putClientFile(t, h, ".codex/config.toml", "model = 'm'\n")

	harness.Contains(t, h.CLI("init").Stderr, "no terminal")
	h.Get("/v1/tokens").Expect(t, "tokens.#", "1")
	expectEqual(t, "a file after the refusal", clientFileText(t, code), "")

	output := h.CLI("init", "--yes")
	expectEqual(t, "the exit code", output.Code, 1)
	harness.Contains(t, output.Stderr, "Cursor was left out", "line 2, column 3")
	harness.Contains(t, output.Stdout, "Connected Claude Code", "Connected VS Code", "Connected Codex", "init --remove", "plughost open")
	expectEqual(t, "a secret in the output", strings.Contains(output.Stdout+output.Stderr, secret), false)
	expectEqual(t, "the broken file", clientFileText(t, cursor), "{\n  oops")
	harness.Contains(t, clientFileText(t, claude), notes)
	harness.Contains(t, clientFileText(t, codex), "[mcp_servers.plughost]")
	h.Get("/v1/plugins").Expect(t, "plugins.#.id", `["notes"]`)

	putClientFile(t, h, ".cursor/mcp.json", "\uFEFF// none yet\n")
	expectOutput(t, h.CLI("init", "--yes", "--remove"), "Connected Cursor")
	harness.Parse(clientFileText(t, claude)).Expect(t, "numStartups", "3", "mcpServers.@keys", `["plughost"]`)
	h.Get("/v1/plugins").Expect(t, "plugins.#.id", `["notes"]`)
	h.Get("/v1/tokens").Expect(t, "tokens.#", "5")
	folders, _ := filepath.Glob(filepath.Join(h.Home(), ".config", "Claude*"))
	expectEqual(t, "folders of a client that is not installed", len(folders), 0)
}

func TestInitStartsTheHostOnAMachineWithNoClient(t *testing.T) {
	h := start(t)
	h.Stop()
	h.Env = []string{"PLUGHOST_ADDR=127.0.0.1:0"}
	output := h.CLI("init", "--yes")
	adoptStartedHost(t, h, output.Stderr)
	expectOutput(t, output, "Found no MCP client", "plughost connect claude-code|")
}
