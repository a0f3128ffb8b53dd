package e2e

import "testing"

func TestEveryListenerHearsOfEachKindOfChangeToAPluginsTools(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	first := h.Wire("/mcp/tools", newRevision, M{}).Listen(M{"toolsListChanged": true})
	second := h.NewAgent(nil).Wire("/mcp/tools", newRevision, M{}).Listen(M{"toolsListChanged": true})
	for _, change := range []func(){
		func() { h.Install(probe("q")) },
		func() { h.OK("POST", "/v1/plugins/q/disable", nil) },
		func() { h.OK("POST", "/v1/plugins/q/enable", nil) },
		func() { h.Install(probe("q").With(M{"tools": []M{{"name": "echo", "description": "Reworded."}}})) },
		func() { h.OK("DELETE", "/v1/plugins/q", nil) },
	} {
		change()
		first.Next().Expect(t, "method", "notifications/tools/list_changed")
		second.Next().Expect(t, "method", "notifications/tools/list_changed")
	}
}
