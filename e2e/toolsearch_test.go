package e2e

import (
	"context"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestToolSearchRanksWhatTheCallerCanUse(t *testing.T) {
	h := start(t)
	h.Install(probe("p").With(M{"tools": []M{{"name": "list_issues", "description": "List a repository's issues."}}}))
	installLoaded(t, h, withTools("tracker", `[
		{ name: "createIssue", description: "Open a new issue.", schema: { type: "object", properties: { title: { type: "string" } } } },
		{ name: "web", description: "搜索网页并返回摘要。" }]`))
	agent := h.NewAgent(nil)
	found := agent.Get("/v1/agent/tools?q=please+craete+an+issue&limit=2").Expect(t, "tools.#.name", `["plugin_tracker_createIssue","plugin_p_list_issues"]`,
		"tools.0.ghost_id", "tracker", "tools.0.tool", "createIssue", "tools.0.parameters.properties.title.type", "string")
	client, ctx := agent.ConnectMCP(newRevision), context.Background()
	expectEqual(t, "tool_search", client.Tool(ctx, "tool_search", M{"query": "please craete an issue", "limit": 2}).Body, found.Raw)
	callDirectly(agent.RawMCP(), "tool_search", `{"query":"帮我搜索网页"}`).Expect(t, "tools.#.tool", `["web"]`)
	client.Tool(ctx, "tool_search", M{"query": "plugin_tracker_web"}).Expect(t, "tools.#.tool", `["web"]`)
	client.Tool(ctx, "tool_search", M{"query": "zebra"}).Expect(t, "tools", "[]").Says(t, "hint", "No tool matches")
	for _, bad := range []M{{"query": 7}, {"query": "x", "limit": 51}, {"query": strings.Repeat("x", 1025)}} {
		client.Tool(ctx, "tool_search", bad).Expect(t, "errorCode", "INVALID_REQUEST")
	}
	harness.Contains(t, h.CLI("tools", "new", "issue").Stdout, "createIssue")

	narrow := h.NewAgent(M{"plugins": []string{"p"}})
	narrow.Get("/v1/agent/tools?q=issue").Expect(t, "tools.#.ghost_id", `["p"]`)
	narrow.Get("/v1/agent/tools?q=plugin_tracker_web").Expect(t, `tools.#(ghost_id=="tracker")#`, "[]")
	agent.Get("/v1/agent/tools?q=issue&session_id="+agent.NewSession(M{"mode": "plan"})).Expect(t, "tools", "[]")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	h.OK("POST", "/v1/plugins/tracker/disable", nil)
	agent.Get("/v1/agent/tools?q=issue").Expect(t, "tools.#.ghost_id", `["p"]`)
}
