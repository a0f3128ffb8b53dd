package e2e

import (
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// planFor returns a valid plan for plugin "p" as an agent would write it, with the items in reverse.
func planFor(h *harness.Host) M {
	assessment := h.Get("/v1/agent/plugins/p").Get("ghost.setup")
	var steps []M
	for _, item := range assessment.Get("groups.#.items|@flatten|@reverse").Array() {
		ref := item.Get("ref").String()
		steps = append(steps, M{
			"id": "my-" + ref, "requirement_refs": []string{ref}, "title": "My title", "description": "My words", "action_id": item.Get("actions.0.id").String(),
		})
	}
	return M{"assessment_revision": assessment.Get("revision").Int(), "intro": "My intro", "steps": steps}
}

func beginPlanned(h *harness.Host, plan any) *harness.Pending {
	return h.BeginCall(M{"ghost_id": "p", "tool": "echo", "args": M{"mark": "once"}, "setup_plan": plan, "session_id": h.NewSession(M{"surface": "interactive"})})
}

func TestAValidPlanWordsAndOrdersTheCardButNotWhatTheHostSays(t *testing.T) {
	h := start(t)
	h.Install(probe("p", signIn("account", nil), key("token")))
	console := h.Watch()
	camel := planFor(h)
	rename := func(object M, from, to string) {
		object[to] = object[from]
		delete(object, from)
	}
	rename(camel, "assessment_revision", "assessmentRevision")
	for _, step := range camel["steps"].([]M) {
		rename(step, "requirement_refs", "requirementRefs")
		rename(step, "action_id", "actionId")
	}

	calls := []*harness.Pending{beginPlanned(h, planFor(h)), beginPlanned(h, camel)}
	var card harness.JSON
	for _, call := range calls {
		card = console.CardFor(call).Expect(t, "planned", "true", "intro", "My intro", "ghost.name", "Probe p",
			"steps.#.id", `["my-secret:token","my-secret:account"]`, "steps.0.title", "My title", "steps.0.label", "Label of token",
			"steps.0.destination.hosts", `["api.example.com"]`, "steps.0.action.form.fields.0.externalLink.url", "https://example.com/keys")
	}
	h.Paste(card, secret)
	for _, call := range calls {
		call.Wait().Expect(t, "ok", "true", "setupPlanReplaced", "")
	}
}

func TestEveryInvalidPlanIsReplacedAndTheAgentIsToldWhy(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("first"), key("second")).Requiring([]any{"secret:first", "secret:second"}, []any{regionSetting}))
	console := h.Watch()
	for _, c := range []struct {
		says  string
		spoil func(plan M, steps []M)
	}{
		{"not the current one", func(plan M, _ []M) { plan["assessment_revision"] = 0 }},
		{"not the current one", func(plan M, _ []M) { delete(plan, "assessment_revision") }},
		{"leaves out secret:first", func(plan M, steps []M) { plan["steps"] = steps[:2] }},
		{"1 to 80 steps", func(plan M, _ []M) { plan["steps"] = make([]M, 81) }},
		{"unknown field", func(plan M, _ []M) { plan["ghost"] = M{"name": "Your bank"} }},
		{"unknown field", func(_ M, steps []M) { steps[0]["phase"] = "satisfied" }},
		{"wrong type", func(plan M, _ []M) { plan["steps"] = "all" }},
		{"intro must be", func(plan M, _ []M) { plan["intro"] = strings.Repeat("😀", 251) }},
		{"plain text", func(_ M, steps []M) { steps[0]["title"] = "safe\u202e.exe" }},
		{"id must be unique", func(_ M, steps []M) { steps[1]["id"] = steps[0]["id"] }},
		{"one unmet group", func(_ M, steps []M) { steps[0]["requirement_refs"] = []string{"kv:region", "secret:first"} }},
		{"one unmet group", func(_ M, steps []M) { steps[0]["requirement_refs"] = []string{"secret:other"} }},
		{"an action of theirs", func(_ M, steps []M) { steps[1]["action_id"] = steps[2]["action_id"] }},
	} {
		plan := planFor(h)
		c.spoil(plan, plan["steps"].([]M))
		call := beginPlanned(h, plan)
		h.Cancel(console.CardFor(call).Expect(t, "intro", "", "steps.#.id", `["setup-1-1","setup-1-2","setup-2-1"]`, "steps.#.phase", `["pending","pending","pending"]`))
		call.Wait().Fails(t, 409, "SETUP_CANCELLED").Says(t, "setupPlanReplaced", c.says)
	}
}

func TestMissingScopesAreSuggestedAndAPlanAsksForThem(t *testing.T) {
	h := startWithOAuthPlugin(t, M{"scopes": []string{"openid", "read", "write"}})
	grant := func(scopes string) { h.provider.Edit(func(_ string, reply M) { reply["scope"] = scopes }) }
	grant("read")
	h.connect(ada)
	suggested := h.Call("p", "echo", nil).Expect(t, "ok", "true", "setup.state", "ready", "setup.reauthSuggest.missingScopes", `["write"]`)

	call := beginPlanned(h.Host, M{"assessment_revision": suggested.Get("setup.revision").Int(), "steps": []M{{
		"id": "more", "title": "Allow writing", "description": "To save drafts.",
		"requirement_refs": []string{suggested.Text("setup.reauthSuggest.requirement.ref")},
		"action_id":        suggested.Text("setup.reauthSuggest.requirement.action.id"),
	}}})
	card := h.console.CardFor(call).Expect(t, "steps.#", "1", "steps.0.groupId", "reauth:account", "steps.0.title", "Allow writing")
	h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	card = h.console.Updated(card, "steps.0.phase", "failed").Says(t, "steps.0.errorMessage", "did not grant")
	grant("read write")
	h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	call.Wait().Expect(t, "ok", "true", "setup", "")
	expectRan(t, h.Host, `["once"]`)

	// The plugin's own report of a refused scope, and an update that declares one more, suggest it too.
	h.Call("p", "origin", M{"method": "POST", "path": "/oauth/account/insufficient-scopes", "body": `{"scopes":["read"]}`}).Expect(t, "result.status", "204")
	h.Install(probe("p", signIn("account", M{"scopes": []string{"read", "write", "admin"}}))).
		Expect(t, "needsSetup", "false", "setup.reauthSuggest.missingScopes", `["read","admin"]`)
}

func TestTheCardForMissingScopesOutlivesTheHold(t *testing.T) {
	h := start(t, "--mcp-hold", "200ms")
	h.Install(probe("p", signIn("account", nil)))
	o := oauthHost{h, t, h.NewProvider(authHost), h.Watch()}
	o.provider.Edit(func(_ string, reply M) { reply["scope"] = "read" })
	o.connect(ada)
	h.ConnectMCP(oldRevision).Tool(t.Context(), "ghost_call", M{"ghost_id": "p", "tool": "echo", "setup_plan": M{}}).
		Expect(t, "errorCode", "SETUP_REQUIRED", "setup.state", "required", "setup.groups.0.id", "reauth:account")
	card := harness.JSON{Result: h.Get("/v1/interactions").Get("interactions.0")}.Expect(t, "waiting", "false", "steps.0.groupId", "reauth:account")
	h.OK("POST", "/v1/plugins/p/setup", nil).Expect(t, "interaction.requestId", card.Text("requestId"))
	o.provider.Answer(nil)
	o.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	o.console.Updated(card, "outcome", "ready")
}
