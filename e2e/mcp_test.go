package e2e

import (
	"context"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func ghostCall(id, arguments string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"ghost_call","arguments":` + arguments + `}}`
}

func TestDiscoveryIsTheSameOverMCPAndREST(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")).With(M{"whenToUse": "When testing.", "command": "probe"}))
	h.Install(probe("asleep"))
	h.OK("POST", "/v1/plugins/asleep/disable", nil)
	agent := h.NewAgent(nil)
	listing := agent.Get("/v1/agent/plugins").Expect(t, "ghosts.#.id", `["p"]`, "ghosts.0.recall", "When testing.",
		"ghosts.0.command", "probe", "ghosts.0.setup.state", "required", "ghosts.0.tools.0.name", "echo")

	for _, revision := range []string{oldRevision, newRevision} {
		client, ctx := agent.ConnectMCP(revision), context.Background()
		expectEqual(t, "the revision", client.InitializeResult().ProtocolVersion, revision)
		tools, err := client.ListTools(ctx, nil)
		harness.Must(t, err)
		readOnly := map[string]bool{}
		for _, tool := range tools.Tools {
			readOnly[tool.Name] = tool.Annotations != nil && tool.Annotations.ReadOnlyHint
		}
		expectEqual(t, "readOnlyHint", [3]bool{readOnly["ghost_list"], readOnly["ghost_info"], readOnly["ghost_call"]}, [3]bool{true, true, false})

		expectEqual(t, "ghost_list", client.Tool(ctx, "ghost_list", nil).Body, listing.Raw)
		client.Tool(ctx, "ghost_info", M{"ghost_id": "p"}).Expect(t, "ghost", listing.Get("ghosts.0").Raw)
		client.Tool(ctx, "ghost_info", M{"ghost_id": "asleep"}).Expect(t, "errorCode", "GHOST_ASLEEP")
		client.Tool(ctx, "ghost_info", M{"ghost_id": "nothing"}).Expect(t, "errorCode", "GHOST_NOT_FOUND")
		if client.Tool(ctx, "no_such_tool", nil).Err == nil {
			t.Fatal("an unknown MCP tool is not a protocol error")
		}
	}
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
}

func TestABadCallIsAnErrorThatAModelCanCorrect(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	raw := h.RawMCP()
	for input, want := range map[string][2]string{
		`{"tool":"echo"}`:                                    {"INVALID_REQUEST", "ghost_id must be"},
		`{"ghost_id":"p","tool":7}`:                          {"INVALID_REQUEST", "tool must be"},
		`{"ghost_id":"p","tool":"echo","args":"{}"}`:         {"INVALID_REQUEST", "args must be a JSON object"},
		`{"ghost_id":"p","tool":"echo","mark":"x"}`:          {"INVALID_REQUEST", `Unknown field "mark"`},
		`{"ghost_id":"p","tool":"echo","Args":{"mark":"x"}}`: {"INVALID_REQUEST", `Unknown field "Args"`},
		`["p"]`: {"INVALID_REQUEST", "must be a JSON object"},
		`{"ghost_id":"p","tool":"nope","args":{"mark":"x"}}`:      {"TOOL_NOT_FOUND", "Its tools: echo, ran"},
		`{"ghost_id":"nobody","tool":"echo","args":{"mark":"x"}}`: {"GHOST_NOT_FOUND", notExecuted},
	} {
		h.Do("POST", "/v1/calls", input).Expect(t, "errorCode", want[0]).Says(t, "message", want[1])
		result := raw.OK("POST", "/mcp", ghostCall("1", input)).Expect(t, "result.isError", "true")
		harness.Parse(result.Text("result.content.0.text")).Expect(t, "errorCode", want[0]).Says(t, "message", want[1])
	}
	expectRan(t, h, "[]")
}

func TestAnAmbiguousOrBrokenMessageRunsNothing(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	const arguments = `{"ghost_id":"p","tool":"echo","args":{"mark":"x"}}`
	good, raw := ghostCall("1", arguments), h.RawMCP()
	for _, message := range []string{
		good[:len(good)-1],
		good + good,
		strings.Replace(good, `"method"`, `"method":"ping","method"`, 1),
		strings.Replace(good, `"method"`, `"Method":"ping","method"`, 1),
		strings.Replace(good, `"name"`, `"NAME":"ghost_list","name"`, 1),
		strings.Replace(good, `"tool"`, `"tool":"ran","tool"`, 1),
		strings.Replace(good, `"x"`, "\"\xff\"", 1),
		strings.Replace(good, `"x"`, `"x","deep":`+strings.Repeat("[", 20_000)+strings.Repeat("]", 20_000), 1),
		strings.Replace(good, `"2.0"`, `"1.0"`, 1),
		strings.Replace(good, `"id":1,`, "", 1),
	} {
		if reply := raw.Do("POST", "/mcp", message); reply.Status != 400 {
			t.Errorf("%.200s gave %d %s", message, reply.Status, reply.Body)
		}
	}
	raw.Header.Set("Mcp-Protocol-Version", newRevision)
	raw.Do("POST", "/mcp", good).Expect(t, "error.code", "-32602")
	raw.Header.Del("Mcp-Protocol-Version")
	h.Do("POST", "/v1/calls", `{"ghost_id":"p","tool":"echo","args":{"mark":"x","big":"`+strings.Repeat("x", 16<<20)+`"}}`)
	expectRan(t, h, "[]")

	raw.OK("POST", "/mcp", ghostCall(`"a\"b"`, arguments)).Expect(t, "id", `a"b`)
	expectEqual(t, "the id", raw.OK("POST", "/mcp", ghostCall("9007199254740993", arguments)).Get("id").Raw, "9007199254740993")
	raw.OK("POST", "/mcp", "["+good+"]").Expect(t, "0.result.content.0.text", `{"ok":true,"result":{"mark":"x"}}`)
	expectRan(t, h, `["x","x","x"]`)
}

func TestAnMCPRequestCanNameASession(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	agent := h.NewAgent(nil)
	agent.Header.Set("Plughost-Session", agent.NewSession(M{"mode": "plan"}))
	client := agent.ConnectMCP(oldRevision)
	client.Tool(context.Background(), "ghost_list", nil).Expect(t, "ghosts", "[]")
	client.Begin("p", "echo", nil).Wait().Expect(t, "errorCode", "PLUGIN_DISABLED_IN_PLAN")
}

func TestOnlyAClientKnownToWaitIsHeldLonger(t *testing.T) {
	h := start(t)
	for name, patient := range map[string]bool{"claude-code": true, "Visual Studio Code - Insiders": true, "cursor": false} {
		reply := h.RawMCP().OK("POST", "/mcp", M{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": M{
			"protocolVersion": oldRevision, "capabilities": M{}, "clientInfo": M{"name": name, "version": "1"},
		}})
		expectEqual(t, "the patience of "+name, strings.Contains(reply.Header.Get("Mcp-Session-Id"), ".patient"), patient)
	}
}
