package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// The script of a plugin with one of each contribution, which logs its hooks.
const wholeScript = harness.PIProbeScript + `
const loadTools = module.exports.onLoad;
module.exports.onLoad = async () => {
  await loadTools();
  await pi.commands.register({ id: "greet", title: "Greet the world", run: () => console.log("greeted") });
  await pi.commands.register({ id: "hang", title: "Hang", run: () => new Promise(() => setInterval(() => {}, 1)) });
  pi.services.register({ id: "tick", start: () => console.log("service started"), stop: () => console.log("service stopped") });
  console.log("loaded");
};
module.exports.onUnload = () => console.log("unloaded");
`

func wholePlugin(id string, autoRestart bool) harness.Ghost {
	return harness.PI(id, wholeScript, "agent.tool.register", "background.service", "ui.theme", "ui.view", "clipboard.write").
		WithFile("dusk.css", ":root { --color-bg: #102030; }").WithFile("view.html", "<p>A view</p>").
		With(M{"contributes": M{
			"services": []M{{"id": "tick", "label": "Tick", "autoRestart": autoRestart}},
			"themes":   []M{{"id": "dusk", "label": "Dusk", "path": "dusk.css", "base": "dark"}},
			"views":    []M{{"id": "side", "title": "Side", "entry": "view.html"}},
		}})
}

func expectContributions(t *testing.T, h *harness.Host, count int) {
	t.Helper()
	h.Get("/v1/themes").Expect(t, "themes.#", fmt.Sprint(count))
	h.Get("/v1/views").Expect(t, "views.#", fmt.Sprint(count))
	if found := h.Get("/v1/command-palette/search?q=greet").Raw; strings.Contains(found, "plugin.p.greet") != (count > 0) {
		t.Fatalf("with %d plugins contributing, the palette finds %s", count, found)
	}
}

func loggedLines(h *harness.Host, id string) string {
	return h.Get("/v1/plugins/" + id + "/logs").Text("lines.#.text")
}

func TestAPluginContributesOnlyWhileEnabledAndLoaded(t *testing.T) {
	harness.NeedsPersonalInstall(t) // On a node, services start after the install has answered.
	h := start(t)
	h.Install(wholePlugin("p", true))
	expectContributions(t, h, 1)
	h.Get("/v1/themes").Expect(t, "themes.0.id", "plugin:p:dusk", "themes.0.base", "dark")
	h.Get("/v1/services").Expect(t, "services.0.serviceId", "tick", "services.0.state", "running", "services.0.restarts", "0")
	harness.Contains(t, h.CLI("services").Stdout, "tick", "running")
	harness.Contains(t, h.CLI("themes").Stdout+h.CLI("views").Stdout, "plugin:p:dusk", "p/side")
	h.OK("POST", "/v1/command-palette/execute", M{"id": "plugin.p.greet"})
	h.Call("p", "plugin_p_echo", M{"a": 1}).Expect(t, "result.a", "1")

	h.OK("POST", "/v1/plugins/p/disable", nil)
	expectContributions(t, h, 0)
	h.Get("/v1/services").Expect(t, "services.#", "0")
	if got, want := loggedLines(h, "p"), `["loaded","service started","greeted","service stopped","unloaded"]`; got != want {
		t.Fatalf("the plugin logged %s, want %s", got, want)
	}

	h.OK("POST", "/v1/plugins/p/enable", nil)
	expectContributions(t, h, 1)
	h.Restart()
	h.Call("p", "echo", M{"a": 2}).Expect(t, "result.a", "2")
	h.OK("DELETE", "/v1/plugins/p", nil)
	expectContributions(t, h, 0)
}

func TestAFailedOnLoadIsALoadErrorThatContributesNothing(t *testing.T) {
	h := start(t)
	console := h.Watch()
	broken := wholePlugin("p", true)
	h.Install(broken.WithFile("main.js", strings.Replace(wholeScript, `console.log("loaded")`, `throw new Error("no luck")`, 1)))
	console.Next("plugin.loadError", "pluginId", "p").Says(t, "message", "onLoad failed", "no luck")
	h.Get("/v1/plugins/p").Expect(t, "state", "load_error")
	h.Get("/v1/services").Expect(t, "services.0.state", "failed", "services.0.restarts", "0")
	expectContributions(t, h, 0)
	h.Call("p", "echo", nil).Expect(t, "errorCode", "TOOL_NOT_FOUND").Says(t, "message", "no luck")
	harness.Contains(t, h.CLI("reload", "p").Stderr, "did not load", "no luck")
	harness.Contains(t, h.CLI("enable", "p").Stderr, "did not load", "no luck")
}

func TestACrashRemovesEverythingAndSparesTheNeighbour(t *testing.T) {
	h := start(t)
	h.Install(wholePlugin("p", false).OnNode())
	h.Install(harness.PIProbe("neighbour"))
	console := h.Watch()
	h.Call("p", "run", M{"code": `process.exit(3)`}).Expect(t, "errorCode", "PLUGIN_CRASHED")
	console.Next("plugin.loadError", "pluginId", "p")
	console.Next("plugin.changed", "pluginId", "p", "reason", "crash")
	h.Get("/v1/plugins/p").Expect(t, "state", "load_error")
	expectContributions(t, h, 0)
	h.Get("/v1/audit?action=plugin.crash").Expect(t, "entries.#", "1", "entries.0.pluginId", "p", "entries.0.outcome", "PLUGIN_CRASHED")
	h.Call("neighbour", "echo", M{"a": 1}).Expect(t, "result.a", "1")

	h.OK("POST", "/v1/plugins/p/reload", nil)
	expectContributions(t, h, 1)
}

func TestAServiceBringsItsPluginBackFiveTimes(t *testing.T) {
	h := start(t, "--restart-backoff", "5ms")
	h.Install(wholePlugin("p", true).OnNode())
	console := h.Watch()
	for restarts := 1; restarts <= 5; restarts++ {
		h.Call("p", "run", M{"code": `process.exit(3)`}).Expect(t, "errorCode", "PLUGIN_CRASHED")
		console.Next("plugin.changed", "reason", "start")
		for h.Get("/v1/services").Text("services.0.state") != "running" {
			console.Next("plugin.changed", "reason", "service")
		}
		h.Get("/v1/services").Expect(t, "services.0.restarts", fmt.Sprint(restarts))
	}
	h.Call("p", "run", M{"code": `process.exit(3)`}).Expect(t, "errorCode", "PLUGIN_CRASHED")
	h.Get("/v1/services").Expect(t, "services.0.state", "failed", "services.0.message", "restart limit reached")

	h.OK("POST", "/v1/plugins/p/enable", nil)
	h.Get("/v1/services").Expect(t, "services.0.state", "running", "services.0.restarts", "0")
}

func TestAServiceThatHangsAtItsStartFailsAlone(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t, "--hook-timeout", "500ms")
	h.Install(wholePlugin("p", true).WithFile("main.js", strings.Replace(wholeScript, `console.log("service started")`, `{ for (;;); }`, 1)))
	h.Get("/v1/services").Expect(t, "services.0.state", "failed").Says(t, "services.0.message", "did not start within")
	h.Call("p", "echo", M{"a": 1}).Expect(t, "result.a", "1")
}

func TestAHandlerThatOverrunsIsReallyStopped(t *testing.T) {
	h := start(t, "--call-timeout", "1s", "--handler-timeout", "300ms")
	h.Install(wholePlugin("p", false))
	h.Install(harness.PIProbe("neighbour"))
	const remember, recall = `state.kept = true`, `return { kept: Boolean(state.kept) }`

	piEval(t, h.Client, "p", remember)
	spinning := h.Begin("p", "run", M{"code": `for (;;);`})
	h.Call("neighbour", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	spinning.Wait().Expect(t, "errorCode", "TOOL_TIMEOUT")
	piEval(t, h.Client, "p", recall).Expect(t, "kept", "false")

	piEval(t, h.Client, "p", remember)
	h.Do("POST", "/v1/command-palette/execute", M{"id": "plugin.p.hang"}).Expect(t, "errorCode", "TIMEOUT")
	piEval(t, h.Client, "p", recall).Expect(t, "kept", "false")
	h.Get("/v1/audit?action=plugin.crash").Expect(t, "entries.#", "0")
}

func TestAPluginThatFloodsOrLeaksLeavesItsNeighbourAnswering(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p"))
	h.Install(harness.PIProbe("neighbour"))
	flooding := h.Begin("p", "run", M{"code": `
		await Promise.allSettled(Array.from({ length: 3000 }, (_, i) => { console.log("x".repeat(1000)); return pi.ui.showToast("toast " + i); }));
		return "done"`})
	h.Call("neighbour", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	flooding.Wait().Expect(t, "ok", "true")
	if kept := len(loggedLines(h, "p")); kept > 600<<10 {
		t.Errorf("%d bytes of the plugin's output are kept", kept)
	}

	leaking := h.Begin("p", "run", M{"code": `state.hoard = []; for (;;) state.hoard.push(new Array(1e5).fill(1));`})
	h.Call("neighbour", "echo", M{"a": 2}).Expect(t, "result.a", "2")
	harness.Contains(t, leaking.Wait().Raw, "memory")
	h.Call("neighbour", "echo", M{"a": 3}).Expect(t, "result.a", "3")
}

func TestARevokedPermissionIsGoneAtOnceAndAfterARestart(t *testing.T) {
	harness.NeedsPersonalInstall(t) // On a node, services start after the install has answered.
	h := start(t)
	h.Install(wholePlugin("p", true))
	console := h.Watch()
	const path, write = "/v1/plugins/p/permissions", `await pi.clipboard.writeText("x"); return { code: "none" }`
	h.Do("POST", path+"/revoke", M{"permissions": []string{"ui.theme", "fs.read"}}).Fails(t, 400, "INVALID_REQUEST")
	h.NewAgent(nil).Do("POST", path+"/grant", M{"permissions": []string{"ui.theme"}}).Fails(t, 403, "PERMISSION_DENIED")
	h.Get(path).Expect(t, "granted.#", "5")

	h.OK("POST", path+"/revoke", M{"permissions": []string{"ui.theme", "clipboard.write", "background.service"}}).Expect(t, "granted.#", "2")
	h.Get("/v1/themes").Expect(t, "themes.#", "0")
	h.Get("/v1/audit?action=plugin.permissions").Says(t, "entries.0.target", "revoked", "clipboard.write")
	harness.Contains(t, h.CLI("info", "p").Stdout, "Revoked")
	h.Get("/v1/services").Expect(t, "services.0.state", "stopped")
	harness.Contains(t, loggedLines(h, "p"), "service stopped")
	piEval(t, h.Client, "p", write).Expect(t, "code", "PERMISSION_DENIED")
	console.Next("plugin.permissionRequired", "pluginId", "p", "permission", "clipboard.write")
	harness.Contains(t, h.CLI("audit", "--plugin", "p", "--outcome", "PERMISSION_DENIED").Stdout, "clipboard.writeText")

	harness.Contains(t, h.CLI("permissions", "p", "--revoke", "agent.tool.register").Stdout, "revoked")
	h.Call("p", "echo", nil).Expect(t, "errorCode", "TOOL_NOT_FOUND")
	h.Restart()
	h.Call("p", "echo", nil).Expect(t, "errorCode", "TOOL_NOT_FOUND")
	h.CLI("permissions", "p", "--grant", "agent.tool.register,clipboard.write,background.service")
	piEval(t, h.Client, "p", write).Expect(t, "code", "none")
	h.Get("/v1/services").Expect(t, "services.0.state", "running")
}

func TestLogsAreFollowedAndTheAuditLogIsPaged(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p"))
	next := h.Get("/v1/plugins/p/logs").Text("next")
	followed := make(chan harness.Reply)
	go func() { followed <- h.Do("GET", "/v1/plugins/p/logs?wait=true&after="+next, nil) }()
	piEval(t, h.Client, "p", `console.warn("a \x1b[2J line")`)
	harness.Await(t, followed).Expect(t, "lines.#", "1", "lines.0.level", "warn")
	if printed := h.CLI("logs", "p").Stdout; !strings.Contains(printed, " line") || strings.Contains(printed, "\x1b") {
		t.Errorf("plughost logs printed %q", printed)
	}

	harness.Parse(h.CLI("logs", "p", "--json").Stdout).Expect(t, "level", "warn")

	h.Call("p", "echo", nil)
	h.Call("p", "absent", nil)
	newest := h.Get("/v1/audit?action=call&pluginId=p&limit=2").Expect(t, "entries.#.target", `["absent","echo"]`)
	h.Get("/v1/audit?action=call&limit=2&before="+newest.Text("next")).Expect(t, "entries.#.target", `["run"]`, "next", "")
	h.Do("GET", "/v1/audit?limit=1001", nil).Fails(t, 400, "INVALID_REQUEST")
}

func TestUninstallingGivesNoPermissionBack(t *testing.T) {
	h := start(t)
	h.Install(harness.PI("p", `exports.onUnload = () => pi.clipboard.writeText("x")`, "clipboard.write"))
	h.OK("POST", "/v1/plugins/p/permissions/revoke", M{"permissions": []string{"clipboard.write"}})
	h.OK("DELETE", "/v1/plugins/p", nil)
	h.Get("/v1/audit?action=clipboard.writeText").Expect(t, "entries.#.outcome", `["PERMISSION_DENIED"]`)
}

func TestAToolThatOverrunsIsStoppedAfterItsCallerLeft(t *testing.T) {
	h := start(t, "--call-timeout", "1s")
	h.Install(harness.PIProbe("p"))
	console := h.Watch()
	caller, leave := context.WithCancel(t.Context())
	go h.DoContext(caller, "POST", "/v1/calls", M{"ghost_id": "p", "tool": "run", "args": M{"code": `await pi.ui.showToast("running"); await new Promise(() => {})`}})
	console.Next("ui.notify", "text", "running")
	leave()
	console.Next("plugin.changed", "pluginId", "p", "reason", "stop")
	harness.Contains(t, loggedLines(h, "p"), "ran out of time")
}

func TestTwoCommandsThatSpellOneKeyBothKeepTheirOwn(t *testing.T) {
	h := start(t)
	for _, ids := range [][2]string{{"a.b", "c"}, {"a", "b.c"}} {
		h.Install(harness.PI(ids[0], fmt.Sprintf(`exports.onLoad = () => pi.commands.register({ id: %q, title: "Go", run: () => console.log("ran") })`, ids[1])))
	}
	h.OK("POST", "/v1/command-palette/execute", M{"id": "plugin.a.b.c"})
	expectEqual(t, "the incumbent's log", loggedLines(h, "a.b"), `["ran"]`)
	h.Restart()
	h.OK("POST", "/v1/command-palette/execute", M{"id": "plugin.a.b.c@a"})
	expectEqual(t, "the logs", loggedLines(h, "a.b")+loggedLines(h, "a"), `[]["ran"]`)
}
