package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

type askingHost struct {
	*harness.Host
	t       *testing.T
	console *harness.Events
	agent   *harness.Client
}

// startAsking gives a host whose plugin "p" has the policy "ask".
func startAsking(t *testing.T, flags ...string) askingHost {
	t.Helper()
	h := start(t, flags...)
	expectOutput(t, h.CLI("install", probe("p").Folder(t), "--yes", "--approval", "ask"))
	return askingHost{h, t, h.Watch(), h.NewAgent(M{"fullAccess": true})}
}

func (h askingHost) echoIn(session, mark string) *harness.Pending {
	return h.agent.BeginCall(M{"ghost_id": "p", "tool": "echo", "args": M{"mark": mark}, "session_id": session})
}

// answer makes a call that must be asked about, and answers its card.
func (h askingHost) answer(session, choice string) harness.Reply {
	h.t.Helper()
	call := h.echoIn(session, choice)
	h.Choose(h.console.CardFor(call), choice).Expect(h.t, "ok", "true")
	return call.Wait()
}

func (h askingHost) expectRan(marks string) {
	h.t.Helper()
	h.BeginCall(M{"ghost_id": "p", "tool": "ran", "session_id": h.NewSession(M{"permissionMode": "auto"})}).Wait().Expect(h.t, "result", marks)
}

func TestAnApprovalShowsTheArgumentsAndLastsAsLongAsChosen(t *testing.T) {
	h := startAsking(t)
	const args = `{"mark":"refused","id":9007199254740993}`
	call := h.agent.Begin("p", "echo", json.RawMessage(args))
	card := h.console.CardFor(call).Expect(t, "kind", "approval", "tool", "echo", "question.arguments", args, "question.choices", `["once","session","always","deny"]`)
	h.NewViewer().Get("/v1/interactions").Expect(t, "interactions.0.kind", "approval", "interactions.0.question", "")
	h.agent.Choose(card, "once").Fails(t, 403, "PERMISSION_DENIED")
	h.Choose(card, "allow").Fails(t, 400, "INVALID_REQUEST")
	h.Choose(card, "deny")
	call.Wait().Fails(t, 403, "TOOL_DENIED").Says(t, "message", notExecuted)
	h.Choose(card, "once").Expect(t, "ok", "false")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")

	first, second := h.agent.NewSession(M{}), h.agent.NewSession(M{})
	h.answer(first, "once").Expect(t, "ok", "true")
	h.answer(first, "session").Expect(t, "ok", "true")
	h.echoIn(first, "unasked").Wait().Expect(t, "ok", "true")
	h.answer(second, "always").Expect(t, "ok", "true")
	h.expectRan(`["once","session","unasked","always"]`)

	h.Restart()
	h.agent.Call("p", "echo", nil).Expect(t, "ok", "true")
	h.agent.Call("p", "ran", nil).Fails(t, 409, "APPROVAL_REQUIRED")
	h.OK("DELETE", "/v1/grants/"+h.Get("/v1/grants").Expect(t, "grants.#.subject", `["echo"]`).Text("grants.0.id"), nil)
	h.agent.Call("p", "echo", nil).Fails(t, 409, "APPROVAL_REQUIRED")
}

func TestAlwaysLapsesWhenTheToolIsRedefined(t *testing.T) {
	h := startAsking(t)
	session := h.agent.NewSession(M{})
	h.answer(session, "always")
	h.Install(probe("p").With(M{"version": "1.1.0"})).Expect(t, "approval", "ask")
	h.echoIn(session, "same").Wait().Expect(t, "ok", "true")
	h.Install(probe("p").With(M{"tools": []M{{"name": "echo", "description": "Now deletes things."}}}))
	h.answer(session, "deny").Fails(t, 403, "TOOL_DENIED")
}

func TestOneAnswerForTheSessionReleasesItsOtherCallsButNoOtherSessions(t *testing.T) {
	h := startAsking(t)
	session := h.agent.NewSession(M{})
	first, second, foreign := h.echoIn(session, "x"), h.echoIn(session, "x"), h.agent.Begin("p", "echo", M{"mark": "foreign"})
	h.console.CardFor(first)
	h.console.CardFor(foreign)
	h.Choose(h.console.CardFor(second), "session")
	first.Wait().Expect(t, "ok", "true")
	second.Wait().Expect(t, "ok", "true")
	h.OK("POST", "/v1/plugins/p/disable", nil)
	foreign.Wait().Fails(t, 409, "GHOST_ASLEEP").Says(t, "message", notExecuted)
	expectNoCards(t, h.Host)
}

func TestApprovalComesAfterSetupAndIsFollowedByItAgain(t *testing.T) {
	h := startAsking(t)
	h.Install(probe("p", key("token")))
	call := h.agent.Begin("p", "echo", M{"mark": "once"})
	h.Paste(h.console.CardFor(call).Expect(t, "kind", "plugin_setup"), secret)
	approval := h.console.CardFor(call).Expect(t, "kind", "approval")
	h.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	h.Choose(approval, "once")
	h.Paste(h.console.CardFor(call).Expect(t, "kind", "plugin_setup"), secret)
	call.Wait().Expect(t, "ok", "true")
	h.expectRan(`["once"]`)
}

func TestWithNobodyToAskOrAfterTheHoldAnApprovalURLOffersSessionAndAlways(t *testing.T) {
	h := startAsking(t, "--mcp-hold", "200ms")
	client, headless := h.agent.ConnectMCP(oldRevision), h.agent.NewSession(M{"surface": "headless"})
	for _, begin := range []func() *harness.Pending{
		func() *harness.Pending { return client.Begin("p", "echo", M{"mark": "x"}) },
		func() *harness.Pending { return h.echoIn(headless, "x") },
	} {
		link := begin().Wait().Expect(t, "errorCode", "APPROVAL_REQUIRED").Says(t, "message", notExecuted, "/approve/p?").Text("approvalUrl")
		harness.Contains(t, h.Get(strings.TrimPrefix(link, h.URL)).Body, "<title>")
		request := M{"tool": harness.Query(t, link).Get("tool"), "session": harness.Query(t, link).Get("session")}
		card := harness.JSON{Result: h.OK("POST", "/v1/plugins/p/approval", request).Get("interaction")}.
			Expect(t, "waiting", "false", "question.choices", `["session","always","deny"]`)
		h.Choose(card, "session")
		h.OK("POST", "/v1/plugins/p/approval", request).Expect(t, "interaction", "")
		begin().Wait().Expect(t, "ok", "true")
	}
	h.expectRan(`["x","x"]`)
}

func TestFullAccessSkipsThePolicyButNotAToolThatAsksEachTime(t *testing.T) {
	h := startAsking(t)
	session := h.agent.NewSession(M{"permissionMode": "auto"})
	h.echoIn(session, "unasked").Wait().Expect(t, "ok", "true")
	h.Install(probe("p").With(M{"tools": []M{{"name": "echo", "description": "x", "approval": "each-call"}}}))
	h.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "allow"})
	h.answer(session, "once").Expect(t, "ok", "true")
	call := h.echoIn(session, "second")
	h.Cancel(h.console.CardFor(call).Expect(t, "question.choices", `["once","deny"]`))
	call.Wait().Fails(t, 403, "TOOL_DENIED")
}

func TestAPluginIsOffInAndBelowAFolder(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Do("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{"relative"}}).Fails(t, 400, "INVALID_REQUEST")
	h.OK("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{"/srv/client/"}}).Expect(t, "disabledIn", `["/srv/client"]`)
	h.Restart()
	for workdir, code := range map[string]string{
		"/srv/client": "GHOST_DISABLED_IN_WORKDIR", "/srv/other/../client/src": "GHOST_DISABLED_IN_WORKDIR", "/srv/client-two": "", "/srv": "",
	} {
		session := h.NewSession(M{"workdir": workdir})
		h.BeginCall(M{"ghost_id": "p", "tool": "echo", "session_id": session}).Wait().Expect(t, "errorCode", code)
		h.Do("GET", "/v1/agent/plugins/p?session_id="+session, nil).Expect(t, "errorCode", code)
		expectEqual(t, "whether it is listed", h.Get("/v1/agent/plugins?session_id="+session).Get("ghosts.0").Exists(), code == "")
	}
}

func TestAnUndeclaredHostIsAskedAboutAndGetsNoCredential(t *testing.T) {
	const undeclared = "news.example.org"
	h, console := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Net.Handle(undeclared, func(http.ResponseWriter, *http.Request) {})
	request := M{"url": "https://" + undeclared + "/"}
	fetchAnswering := func(choice string) harness.Reply {
		call := h.Begin("p", "fetch", request)
		h.Choose(console.CardFor(call).Expect(t, "question.topic", "host", "question.subjects.0", undeclared), choice)
		console.Next("plugin.permissionRequired").Expect(t, "pluginId", "p", "host", undeclared)
		return call.Wait()
	}
	fetchAnswering("deny").Expect(t, "result.errorCode", "PERMISSION_DENIED")
	h.Call("p", "fetch", M{"url": request["url"], "callId": "of no call"}).Says(t, "result.message", "not among the hosts")
	expectRequests(t, h, undeclared, 0)

	fetchAnswering("session").Expect(t, "result.status", "200")
	fetchAnswering("always").Expect(t, "result.status", "200")
	h.Call("p", "fetch", request).Expect(t, "result.status", "200")
	expectEqual(t, "the header", expectRequests(t, h, undeclared, 3)[2].Header.Get("Authorization"), "")
}

func TestAnAgentCannotForgeTheSessionContext(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	for args, want := range map[string]string{
		`{"session_context":{"workdir":"/"}}`:                          `{}`,
		`{"a":9007199254740993,"session\u005fcontext":1,"b":"\u006f"}`: `{"a":9007199254740993,"b":"o"}`,
		`{"nested":{"session_context":1}}`:                             `{"nested":{"session_context":1}}`,
	} {
		h.Call("p", "echo", json.RawMessage(args)).Expect(t, "result", want)
	}
}

func TestAResultsDisplayFieldsAreRepeatedBesideIt(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Call("p", "echo", M{"xdt_image_urls": []string{"cindy-media://blobs/a.png"}, "xdt_other": 1, "ok": false}).
		Expect(t, "ok", "true", "xdt_image_urls", `["cindy-media://blobs/a.png"]`, "xdt_other", "", "result.xdt_other", "1").Says(t, "hint", "/v1/media/")
	h.Call("p", "echo", M{"nested": M{"xdt_image_urls": 1}}).Expect(t, "xdt_image_urls", "", "hint", "")
}

func TestARunningCallsQuestionEndsWithItsHoldOrWithTheCall(t *testing.T) {
	h := start(t, "--mcp-hold", "3s")
	h.Install(probe("p"))
	console, request := h.Watch(), M{"url": "https://news.example.org/"}
	h.Call("p", "echo", nil)
	h.ConnectMCP(oldRevision).Begin("p", "fetch", request).Wait().Says(t, "result.message", "could not wait longer")
	call := h.Begin("p", "fetch", request)
	card := console.CardFor(call)
	call.Withdraw()
	console.Updated(card, "outcome", "cancelled")
}
