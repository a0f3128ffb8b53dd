package e2e

import (
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"plughost/e2e/harness"
)

// withTools gives a probe with further tools, from a list of their definitions. Each answers with its plugin's id and its name.
func withTools(id, definitions string) harness.Ghost {
	return harness.PIProbe(id).WithFile("main.js", harness.PIProbeScript+`
		const loadProbe = module.exports.onLoad;
		module.exports.onLoad = async () => {
			for (const t of `+definitions+`)
				await pi.agent.registerTool({ description: "A tool.", risk: "low", ...t, execute: () => "`+id+` " + t.name });
			await loadProbe();
		};`)
}

func directMessage(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}

func callDirectly(raw *harness.Client, name, arguments string) harness.JSON {
	return harness.Parse(raw.OK("POST", "/mcp/tools", directMessage(name, arguments)).Text("result.content.0.text"))
}

func listDirectly(raw *harness.Client, params M) harness.Reply {
	return raw.OK("POST", "/mcp/tools", M{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": params})
}

const pluginToolNames = `result.tools.#(name%"plugin_*")#.name`

func TestPluginsToolsAreListedAndCalledByName(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	installLoaded(t, h, withTools("demo.workspace-notes", `[
		{ name: "save_note", risk: "high" },
		{ name: "either", schema: { anyOf: [{ properties: { a: { type: "string" } } }, { properties: { b: { type: "number" } } }] } }]`))
	agent, ctx := h.NewAgent(nil), context.Background()
	for _, revision := range []string{oldRevision, newRevision} {
		authorized := &http.Client{Transport: &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: agent.Token})}}
		client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx,
			&mcp.StreamableClientTransport{Endpoint: h.URL + "/mcp/tools", HTTPClient: authorized}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		harness.Must(t, err)
		definitions, description := toolsOf(t, &harness.MCP{ClientSession: client})
		harness.Contains(t, description, "<ghost-roster>")
		definitions.Expect(t, `#(name=="plugin_demo_workspace_notes_either").annotations`, "",
			`#(name=="plugin_demo_workspace_notes_either").inputSchema`, `{"properties":{"a":{"type":"string"},"b":{"type":"number"}},"type":"object"}`,
			`#(name=="plugin_demo_workspace_notes_save_note").description`, "A tool.", `#(name=="plugin_demo_workspace_notes_save_note").annotations`, "",
			`#(name=="plugin_p_echo").inputSchema.type`, "object")
		result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "plugin_demo_workspace_notes_echo", Arguments: M{"n": 1}})
		harness.Must(t, err)
		expectEqual(t, "the result", result.Content[0].(*mcp.TextContent).Text, `{"ok":true,"result":{"n":1}}`)
		harness.Must(t, client.Close())
	}

	raw := agent.RawMCP()
	// The fields of ghost_call are a tool's own here.
	const own = `{"tool":7,"args":"x","dir":"/","mark":"a"}`
	callDirectly(raw, "plugin_p_echo", own).Expect(t, "result", own)
	callDirectly(raw, "plugin_p_echo", `["b"]`).Expect(t, "errorCode", "INVALID_REQUEST")
	raw.OK("POST", "/mcp/tools", "["+directMessage("plugin_p_echo", `{"mark":"c"}`)+"]").Says(t, "0.result.content.0.text", `"c"`)
	for name, arguments := range map[string]string{"ghost_call": `{"ghost_id":"p","tool":"echo","args":{"mark":"d"}}`, "plugin_p_echo": `{"mark":"d"}`} {
		raw.OK("POST", "/mcp/tools", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":`+arguments+`,"name":"`+name+`"}}`)
	}
	expectEqual(t, "the status of a doubled key", raw.Do("POST", "/mcp/tools", directMessage("plugin_p_echo", `{"mark":"e","mark":"f"}`)).Status, 400)
	raw.Do("POST", "/mcp", directMessage("plugin_p_echo", `{"mark":"g"}`)).Expect(t, "error.code", "-32602")
	expectRan(t, h, `["a","c","d","d"]`)
	callDirectly(raw, "plugin_demo_workspace_notes_save_note", "{}").Expect(t, "errorCode", "APPROVAL_REQUIRED")
}

func TestOnlyAToolThatTheCallerIsShownHasAName(t *testing.T) {
	h := start(t)
	installLoaded(t, h, harness.PIProbe("a"))
	installLoaded(t, h, harness.PIProbe("b"))
	agent := h.NewAgent(M{"plugins": []string{"a"}})
	raw, planning := agent.RawMCP(), agent.RawMCP()
	planning.Header.Set("Plughost-Session", agent.NewSession(M{"mode": "plan"}))
	listDirectly(raw, M{}).Expect(t, pluginToolNames, `["plugin_a_echo","plugin_a_run"]`)
	listDirectly(planning, M{}).Expect(t, pluginToolNames, "[]")
	callDirectly(planning, "plugin_a_echo", "{}").Expect(t, "errorCode", "PLUGIN_DISABLED_IN_PLAN")

	h.OK("POST", "/v1/plugins/a/disable", nil)
	listDirectly(raw, M{}).Expect(t, pluginToolNames, "[]")
	for _, name := range []string{"plugin_a_echo", "plugin_b_echo", "plugin_nothing", "plugin_"} {
		callDirectly(raw, name, "{}").Expect(t, "errorCode", "TOOL_NOT_FOUND").Says(t, "message", notExecuted)
	}
}

func TestACallByNameWaitsForAPluginThatIsLoading(t *testing.T) {
	h := start(t)
	h.Install(withTools("slow", `await new Promise((loaded) => setTimeout(() => loaded([{ name: "late" }]), 300))`))
	callDirectly(h.RawMCP(), "plugin_slow_late", "{}").Expect(t, "result", "slow late")
	h.Restart()
	callDirectly(h.RawMCP(), "plugin_slow_late", "{}").Expect(t, "result", "slow late")
}

func TestANameKeepsItsMeaningWhilePluginsComeAndGo(t *testing.T) {
	h := start(t)
	long := strings.Repeat("long", 16)
	meanings := func() map[string]string {
		named := map[string]string{}
		for _, tool := range listDirectly(h.RawMCP(), M{}).Get(`result.tools.#(description=="A tool.")#.name`).Array() {
			if !regexp.MustCompile(`^[a-zA-Z0-9_-]{1,49}$`).MatchString(tool.Str) {
				t.Errorf("a client would refuse %q", tool.Str)
			}
			named[callDirectly(h.RawMCP(), tool.Str, "{}").Text("result")] = tool.Str
		}
		return named
	}
	installLoaded(t, h, withTools("a.b", `[{ name: "c" }]`))
	expectEqual(t, "the first name", meanings()["a.b c"], "plugin_a_b_c")
	installLoaded(t, h, withTools("a-b", `[{ name: "c" }]`))
	installLoaded(t, h, withTools("a", `[{ name: "b_c" }, { name: "x.y" }, { name: "x-y" }, { name: "搜索" }, { name: "`+long+`1" }, { name: "`+long+`2" }]`))
	before := meanings()
	expectEqual(t, "the tools that can be told apart", len(before), 8)
	expectEqual(t, "the first name", before["a.b c"], "plugin_a_b_c")

	h.OK("DELETE", "/v1/plugins/a.b", nil)
	h.Restart()
	h.Call("a", "echo", nil)
	h.Call("a-b", "echo", nil)
	after := meanings()
	expectEqual(t, "the tools that are left", len(after), 7)
	for tool, name := range after {
		expectEqual(t, "the name of "+tool, name, before[tool])
	}
	callDirectly(h.RawMCP(), "plugin_a_b_c", "{}").Expect(t, "errorCode", "TOOL_NOT_FOUND")
}

func TestALongListOfToolsComesInPages(t *testing.T) {
	h := start(t)
	installLoaded(t, h, withTools("p", `Array.from({ length: 140 }, (_, i) => ({ name: "t" + (100 + i), description: "x".repeat(8000) }))`))
	first := listDirectly(h.RawMCP(), M{}).Expect(t, "result.tools.0.name", "ghost_call")
	rest := listDirectly(h.RawMCP(), M{"cursor": first.Text("result.nextCursor")}).Expect(t, "result.nextCursor", "")
	onFirst := len(first.Get(pluginToolNames).Array())
	rest.Expect(t, "result.tools.#", strconv.Itoa(142-onFirst), "result.tools.0.name", "plugin_p_t"+strconv.Itoa(98+onFirst))
	listDirectly(h.RawMCP(), M{"cursor": "nonsense"}).Expect(t, "error.code", "-32602")
}
