package e2e

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// way sends a tool of the server "s" its arguments, byte for byte.
type way func(tool, args string) harness.Reply

// everyWay gives the agent's ways to a tool, each with its session open.
func everyWay(agent *harness.Client) map[string]way {
	input := func(tool, args string) string { return `{"ghost_id":"s","tool":"` + tool + `","args":` + args + `}` }
	ways := map[string]way{"REST": func(tool, args string) harness.Reply { return agent.Do("POST", "/v1/calls", input(tool, args)) }}
	for _, path := range []string{"/mcp", "/mcp/tools", "/mcp/plugins/s"} {
		for _, revision := range []string{oldRevision, newRevision} {
			wire := agent.Wire(path, revision, M{})
			ways[path+" "+revision] = func(tool, args string) harness.Reply {
				switch path {
				case "/mcp":
					tool, args = "ghost_call", input(tool, args)
				case "/mcp/tools":
					tool = "plugin_s_" + tool
				}
				var meta string
				if revision == newRevision {
					wire.Header.Set("Mcp-Method", "tools/call")
					wire.Header.Set("Mcp-Name", tool)
					meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + revision + `","io.modelcontextprotocol/clientCapabilities":{}}`
				}
				return wire.Do("POST", path, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":`+args+meta+`}}`)
			}
		}
	}
	return ways
}

func TestMalformedJSONReachesNoServerByAnyWay(t *testing.T) {
	h := start(t)
	h.InstallServer("s", harness.Fixture(t))
	for name, call := range everyWay(h.NewAgent(nil)) {
		for _, args := range []string{
			`{"a":1,}`, `{"a":01}`, `{"a":tru}`, `{"a":[1}`, `{"a" 1}`, `{a:1}`, `{"a":"\x"}`, `{"a":"\u12"}`, `{"a":NaN}`, `{"a":1`, `{"a":"b`,
			"{\"a\":\"line\nbreak\"}", "{\"a\":\"\x00\"}", `{"a":1}{}`,
			"{}}}\n" + `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"echo","arguments":{}`,
			"{}}\n" + `{"ghost_id":"s","tool":"echo","args":{}`,
		} {
			if reply := call("structured", args); reply.Status != http.StatusBadRequest {
				t.Errorf("%s: %q got %d %s", name, args, reply.Status, reply.Body)
			}
		}
	}
	h.Call("s", "count", nil).Expect(t, "result.structuredContent.ran", "0")
}

func TestArgumentsStayOnOneLineByEveryWay(t *testing.T) {
	h := start(t)
	// This server takes each line for a message, which not every library does.
	h.InstallServer("s", harness.Fixture(t, "FIXTURE_BARE", "1"))
	text, err := json.Marshal("}}\r\n" + `{"jsonrpc":"2.0","id":9,"method":"ping"}` + "\n")
	harness.Must(t, err)
	for name, call := range everyWay(h.NewAgent(nil)) {
		reply := call("mirror", "{\r\n\"a\":\n[1,\r2],\n\n\"b\":"+string(text)+"\n}")
		result := reply.JSON
		if wrapped := reply.Text(toolText); wrapped != "" {
			result = harness.Parse(wrapped)
		}
		if got := result.Get("result.structuredContent|@ugly").Raw; got != `{"a":[1,2],"b":`+string(text)+`}` {
			t.Errorf("%s: the server got %s, in %s", name, got, reply.Body)
		}
	}
}

func TestWhatIsWithdrawnHoldsFromTheNextCallByEveryWay(t *testing.T) {
	h := start(t)
	h.InstallServer("s", harness.Fixture(t))
	agent := h.NewAgent(nil)
	ways, token := everyWay(agent), agent.Get("/v1/host").Text("token.id")
	policy := func(change M) func() { return func() { h.OK("PATCH", "/v1/plugins/s/policy", change) } }
	ran := 0
	for _, step := range []struct {
		name   string
		change func()
		runs   bool
	}{
		{"at first", func() {}, true},
		{"switched off", policy(M{"tools": M{"structured": false}}), false},
		{"switched on", policy(M{"tools": M{"structured": true}}), true},
		{"to be approved", policy(M{"approval": "ask"}), false},
		{"allowed", policy(M{"approval": "allow"}), true},
		{"token revoked", func() { h.OK("DELETE", "/v1/tokens/"+token, nil) }, false},
	} {
		step.change()
		for name, call := range ways {
			reply := call("structured", `{"text":"it ran"}`)
			if strings.Contains(reply.Body, "it ran") != step.runs {
				t.Errorf("%s, %s: %d %s", step.name, name, reply.Status, reply.Body)
			}
			if step.runs {
				ran++
			}
		}
	}
	h.Call("s", "count", nil).Expect(t, "result.structuredContent.ran", strconv.Itoa(ran))
}
