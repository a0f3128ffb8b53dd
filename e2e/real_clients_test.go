package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// realClients is a host with plugin "p", and the npm programs that are to reach it.
type realClients struct {
	*harness.Host
	t       *testing.T
	modules string
}

func realModules(t *testing.T) string {
	return realCheckout(t, "PLUGHOST_REAL_NPM", "the node_modules that docs/testing.md describes")
}

func startRealClients(t *testing.T) realClients {
	modules := realModules(t)
	h := start(t)
	h.Install(probe("p"))
	h.Env = []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1"}
	return realClients{h, t, modules}
}

// run has the host's throwaway home, and its stand-in for the internet.
func (r realClients) run(program string, args ...string) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), harness.Patience)
	defer cancel()
	if program != "node" {
		program = filepath.Join(r.modules, ".bin", program)
	}
	command := exec.CommandContext(ctx, program, args...)
	var stderr strings.Builder
	command.Env, command.Dir, command.Stderr = r.Command().Env, r.Home(), &stderr
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s%s", program, err, output, &stderr)
	}
	return string(output)
}

func TestRealClientsClaudeCode(t *testing.T) {
	r := startRealClients(t)
	for _, moved := range []string{"UNUSED=", "CLAUDE_CONFIG_DIR=" + t.TempDir()} {
		r.Env = append(r.Env, moved)
		expectOutput(t, r.CLI("connect", "claude-code", "--yes"), "Connected")
		harness.Contains(t, r.run("claude", "mcp", "list"), "plughost: ", "Connected")
		harness.Contains(t, r.run("claude", "mcp", "get", "plughost"), "User config", "Timeout: 3600000ms")
		expectOutput(t, r.CLI("disconnect", "claude-code"), "Disconnected")
		harness.Contains(t, r.run("claude", "mcp", "list"), "No MCP servers")
	}
}

func TestRealClientsCodex(t *testing.T) {
	r := startRealClients(t)
	putClientFile(t, r.Host, ".codex/config.toml", "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n")
	expectOutput(t, r.CLI("connect", "codex"), "Connected")
	harness.Parse(r.run("codex", "mcp", "get", "plughost", "--json")).
		Expect(t, "enabled", "true", "transport.command", r.Command().Path, "transport.args.0", "mcp", "tool_timeout_sec", "3600")

	// Codex rewrites the table in its own way, and the entry must still come out whole.
	r.run("codex", "mcp", "add", "other", "--", "true")
	harness.Parse(r.run("codex", "mcp", "list", "--json")).Expect(t, "#.name", `["other","plughost"]`)
	expectOutput(t, r.CLI("disconnect", "codex"), "Disconnected")
	harness.Parse(r.run("codex", "mcp", "list", "--json")).Expect(t, "#.name", `["other"]`)
}

func TestRealClientsInspector(t *testing.T) {
	r := startRealClients(t)
	file := filepath.Join(t.TempDir(), "mcp.json")
	expectOutput(t, r.CLI("connect", "claude-desktop", "--file", file, "--endpoint", "tools"), "Connected")
	result := r.run("mcp-inspector", "--cli", "--config", file, "--server", "plughost",
		"--method", "tools/call", "--tool-name", "plugin_p_echo", "--tool-arg", "said=hello")
	harness.Parse(result).Says(t, "content.0.text", `"said":"hello"`)
}

const realSDKScript = `
const [modules, name, stdio, options, command, dir] = process.argv.slice(1);
const load = require("node:module").createRequire(modules + "/");
(async () => {
  const client = new (load(name).Client)({ name: "test", version: "1" }, JSON.parse(options));
  await client.connect(new (load(stdio).StdioClientTransport)({ command, args: ["mcp", "--endpoint", "tools", "--data-dir", dir] }));
  const { tools } = await client.listTools();
  const result = await client.callTool({ name: "plugin_p_echo", arguments: { said: "hello" } });
  console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), result, revision: client.getNegotiatedProtocolVersion?.() }));
  await client.close();
})();`

func TestRealClientsTypeScriptSDK(t *testing.T) {
	r := startRealClients(t)
	const v1, v2 = "@modelcontextprotocol/sdk/client/", "@modelcontextprotocol/client"
	for _, c := range []struct{ name, stdio, options, revision string }{
		{v1 + "index.js", v1 + "stdio.js", "{}", ""},
		{v2, v2 + "/stdio", `{"versionNegotiation":{"mode":"auto"}}`, newRevision},
	} {
		harness.Parse(r.run("node", "-e", realSDKScript, r.modules, c.name, c.stdio, c.options, r.Command().Path, r.Dir)).
			Says(t, "tools", "ghost_call", "plugin_p_echo").Says(t, "result.content.0.text", `"said":"hello"`).Expect(t, "revision", c.revision)
	}
}
