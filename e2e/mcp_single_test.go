package e2e

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/harness"
	"plughost/e2e/standin/mcpserver"
)

const singlePath = "/mcp/plugins/s"

// forEachClient runs a test for an old and a new client, each with a host whose plugin "s" is a server of that revision.
func forEachClient(t *testing.T, serverRevision string, test func(t *testing.T, h *harness.Host, server *harness.RemoteFixture, revision string)) {
	t.Parallel()
	for _, revision := range []string{oldRevision, newRevision} {
		t.Run(revision, func(t *testing.T) {
			h, server := start(t), harness.ServeFixture(t, serverRevision)
			h.InstallServer("s", M{"type": "http", "url": server.URL})
			test(t, h, server, revision)
		})
	}
}

func TestAServersResultReachesEveryEndpointWhole(t *testing.T) {
	forEachClient(t, oldRevision, func(t *testing.T, h *harness.Host, _ *harness.RemoteFixture, revision string) {
		fixed, direct, single := h.Wire("/mcp", revision, M{}), h.Wire("/mcp/tools", revision, M{}), h.Wire(singlePath, revision, M{})
		for _, use := range []func(tool string, args any) harness.JSON{
			single.Use,
			func(tool string, args any) harness.JSON { return direct.Use("plugin_s_"+tool, args) },
			func(tool string, args any) harness.JSON {
				return fixed.Use("ghost_call", M{"ghost_id": "s", "tool": tool, "args": args})
			},
		} {
			result := use("structured", json.RawMessage(`{"n":9007199254740993}`))
			expectEqual(t, "the digits", result.Get("result.structuredContent.n").Raw, "9007199254740993")
			expectEqual(t, "whether it has a type", result.Text("result.resultType") == "complete", revision == newRevision)
			use("image", M{}).Expect(t, "result.content.#", "1", "result.content.0.mimeType", "image/png")
			use("fail", M{"text": "no paper"}).Expect(t, "result.isError", "true", firstText, "no paper")
			use("missing", M{}).Expect(t, "result.isError", "true", "result.structuredContent", "").Says(t, firstText, "TOOL_NOT_FOUND")
		}
		single.Use("refuse", M{}).Expect(t, "error.code", "-32050", "error.data.why", "asked to")
		direct.Use("plugin_s_refuse", M{}).Expect(t, "result.isError", "true").Says(t, firstText, "-32050")
		h.RawMCP().OK("POST", singlePath, "["+directMessage("image", "{}")+`,{"jsonrpc":"2.0","id":2,"method":"prompts/list"}]`).
			Expect(t, "#(id==1).result.content.0.type", "image", "#(id==2).result.prompts.0.name", "greet")
	})
}

func TestProgressComesDownAndCancellationGoesUp(t *testing.T) {
	forEachClient(t, oldRevision, func(t *testing.T, h *harness.Host, server *harness.RemoteFixture, revision string) {
		cancelled := make(chan bool, 1)
		server.AddTool(&mcp.Tool{Name: "stall", InputSchema: M{"type": "object"}}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			for _, reached := range []float64{2.5, 1, 7} {
				_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: reached, Total: 9, Message: "busy"})
			}
			<-ctx.Done()
			cancelled <- true
			return nil, ctx.Err()
		})
		h.OK("POST", "/v1/plugins/s/check", nil) // its tools may have been listed already
		client := h.Wire(singlePath, revision, M{})
		reply := client.Start("tools/call", M{"name": "stall", "_meta": M{"progressToken": "mine"}})
		reply.Next().Expect(t, "params", `{"progressToken":"mine","progress":2.5,"total":9,"message":"busy"}`)
		if fallen := reply.Next().Get("params.progress").Num; fallen <= 2.5 || fallen > 2.6 {
			t.Fatalf("progress that fell became %v", fallen)
		}
		reply.Next().Expect(t, "params.progress", "7")
		if revision == newRevision {
			reply.Close()
		} else {
			client.Do("POST", singlePath, M{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": M{"requestId": 1}})
		}
		harness.Await(t, cancelled)
	})
}

func TestOneServerIsOfferedWithAllItHas(t *testing.T) {
	forEachClient(t, newRevision, func(t *testing.T, h *harness.Host, _ *harness.RemoteFixture, revision string) {
		client := h.Wire(singlePath, revision, M{})
		client.Greeting.Expect(t, "result.instructions", "A server for tests.", "result.capabilities.resources.subscribe", "true")
		client.Ask("resources/list", M{}).Expect(t, "result.resources.0.uri", mcpserver.Note)
		client.Ask("resources/templates/list", M{}).Expect(t, "result.resourceTemplates.0.name", "echo")
		read := client.Ask("resources/read", M{"uri": "fixture://echo/x"}).Expect(t, "result.contents.0.text", "the text of fixture://echo/x")
		client.Ask("resources/read", M{"uri": "fixture://none"}).Expect(t, "error.code", "-32602")
		client.Ask("prompts/get", M{"name": "greet", "arguments": M{"name": "Ada"}}).Expect(t, "result.messages.0.content.text", "Hello, Ada")
		client.Ask("completion/complete", M{"ref": M{"type": "ref/prompt", "name": "greet"}, "argument": M{"name": "name", "value": "A"}}).
			Expect(t, "result.completion.values", `["A-completed"]`)

		logging := M{"name": "log", "arguments": M{"text": "hello"}}
		client.Start("tools/call", logging).Next().Expect(t, firstText, "logged")
		if revision == newRevision {
			read.Expect(t, "result.cacheScope", "private", "result.ttlMs", "0")
			logging["_meta"] = M{"io.modelcontextprotocol/logLevel": "warning"}
			client.Use("header", M{"region": "north"}).Expect(t, "error.code", "-32020")
			client.Header.Set("Mcp-Param-Region", "north")
			client.Use("header", M{"region": "north", "name": "Mcp-Param-Region"}).Expect(t, firstText, "north")
		} else {
			client.Ask("logging/setLevel", M{"level": "loud"}).Expect(t, "error.code", "-32602")
			client.Ask("logging/setLevel", M{"level": "warning"}).Expect(t, "result", "{}")
		}
		client.Start("tools/call", logging).Next().Expect(t, "method", "notifications/message", "params.level", "error")

		other := h.NewAgent(M{"plugins": []string{"other"}}).Wire(singlePath, revision, M{})
		other.Greeting.Expect(t, "error.code", "-32602")
		other.Ask("resources/read", M{"uri": mcpserver.Note}).Expect(t, "error.data.errorCode", "GHOST_NOT_FOUND")
	})
}

func TestAListedToolKeepsWhatIsWellFormed(t *testing.T) {
	h, server := start(t), harness.ServeFixture(t, oldRevision)
	answer := func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Params.Name}}}, nil
	}
	object := M{"type": "object"}
	server.AddTool(&mcp.Tool{
		Name: "rich", Title: "Rich", InputSchema: M{"type": "object", "oneOf": []M{{"properties": M{"a": M{}}}}}, OutputSchema: object,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}, Icons: []mcp.Icon{{Source: "https://example.com/i.png"}},
	}, answer)
	server.AddTool(&mcp.Tool{Name: "broken", InputSchema: object, OutputSchema: M{"type": "object", "$ref": "#/nowhere"}}, answer)
	awkward := []string{"a.b", "a_b", strings.Repeat("x", 70) + "1", strings.Repeat("x", 70) + "2", "plughost_setup"}
	for _, name := range awkward {
		server.AddTool(&mcp.Tool{Name: name, Description: "Awkward.", InputSchema: object}, answer)
	}
	h.InstallServer("s", M{"type": "http", "url": server.URL})
	for _, endpoint := range [][2]string{{singlePath, ""}, {"/mcp/tools", "plugin_s_"}} {
		client := h.Wire(endpoint[0], oldRevision, M{})
		list, rich := client.Ask("tools/list", M{}), `result.tools.#(name=="`+endpoint[1]+`rich").`
		list.Expect(t, rich+"title", "Rich", rich+"annotations.readOnlyHint", "true", rich+"outputSchema.type", "object",
			rich+"icons.#", "1", rich+"inputSchema", `{"properties":{"a":{}},"type":"object"}`,
			`result.tools.#(name=="`+endpoint[1]+`broken").[inputSchema.type,outputSchema]`, `["object"]`)
		reached := map[string]bool{}
		for _, name := range list.Get(`result.tools.#(description=="Awkward.")#.name`).Array() {
			expectEqual(t, "whether clients take "+name.Str, regexp.MustCompile(`^[a-zA-Z0-9_-]{1,49}$`).MatchString(name.Str), true)
			reached[client.Use(name.Str, M{}).Text(firstText)] = true
		}
		for _, name := range awkward {
			expectEqual(t, "whether a name reaches "+name, reached[name], true)
		}
	}
}

func TestAPluginOfAnyFormatHasAnEndpoint(t *testing.T) {
	h := start(t)
	h.Install(probe("s"))
	for _, revision := range []string{oldRevision, newRevision} {
		client := h.ConnectMCPAt(singlePath, revision, mcp.ClientOptions{})
		expectEqual(t, "its resources", client.InitializeResult().Capabilities.Resources, nil)
		definitions, err := client.ListTools(t.Context(), nil)
		harness.Must(t, err)
		expectEqual(t, "the first tool", definitions.Tools[0].Name, "echo")
		client.Tool(t.Context(), "echo", M{"tool": 1}).Expect(t, "result", `{"tool":1}`)
		client.Tool(t.Context(), "ghost_list", nil).Expect(t, "errorCode", "TOOL_NOT_FOUND")
	}
}

func TestAClientConnectsBeforeAServerIsSetUp(t *testing.T) {
	h, server := start(t), harness.ServeFixture(t, oldRevision)
	h.InstallServer("s", M{"type": "http", "url": server.URL, "headers": M{"X-Key": "${input:key}"}}, M{"id": "key", "type": "promptString", "password": true})
	console, client := h.Watch(), h.Wire(singlePath, oldRevision, M{})
	client.Ask("tools/list", M{}).Expect(t, "result.tools.#.name", `["plughost_setup"]`)
	client.Ask("prompts/list", M{}).Expect(t, "result.prompts", "[]")
	expectNoCards(t, h)

	notices := client.Listen(nil)
	reply := client.Start("tools/call", M{"name": "plughost_setup", "_meta": M{"progressToken": 1}})
	h.Paste(console.Next("interaction.request"), secret)
	reply.Until("").Says(t, firstText, `"name":"echo"`)
	notices.Until("notifications/tools/list_changed")
	notices.Until("notifications/prompts/list_changed")
	client.Ask("tools/list", M{}).Expect(t, `result.tools.#(name=="plughost_setup")`, "", `result.tools.#(name=="echo").name`, "echo")
}

func TestAStreamTellsOfChangesUntilItsTokenOrTheHostEnds(t *testing.T) {
	forEachClient(t, oldRevision, func(t *testing.T, h *harness.Host, _ *harness.RemoteFixture, revision string) {
		made := h.OK("POST", "/v1/tokens", M{"role": "agent", "name": "listener"})
		agent := h.As(made.Text("token"))
		client, bystander := agent.Wire(singlePath, revision, M{}), h.Wire(singlePath, revision, M{})
		if revision == oldRevision {
			client.Ask("resources/subscribe", M{"uri": mcpserver.Note}).Expect(t, "result", "{}")
		}
		own := client.Listen(M{"toolsListChanged": true, "resourceSubscriptions": []string{mcpserver.Note}})
		others, all := bystander.Listen(M{"toolsListChanged": true}), h.Wire("/mcp/tools", revision, M{}).Listen(M{"toolsListChanged": true})

		client.Use("touch", M{})
		own.Next().Expect(t, "method", "notifications/resources/updated", "params.uri", mcpserver.Note)
		client.Use("add_tool", M{"name": "late"})
		for _, stream := range []*harness.Messages{own, others, all} {
			stream.Next().Expect(t, "method", "notifications/tools/list_changed")
		}

		h.OK("DELETE", "/v1/tokens/"+made.Text("id"), nil)
		drainStream(own)
		h.Stop()
		if revision == newRevision {
			all.Until("").Expect(t, "result.resultType", "complete")
		}
		drainStream(others)
	})
}

func drainStream(stream *harness.Messages) {
	for stream.Next().Exists() {
		continue
	}
}
