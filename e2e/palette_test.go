package e2e

import (
	"net/url"
	"path/filepath"
	"strconv"
	"testing"

	"plughost/e2e/harness"
)

const (
	paletteExecute = "/v1/command-palette/execute"
	paletteRecent  = "/v1/command-palette/recent"
)

// withCommands gives a probe whose commands, by id and title, note in state.ran that they ran.
func withCommands(id, titles string, permissions ...string) harness.Ghost {
	return harness.PIProbe(id, permissions...).WithFile("main.js", harness.PIProbeScript+`
		const loadTools = module.exports.onLoad;
		module.exports.onLoad = async () => {
			state.ran = [];
			for (const [id, title] of Object.entries(`+titles+`))
				await pi.commands.register({ id, title, run() { state.ran.push(id); if (id === "fail") throw new Error("No luck."); } });
			await loadTools();
		};`)
}

// installLoaded returns once the plugin's echo tool has answered.
func installLoaded(t *testing.T, h *harness.Host, g harness.Ghost) {
	t.Helper()
	h.Install(g)
	h.Call(g.Manifest["id"].(string), "echo", nil).Expect(t, "ok", "true")
}

func commandsFor(h *harness.Host, query string) harness.Reply {
	return h.Get("/v1/command-palette/search?q=" + url.QueryEscape(query))
}

func TestThePaletteFindsAndRunsCommands(t *testing.T) {
	h := start(t)
	installLoaded(t, h, withCommands("demo.notes", `{open: "Open résumé", shut: "Shut résumé", zh: "重新加载窗口", fail: "Fail"}`).With(M{"name": "Jotter"}))
	const open, shut = "plugin.demo.notes.open", "plugin.demo.notes.shut"
	for query, id := range map[string]string{"RESUME open": open, "resmue shut": shut, "jotter shut": shut, "chongxin": "plugin.demo.notes.zh", "jzck": "plugin.demo.notes.zh"} {
		commandsFor(h, query).Expect(t, "commands.#.id", `["`+id+`"]`, "commands.0.pluginName", "Jotter")
	}
	commandsFor(h, "resume").Expect(t, "commands.#.title", `["Open résumé","Shut résumé"]`)
	h.Get("/v1/command-palette/search?limit=1").Expect(t, "commands.#.title", `["Fail"]`)
	h.Do("GET", "/v1/command-palette/search?limit=201", nil).Fails(t, 400, "INVALID_REQUEST")

	for _, id := range []string{shut, open, shut} {
		h.OK("POST", paletteExecute, M{"id": id}).Expect(t, "commandId", id)
	}
	h.Do("POST", paletteExecute, M{"id": "plugin.demo.notes.fail"}).Expect(t, "ok", "false").Says(t, "message", "No luck.")
	h.Do("POST", paletteExecute, M{"id": "plugin.demo.notes.none"}).Fails(t, 404, "NOT_FOUND")
	h.NewAgent(nil).Do("POST", paletteExecute, M{"id": open}).Fails(t, 403, "PERMISSION_DENIED")
	h.Call("demo.notes", "run", M{"code": "return state.ran"}).Expect(t, "result", `["shut","open","shut","fail"]`)
	commandsFor(h, "resume").Expect(t, "commands.0.id", shut)

	h.Restart()
	h.Call("demo.notes", "echo", nil).Expect(t, "ok", "true")
	h.Get(paletteRecent).Expect(t, "commands.#.id", `["`+shut+`","`+open+`"]`)
	h.Get("/v1/audit?action=command").Expect(t, "entries.#", "5", "entries.0.outcome", "NOT_FOUND", "entries.2.target", shut, "entries.2.outcome", "ok")
	harness.Contains(t, h.CLI("run", open).Stdout, "Ran "+open)
	harness.Contains(t, h.CLI("commands", "chong", "xin").Stdout, "重新加载窗口")
	harness.Parse(h.CLI("commands", "--recent", "--json").Stdout).Expect(t, "commands.0.id", open)

	h.Call("demo.notes", "run", M{"code": `await pi.commands.unregister("open")`})
	h.Get(paletteRecent).Expect(t, "commands.#.id", `["`+shut+`"]`)
	h.OK("POST", "/v1/plugins/demo.notes/disable", nil)
	commandsFor(h, "").Expect(t, "commands", "[]")
	h.Get(paletteRecent).Expect(t, "commands", "[]")
	h.Do("POST", paletteExecute, M{"id": shut}).Fails(t, 404, "NOT_FOUND")
}

func TestOnlyTheLastCommandsAreRemembered(t *testing.T) {
	h := start(t)
	installLoaded(t, h, withCommands("p", `Array(26).fill("Same")`))
	for i := range 26 {
		h.OK("POST", paletteExecute, M{"id": "plugin.p." + strconv.Itoa(i)})
	}
	h.Get(paletteRecent).Expect(t, "commands.#", "24", "commands.0.id", "plugin.p.25", "commands.23.id", "plugin.p.2")
}

func TestACommandFollowsTheSessionsWorkingDirectory(t *testing.T) {
	h := start(t)
	installLoaded(t, h, withCommands("p", `{go: "Go"}`, "fs.read"))
	project, off := t.TempDir(), filepath.Clean(t.TempDir())
	h.OK("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{off}})
	inProject, inOff := h.NewSession(M{"workdir": project}), h.NewSession(M{"workdir": off})

	h.OK("POST", paletteExecute, M{"id": "plugin.p.go", "session_id": inProject})
	harness.Contains(t, h.CLI("run", "plugin.p.go", "--workdir", project).Stdout, "Ran")
	h.Get("/v1/command-palette/search?session_id="+inOff).Expect(t, "commands", "[]")
	h.Get(paletteRecent+"?session_id="+inOff).Expect(t, "commands", "[]")
	h.Do("POST", paletteExecute, M{"id": "plugin.p.go", "session_id": inOff}).Fails(t, 404, "NOT_FOUND")

	ran := M{"code": "return state.ran"}
	h.OK("POST", "/v1/calls", M{"ghost_id": "p", "tool": "run", "args": ran, "session_id": inProject}).Expect(t, "result", `["go","go"]`)
	h.Call("p", "run", ran).Expect(t, "result", "[]")
}

func TestACommandWaitsForAPluginThatIsLoading(t *testing.T) {
	h := start(t)
	h.Install(withCommands("slow", `await new Promise((loaded) => setTimeout(() => loaded({ late: "Late" }), 300))`))
	h.Restart()
	h.OK("POST", paletteExecute, M{"id": "plugin.slow.late"})
	h.Call("slow", "run", M{"code": "return state.ran"}).Expect(t, "result", `["late"]`)
}
