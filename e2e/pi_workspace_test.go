package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

// untilReleased says that the call is running, and holds it until another call runs state.release().
const untilReleased = `const released = new Promise((resolve) => { state.release = resolve; }); await pi.ui.showToast("held"); await released;`

func TestAnotherSessionsCallDoesNotLiftPlanMode(t *testing.T) {
	h := startWithScopes(t, M{"write": M{"scope": []string{"out/**"}}})
	console, planner := h.Watch(), h.unattended()
	writing := planner.beginPI(untilReleased + `try {` + piOutcomes(`pi.fs.writeText("out/a", "x")`) + `} finally { state.written(); }`)
	console.Next("ui.notify", "text", "held")
	planner.set(M{"mode": "plan"})
	h.unattended().expectPI(`await new Promise((resolve) => { state.written = resolve; state.release(); }); return "done"`, "done")
	if outcome := writing.Wait().Text("result"); outcome == "ok" || outcome == "" {
		t.Errorf("the write in Plan mode ended with %q", outcome)
	}
	h.expectTree(h.work)
}

func TestWorkLeftByOneSessionDoesNotBorrowAnothersFullAccess(t *testing.T) {
	h := startWithScopes(t, M{"write": M{"scope": []string{"out/**"}}})
	h.unattended().expectPI(`state.left = () => pi.fs.writeText("elsewhere", "x"); return "left"`, "left")
	h.fullAccess().expectPI(piOutcomes(`state.left()`), "PERMISSION_DENIED")
	h.expectTree(h.work)
}

func TestAWorkspaceThatAPluginCannotStartInFailsOnlyItsCall(t *testing.T) {
	h := start(t)
	probe := harness.PI("p", harness.PIProbeScript+"pi.workspace.get();", "agent.tool.register").OnNode()
	h.Install(probe)
	config := filepath.Join(h.Home(), ".config")
	harness.Must(t, os.MkdirAll(config, 0o700))
	h.BeginCall(M{"session_id": h.NewSession(M{"workdir": config}), "ghost_id": "p", "tool": "echo"}).Wait().Says(t, "message", "not executed")
	h.Call("p", "echo", M{"a": 1}).Expect(t, "result.a", "1")
}

func TestTheSeventeenthWorkspaceTakesThePlaceOfTheOldest(t *testing.T) {
	h := startWithScopes(t, M{"read": M{"scope": []string{"*"}}})
	visits := func(folder int) string {
		session := h.NewSession(M{"workdir": filepath.Dir(h.put(h.work, fmt.Sprint(folder, "/file"), ""))})
		code := M{"code": `return state.visits = (state.visits ?? 0) + 1`}
		return h.BeginCall(M{"session_id": session, "ghost_id": "p", "tool": "run", "args": code}).Wait().Text("result")
	}
	for folder := range 17 {
		expectEqual(t, "first visits", visits(folder), "1")
	}
	expectEqual(t, "visits of the second oldest", visits(1), "2")
	expectEqual(t, "visits of the oldest", visits(0), "1")
}

func TestTheCommandLineNamesAWorkspace(t *testing.T) {
	h := startWithScopes(t, M{"read": M{"scope": []string{"*"}}})
	harness.Contains(t, h.CLI("call", "p", "run", `{"code": "return pi.workspace.get()"}`, "--workdir", h.work).Stdout, `"name":"work"`)
	piEval(t, h.Client, "p", `await pi.commands.register({ id: "go", title: "Go", run() {} })`)
	harness.Contains(t, h.CLI("run", "plugin.p.go", "--workdir", filepath.Join(h.work, "missing")).Stderr, "missing")
}
