package engine

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// piLaunch takes the names and texts of further files in turn.
func piLaunch(main string, host plugin.Host, others ...string) plugin.Launch {
	files := fstest.MapFS{"main.js": {Data: []byte(main)}}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	manifest := &plugin.Manifest{ID: "demo", Source: jsontext.Value("{}"), Runtime: plugin.Runtime{Entry: "main.js", Facade: "pi", Loads: true}}
	return plugin.Launch{Manifest: manifest, Script: []byte(main), Host: host, Seat: plugin.Seat{Plugin: &plugin.Plugin{Files: files}}}
}

func launchPI(t *testing.T, e *Engine, main string, host plugin.Host) plugin.Process {
	t.Helper()
	p, err := e.Launch(t.Context(), piLaunch(main, host))
	if err != nil {
		t.Fatalf("launch: %v", err)
	}
	return p
}

func invoke(t *testing.T, p plugin.Process, method plugin.Method, args string) (string, error) {
	call := newCall("", args)
	call.Method = method
	result, err := p.Call(t.Context(), call)
	return string(result), err
}

func TestAHandlerKeepsOnlyACodeOfItsOwn(t *testing.T) {
	e := newEngine(t, Limits{})
	p := launchPI(t, e, `
const fail = (code) => { throw Object.assign(new Error("on purpose"), { code }) };
pi.agent.registerTool({ name: "fail", execute: ({ code }) => fail(code) });
exports.onLoad = () => fail();
exports.onPanelInvoke = (channel, payload) => channel === "echo" ? payload : fail(channel);`, newHost())

	for thrown, want := range map[string]plugin.Code{
		"MINE": "MINE", "": codeCallFailed, "lower": codeCallFailed, "TOOL_TIMEOUT": codeCallFailed, "PLUGIN_CRASHED": codeCallFailed, "TOOL_NOT_FOUND": codeCallFailed,
	} {
		_, err := invoke(t, p, plugin.MethodPanel, `{"channel":"`+thrown+`"}`)
		wantFailure(t, err, want, "on purpose")
		_, err = p.Call(t.Context(), newCall("fail", `{"code":"`+thrown+`"}`))
		wantFailure(t, err, plugin.CodeToolFailed, "on purpose")
	}
	for method, want := range map[plugin.Method]plugin.Code{
		plugin.MethodLoad: plugin.CodeLoadFailed, plugin.MethodCommand: plugin.CodeNotFound, plugin.MethodStartService: plugin.CodeNotFound,
	} {
		_, err := invoke(t, p, method, `{"id":"absent"}`)
		wantFailure(t, err, want)
	}
	_, err := p.Call(t.Context(), newCall("absent", "{}"))
	wantFailure(t, err, plugin.CodeToolNotFound, "absent")
	echoed, _ := invoke(t, p, plugin.MethodPanel, `{"channel":"echo","payload":{"a":1}}`)
	wantEqual(t, echoed, `{"a":1}`)

	_, err = invoke(t, launchPI(t, e, "", newHost()), plugin.MethodPanel, `{"channel":"any"}`)
	wantFailure(t, err, plugin.CodeUnsupported, "onPanelInvoke")
}

func TestHooksAnswerAfterTheChangesThatTheyDidNotAwait(t *testing.T) {
	var served atomic.Int64
	host := newHost()
	host.serve = func(context.Context, string, jsontext.Value) (jsontext.Value, error) {
		served.Add(1)
		return nil, nil
	}
	p := launchPI(t, newEngine(t, Limits{}), `
async function inTurn(change) { for (let i = 0; i < 20; i++) await change(i) }
exports.onLoad = () => { inTurn((i) => pi.commands.register({ id: "c" + i, run() {} })) };
exports.onUnload = () => { inTurn((i) => pi.plugin.setSettings({ i })); throw new Error("only logged") };`, host)
	for i, method := range []plugin.Method{plugin.MethodLoad, plugin.MethodUnload} {
		if _, err := invoke(t, p, method, "{}"); err != nil || served.Load() != int64(20*(i+1)) {
			t.Errorf("%s answered %v after %d requests", method, err, served.Load())
		}
	}
	wantParts(t, <-host.logs, "only logged")
}

func TestAMessageMayOvertakeItsSubscription(t *testing.T) {
	var p plugin.Process
	host := newHost()
	host.serve = func(context.Context, string, jsontext.Value) (jsontext.Value, error) {
		p.Send("bus", jsontext.Value(`{"subscriptionId":"s1","message":{"topic":"early"}}`))
		return jsontext.Value(`{"value":"s1"}`), nil
	}
	p = launchPI(t, newEngine(t, Limits{}), `exports.onPanelInvoke = () => new Promise((heard) => pi.bus.subscribe("*", heard))`, host)
	heard, _ := invoke(t, p, plugin.MethodPanel, "{}")
	wantEqual(t, heard, `{"topic":"early"}`)
}

func TestAModuleThatCannotRunFailsTheLaunch(t *testing.T) {
	e := newEngine(t, Limits{})
	for main, says := range map[string][]string{
		"\nthrow new Error('at the top')":            {"at the top", "main.js:2"},
		"export {};\nthrow new Error('in a module')": {"in a module", "main.js:2"},
		`require("./absent")`:                        {"Cannot find module './absent'"},
		`import "./absent.js"`:                       {"./absent.js", "main.js"},
		`import { absent } from "./esm.js"`:          {"absent", "esm.js"},
		`require("./broken.js")`:                     {"SyntaxError"},
		`require("./broken.json")`:                   {"SyntaxError"},
		`require("node:fs")`:                         {"needs Node.js"},
	} {
		_, err := e.Launch(t.Context(), piLaunch(main, newHost(), "esm.js", "export {}", "broken.js", "if (", "broken.json", "{"))
		wantExit(t, err, says...)
	}
}

func TestCompileAcceptsModules(t *testing.T) {
	e := newEngine(t, Limits{})
	for _, source := range []string{`import { a } from "./a.js"; import "node:fs"; export default await a`, "#!/bin/sh\nif (done) return"} {
		if err := e.Compile(t.Context(), plugin.Runtime{Entry: "main.js", Loads: true}, []byte(source)); err != nil {
			t.Errorf("%q: %v", source, err)
		}
	}
	wantExit(t, e.Compile(t.Context(), plugin.Runtime{Entry: "main.js", Loads: true}, []byte("export const a = 1;\nif (")), "SyntaxError", "main.js:2")
}
