package e2e

import (
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"plughost/e2e/harness"
)

// handingOver is a call that waits at its plugin's home, for the approval of a folder.
func handingOver(t *testing.T, pluginID, tool string) M {
	t.Helper()
	folder := t.TempDir()
	harness.Must(t, os.WriteFile(filepath.Join(folder, "a.txt"), nil, 0o600))
	return M{"ghost_id": pluginID, "tool": tool, "dir": folder}
}

func TestAHomeKeepsUpWithWhatChangesAroundItsCalls(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	home, other := c.Nodes[0], c.Nodes[1]
	frail, cable := c.AddNodeOnCable()
	p, pi := c.IDAtHome(home, home.Client, "p"), c.IDAtHome(home, home.Client, "pi")
	home.Install(probe(p).With(M{"fs": true}))
	home.Install(harness.PIProbe(pi, "fs.read").With(M{"fs": M{"read": M{"scope": []string{"*"}}}}).WithFile("main.js", harness.PIProbeScript+`
		pi.commands.register({ id: "mark", title: "Mark", run() { state.marked = true } });`))
	console := other.Watch()

	t.Log("a tool that only the home has registered")
	piEval(t, other.Client, pi, `await pi.agent.registerTool({ name: "late", description: "Late.", risk: "low", execute: () => "ran" })`)
	other.Call(pi, "late", nil).Expect(t, "result", "ran")

	t.Log("a command meets the process that its session's calls do")
	session := other.NewSession(M{"workdir": t.TempDir()})
	other.OK("POST", paletteExecute, M{"id": "plugin." + pi + ".mark", "session_id": session})
	other.OK("POST", "/v1/calls", M{"ghost_id": pi, "tool": "run", "args": M{"code": "return state.marked"}, "session_id": session}).Expect(t, "result", "true")

	t.Log("an approval that is needed only once the call has gone home")
	waiting := other.BeginCall(handingOver(t, p, "echo"))
	card := console.Next("interaction.request", "question.topic", "dir")
	other.OK("PATCH", "/v1/plugins/"+p+"/policy", M{"approval": "ask"})
	other.Choose(card, card.Text("question.choices.0"))
	other.Choose(console.Next("interaction.request", "question.topic", "tool"), "deny")
	waiting.Wait().Expect(t, "errorCode", "TOOL_DENIED")
	other.OK("PATCH", "/v1/plugins/"+p+"/policy", M{"approval": "allow"})

	t.Log("the caller's node vanishes, and closes no connection")
	frail.BeginCall(handingOver(t, p, "echo"))
	console.Next("interaction.request", "question.topic", "dir")
	defer frail.Kill()
	harness.Must(t, syscall.Kill(frail.PID(), syscall.SIGSTOP))
	cable.Cut()
	harness.AwaitTogether(t, c.Nodes[:2])
	awaitCards(t, other, 0)
}

func TestOtherNodesTakeOverWhileOneFinishesItsCalls(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 1, "--shutdown-grace", "5m")
	leaving := c.Nodes[0]
	leaving.Install(piServing("s"))
	awaitServing(t, leaving.Client, c.Nodes, 1)
	other := c.AddNode()
	p, pi := c.IDAtHome(leaving, other.Client, "p"), c.IDAtHome(leaving, other.Client, "pi")
	other.Install(probe(p))
	other.Install(harness.PI(pi, harness.PIProbeScript+`
		const register = module.exports.onLoad;
		module.exports.onLoad = async () => { await register(); state.kept = (await pi.plugin.getSettings()).kept };
		module.exports.onUnload = async () => { await new Promise((later) => setTimeout(later, 100)); await pi.plugin.setSettings(state) };`,
		"agent.tool.register"))
	piEval(t, other.Client, pi, `state.kept = "at its unloading"`)
	client := leaving.Wire("/mcp", oldRevision, M{})
	client.Client = client.On(other)
	page := openFramed(t, other, other.Client, p)

	arrived, proceed := blockAPI(other)
	running := other.Begin(p, "fetch", M{"url": "https://" + apiHost + "/things"})
	harness.Await(t, arrived)
	var stopping sync.WaitGroup
	stopping.Go(leaving.Stop)
	defer stopping.Wait()
	harness.Poll(t, "the node to give up its service", func() bool { return other.Get("/v1/services").Text("services.0.state") != "running" })
	piEval(t, other.Client, pi, `return state.kept`).Expect(t, "@this", "at its unloading")
	client.Use("ghost_call", M{"ghost_id": p, "tool": "echo", "args": M{"mark": "of a session there"}}).Says(t, firstText, "of a session there")
	page.do("POST", "/wake", nil).Says(t, "message", "expired")
	close(proceed)
	running.Wait().Expect(t, "result.status", "200")
	other.Call(p, "ran", nil).Expect(t, "result", `["of a session there"]`)
}
