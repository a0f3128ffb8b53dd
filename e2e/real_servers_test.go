package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

// sdkClient calls one tool through the TypeScript SDK, and prints the result.
const sdkClient = `
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
const [url, token, name, args] = process.argv.slice(1);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: "Bearer " + token } } }));
await client.listTools();
console.log(JSON.stringify(await client.callTool({ name, arguments: JSON.parse(args) })));
await client.close();
`

func TestTheReferenceServersAreImportedConfinedAndCalled(t *testing.T) {
	modules := realModules(t)
	h := start(t)
	note, private := clientConfig(t, h, "notes/a.txt", "noted"), clientConfig(t, h, "private/a.txt", "hidden")
	memory := filepath.Join(filepath.Dir(clientConfig(t, h, "kept/README", "")), "memory.jsonl")
	printed := importFile(t, h, 0, clientConfig(t, h, "claude_desktop_config.json", M{"mcpServers": M{
		"everything": M{"command": "node", "args": []string{filepath.Join(modules, "@modelcontextprotocol/server-everything/dist/index.js")}, "env": M{"API_KEY": secret}},
		"filesystem": M{"command": filepath.Join(modules, ".bin/mcp-server-filesystem"), "args": []string{filepath.Dir(note)}},
		"memory":     M{"command": filepath.Join(modules, ".bin/mcp-server-memory"), "env": M{"MEMORY_FILE_PATH": memory}},
	}}))
	t.Log(printed)
	token := h.NewAgent(nil).Token

	run := func(program string, args ...string) harness.JSON {
		t.Helper()
		command := exec.Command(program, args...)
		command.Dir, command.Env, command.Stderr = filepath.Dir(modules), []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, t.Output()
		output, err := command.Output()
		harness.Must(t, err)
		return harness.Parse(string(output))
	}
	bySDK := func(id, tool string, args M) harness.JSON {
		t.Helper()
		encoded, err := json.Marshal(args)
		harness.Must(t, err)
		return run("node", "--input-type=module", "-e", sdkClient, h.URL+"/mcp/plugins/"+id, token, tool, string(encoded))
	}
	byInspector := func(id string, args ...string) harness.JSON {
		t.Helper()
		return run(filepath.Join(modules, ".bin/mcp-inspector"),
			append([]string{"--cli", h.URL + "/mcp/plugins/" + id, "--transport", "http", "--header", "Authorization: Bearer " + token, "--method"}, args...)...)
	}

	bySDK("everything", "get-tiny-image", M{}).Expect(t, `content.#(type=="image").mimeType`, "image/png")
	bySDK("filesystem", "write_file", M{"path": note, "content": "written"}).Expect(t, "isError", "")
	bySDK("memory", "create_entities", M{"entities": []M{{"name": "Ada", "entityType": "person", "observations": []string{}}}}).Expect(t, "isError", "")
	harness.Contains(t, textOfFile(t, memory), "Ada")

	byInspector("everything", "tools/call", "--tool-name", "echo", "--tool-arg", "message=hello").Says(t, "content.0.text", "hello")
	byInspector("everything", "prompts/list").Says(t, "prompts.#.name", "simple-prompt")
	byInspector("filesystem", "tools/call", "--tool-name", "read_text_file", "--tool-arg", "path="+note).Expect(t, "content.0.text", "written")
	byInspector("memory", "tools/call", "--tool-name", "read_graph").Expect(t, "structuredContent.entities.0.name", "Ada")

	h.Call("everything", "get-env", M{}).Says(t, importedText, "API_KEY")
	h.AssertNoLeak(secret)

	// The server itself would allow this folder, so the refusal is the sandbox's.
	importFile(t, h, 0, "--no-grants", clientConfig(t, h, "claude_desktop_config.json", M{"mcpServers": M{
		"filesystem": M{"command": filepath.Join(modules, ".bin/mcp-server-filesystem"), "args": []string{filepath.Dir(note), filepath.Dir(private)}},
	}}))
	h.Call("filesystem", "read_text_file", M{"path": private}).Expect(t, "errorCode", "TOOL_FAILED").Says(t, "message", "EACCES")
}
