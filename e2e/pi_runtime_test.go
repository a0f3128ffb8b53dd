package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// onBothRuntimes runs a test on a host of its own for each runtime. on makes a plugin run there.
func onBothRuntimes(t *testing.T, test func(t *testing.T, h *harness.Host, on func(harness.Ghost) harness.Ghost)) {
	t.Parallel()
	for runtime, line := range map[string]string{"QuickJS": "", "Node": "\nprocess.title;\n"} {
		t.Run(runtime, func(t *testing.T) {
			test(t, start(t), func(g harness.Ghost) harness.Ghost { return g.WithFile("main.js", g.Files["main.js"]+line) })
		})
	}
}

func runInPI(h *harness.Host, pluginID, code string) harness.Reply {
	return h.Call(pluginID, "run", M{"code": code})
}

// awaitPILog follows a plugin's log until a line of that level says the phrase.
func awaitPILog(t *testing.T, h *harness.Host, pluginID, level, phrase string) {
	t.Helper()
	for after := "0"; ; {
		page := h.Get("/v1/plugins/" + pluginID + "/logs?wait=true&after=" + after)
		for _, line := range page.Get("lines").Array() {
			if line.Get("level").String() == level && strings.Contains(line.Get("text").String(), phrase) {
				return
			}
		}
		if page.Get("lines.#").Int() == 0 {
			t.Fatalf("no %s line says %q in %.3000s", level, phrase, h.Get("/v1/plugins/"+pluginID+"/logs").Raw)
		}
		after = page.Text("next")
	}
}

func TestThePIGlobalIsTheSameOnBothRuntimes(t *testing.T) {
	onBothRuntimes(t, func(t *testing.T, h *harness.Host, on func(harness.Ghost) harness.Ghost) {
		probe := on(harness.PIProbe("p", "clipboard.read", "clipboard.write", "net.fetch")).With(M{"extra": M{"kept": true}})
		h.Install(probe)
		for _, c := range [][2]string{
			{`return typeof process === "object"`, fmt.Sprint(probe.Files["main.js"] != harness.PIProbeScript)},
			{`return [pi.plugin.getId(), pi.plugin.getManifest().extra]`, `["p",{"kept":true}]`},
			{`return [pi.app.getAppearance, pi.fs.list, pi.clipboard.writeImage, pi.usage, globalThis.cindy, globalThis.require].map((f) => typeof f).join()`,
				"function,function,undefined,undefined,undefined,undefined"},
			{`return [await pi.app.getLocale(), await pi.workspace.get(), await pi.ui.closePanel()]`, `["en",null,null]`},
			{`for (let n = 0; n < 50; n++) pi.plugin.setSettings({ n }); return pi.plugin.getSettings()`, `{"n":49}`},
			{`await pi.clipboard.writeText("é😀"); return [await pi.clipboard.readText(), (await pi.clipboard.getHistory())[0].type]`, `["é😀","text"]`},
			{`return pi.ui.notify({ title: "t" }).catch((e) => [e instanceof Error, e.code])`, `[true,"PERMISSION_DENIED"]`},
			{`return pi.net.fetch("https://undeclared.example/", { method: "HEAD" }).catch((e) => e.code)`, "PERMISSION_DENIED"},
			{`return pi.commands.register({ id: "c" }).catch((e) => e.code)`, "INVALID_ARGUMENT"},
			{`const all = await Promise.allSettled(Array.from({ length: 1025 }, pi.app.getLocale)); return all.flatMap((one) => one.reason?.code ?? [])`, `["RATE_LIMITED"]`},
			{`let fired = false; const late = setTimeout(() => { fired = true }, 2 ** 31 - 1);
			  await new Promise((done) => setTimeout(done, 5)); clearTimeout(late); return fired`, "false"},
		} {
			runInPI(h, "p", c[0]).Expect(t, "ok", "true", "result", c[1])
		}

		// The facade has no name that the host would answer with UNSUPPORTED.
		runInPI(h, "p", `
			const unserved = [];
			for (const [space, methods] of Object.entries(pi)) for (const [name, method] of Object.entries(methods)) {
				try { await method() } catch (error) { if (error.code === "UNSUPPORTED") unserved.push(space + "." + name) }
			}
			return unserved`).Expect(t, "result", "[]")

		const long = `{"id":12345678901234567891,"small":[-9007199254740993,1.5]}`
		h.Call("p", "echo", json.RawMessage(long)).Expect(t, "result", long)
		large := strings.Repeat("é", 1<<20)
		h.Call("p", "echo", M{"text": large}).Expect(t, "result.text", large)

		runInPI(h, "p", `
			console.warn("careful %s", "now");
			Promise.reject(new Error("nobody waits"));
			await new Promise((done) => setTimeout(() => { done(); throw new Error("from a timer") }));
			state.survived = true;
			await pi.agent.registerTool({ name: "fail", risk: "low", execute(args, { log }) {
				log("about to fail");
				throw Object.assign(new Error("on purpose"), { code: "PLUGIN_CRASHED" });
			} })`).Expect(t, "ok", "true")
		h.Call("p", "fail", nil).Expect(t, "errorCode", "TOOL_FAILED").Says(t, "message", "on purpose")
		runInPI(h, "p", `await pi.agent.unregisterTool("fail"); return state.survived`).Expect(t, "result", "true")
		h.Call("p", "fail", nil).Expect(t, "errorCode", "TOOL_NOT_FOUND")
		awaitPILog(t, h, "p", "warn", "careful now")
		awaitPILog(t, h, "p", "error", "nobody waits")
		awaitPILog(t, h, "p", "error", "from a timer")
		awaitPILog(t, h, "p", "info", "about to fail")
	})
}

func TestPIModulesLoadOnBothRuntimes(t *testing.T) {
	const tell = `const tell = (value) => { pi.agent.registerTool({ name: "tell", risk: "low", execute: () => value }) };`
	onBothRuntimes(t, func(t *testing.T, h *harness.Host, on func(harness.Ghost) harness.Ghost) {
		for i, c := range []struct{ main, want string }{
			{"#!/usr/bin/env node\n" + tell + `exports.early = "cycle"; const lib = require("./lib");
			  let missing; try { require("./absent") } catch (error) { missing = error.code }
			  this.onLoad = () => tell([lib, lib === require("./lib/index.js"), missing])`, `[["json","cycle"],true,"MODULE_NOT_FOUND"]`},
			{`import { word } from "./lib/word.mjs";` + tell + `const locale = await pi.app.getLocale(); export function onLoad() { tell([word, locale]) }`, `["esm","en"]`},
			{tell + `export default { word: "default", onLoad() { tell(this.word) } };`, "default"},
			{`import lib from "./lib/word.cjs";` + tell + `export const onLoad = () => tell(lib.word)`, "mixed"},
		} {
			id := fmt.Sprint("modules", i)
			h.Install(on(harness.PI(id, c.main, "agent.tool.register")).
				WithFile("lib/index.js", `module.exports = [require("../data").word, require("../main").early]`).
				WithFile("data.json", "\uFEFF"+`{"word": "json"}`).
				WithFile("lib/word.mjs", `export const word = "esm"`).
				WithFile("lib/word.cjs", `exports.word = "mixed"`))
			h.Call(id, "tell", nil).Expect(t, "result", c.want)
		}
		console := h.Watch()
		for i, main := range []string{`throw new Error("no start")`, `export {}; throw new Error("no start")`, `exports.onLoad = async () => { throw new Error("no start") }`} {
			id := fmt.Sprint("broken", i)
			h.Install(on(harness.PI(id, main)))
			harness.Contains(t, console.Next("plugin.loadError", "pluginId", id).Raw, "no start")
		}
	})
}

func TestPIHandlersAndEventsWorkOnBothRuntimes(t *testing.T) {
	const script = harness.PIProbeScript + `
const heard = (name) => new Promise((resolve) => pi.events.on(name, resolve));
Object.assign(state, { settings: heard("plugin:settingsChanged"), bus: heard("bus.message") });
state.started = new Promise((start) => pi.services.register({ id: "clock", start, stop: () => console.log("service stopped") }));
pi.commands.register({ id: "deny", title: "Deny", run: () => pi.clipboard.readText() });
module.exports.onUnload = () => { pi.plugin.setSettings({ word: "goodbye" }) };`
	onBothRuntimes(t, func(t *testing.T, h *harness.Host, on func(harness.Ghost) harness.Ghost) {
		h.Install(on(harness.PI("p", script, "agent.tool.register", "background.service", "bus.subscribe")).With(M{"contributes": M{
			"services": []M{{"id": "clock"}}, "bus": M{"subscribe": []string{"news.*"}},
			"settings": []M{{"key": "word", "title": "Word", "type": "string"}},
		}}))
		h.Install(on(harness.PIProbe("sender", "bus.publish")).With(M{"contributes": M{"bus": M{"publish": []string{"news.flash"}}}}))
		runInPI(h, "p", `return typeof (await state.started).log`).Expect(t, "result", "function")
		h.Do("POST", "/v1/command-palette/execute", M{"id": "plugin.p.deny"}).Expect(t, "errorCode", "PERMISSION_DENIED")

		h.OK("PATCH", "/v1/plugins/p/settings", M{"word": "hello"})
		runInPI(h, "p", `return state.settings`).Expect(t, "result.word", "hello")

		const publish = `return pi.bus.publish("news.flash", { n: 1 })`
		runInPI(h, "p", `state.off = await pi.bus.subscribe("news.*", (message) => { state.message = message; throw new Error("only logged") })`)
		runInPI(h, "sender", publish).Expect(t, "result.delivered", "1")
		runInPI(h, "p", `const same = await state.bus === state.message; await state.off(); return { same, ...state.message }`).
			Expect(t, "result.same", "true", "result.from", "sender", "result.payload.n", "1")
		runInPI(h, "sender", publish).Expect(t, "result.delivered", "0")

		h.OK("POST", "/v1/plugins/p/disable", nil)
		awaitPILog(t, h, "p", "info", "service stopped")
		h.OK("POST", "/v1/plugins/p/enable", nil)
		runInPI(h, "p", `return pi.plugin.getSettings()`).Expect(t, "result.word", "goodbye")
	})
}

func TestAPIPluginOnNodeHasItsOwnStreamsAndCanCrash(t *testing.T) {
	h := start(t, "--script-heap", "16", "--script-busy-timeout", "1s")
	h.Install(harness.PIProbe("p").OnNode())
	runInPI(h, "p", `
		state.require("node:fs").writeSync(1, "straight to stdout\n");
		process.stderr.write("long " + "x".repeat(1 << 17) + "\nafter the long line\n");
		return [process.env.PI_PLUGIN_ID, process.env.NODE_ENV, "PLUGHOST_DATA_DIR" in process.env]`).Expect(t, "result", `["p","production",false]`)
	awaitPILog(t, h, "p", "info", "straight to stdout")
	awaitPILog(t, h, "p", "error", "after the long line")

	for i, c := range [][2]string{
		{"process.exit(7)", "status 7"},
		{"const kept = []; for (;;) kept.push(new Array(1 << 20).fill(1))", "ended"},
		{spin, "without yielding"},
	} {
		id := fmt.Sprint("crash", i)
		h.Install(harness.PIProbe(id).OnNode())
		runInPI(h, id, c[0]).Expect(t, "errorCode", "PLUGIN_CRASHED").Says(t, "message", c[1])
	}
	awaitPILog(t, h, "crash1", "error", "heap out of memory")
}

func TestWithoutNodeAPIPluginInstallsAndSaysWhatItNeeds(t *testing.T) {
	h := start(t, "--node", filepath.Join(t.TempDir(), "absent"))
	console := h.Watch()
	h.Install(harness.PIProbe("p").OnNode())
	harness.Contains(t, console.Next("plugin.loadError", "pluginId", "p").Raw, "needs Node.js")
	h.Install(harness.PIProbe("p").OnNode().With(M{"version": "1.1.0"})).Expect(t, "version", "1.1.0")

	h.Install(harness.PIProbe("plain"))
	h.Call("plain", "echo", M{"a": 1}).Expect(t, "result.a", "1")
}

func TestAPIBundleTooLargeForTheEngineRunsOnNode(t *testing.T) {
	h := start(t, "--script-heap", "16")
	bundle := strings.Repeat("state.f = (a, b) => a.map((x) => x + b);\n", 30_000)
	h.Install(harness.PI("p", harness.PIProbeScript+bundle, "agent.tool.register"))
	runInPI(h, "p", "return typeof process").Expect(t, "result", "object")
}
