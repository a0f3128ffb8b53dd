package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
)

// piServing has a service, which counts its starts in the plugin's settings and logs the number of each.
func piServing(id string) harness.Ghost {
	g := harness.PIProbe(id, "background.service").With(M{"contributes": M{"services": []M{{"id": "tick", "label": "Tick", "autoRestart": true}}}})
	return g.WithFile("main.js", g.Files["main.js"]+`
		pi.services.register({ id: "tick", async start() {
			state.start = ((await pi.plugin.getSettings()).starts ?? 0) + 1;
			await pi.plugin.setSettings({ starts: state.start });
			console.log("service-start-" + state.start);
		} });`)
}

// awaitServing returns the node on which the service has made that start, and to which every node's calls now go.
func awaitServing(t *testing.T, member *harness.Client, nodes []*harness.Host, start int) (serving *harness.Host) {
	t.Helper()
	harness.Poll(t, "the service to start", func() bool {
		at := slices.IndexFunc(nodes, func(node *harness.Host) bool {
			return strings.Contains(node.Log(), fmt.Sprint("service-start-", start))
		})
		if at >= 0 {
			serving = nodes[at]
		}
		return at >= 0
	})
	harness.AwaitTogether(t, nodes)
	for _, node := range nodes {
		expectEqual(t, "the start that a call sees", int(piEval(t, member.On(node), "s", `return state.start`).Int()), start)
		harness.Poll(t, "each node to show it", func() bool { return member.On(node).Get("/v1/services").Text("services.0.state") == "running" })
	}
	return serving
}

func processesOn(node *harness.Host) string {
	_, rest, _ := strings.Cut(node.Do("GET", "/metrics", nil).Body, "\nplughost_plugin_instances ")
	count, _, _ := strings.Cut(rest, "\n")
	return count
}

// underWay is the code of a call that never ends.
const underWay = `console.log("under way"); await new Promise(() => {})`

func awaitLogged(t *testing.T, member *harness.Client, pluginID, text string) {
	t.Helper()
	harness.Poll(t, "the log to say "+text, func() bool { return strings.Contains(member.Get("/v1/plugins/"+pluginID+"/logs").Body, text) })
}

func TestAServiceRunsOnOneNodeAndMoves(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c, cables := harness.StartClusterOn(t, postgres.Start(t), 0, people.Flags...), map[*harness.Host]*harness.Cable{}
	for range 3 {
		node, cable := c.AddNodeOnCable()
		cables[node] = cable
	}
	without := func(gone *harness.Host) []*harness.Host {
		return slices.DeleteFunc(slices.Clone(c.Nodes), func(node *harness.Host) bool { return node == gone })
	}
	c.Install(piServing("s"))
	ann, bob := people.SignIn(c.Host, "ann@example.com"), people.SignIn(c.Host, "bob@example.com")
	ann.Get("/v1/services").Expect(t, "services.0.state", "stopped").Says(t, "services.0.message", "first use")
	bob.Get("/v1/plugins/s").Expect(t, "tools.#", "2")
	piEval(t, ann, "s", `return 1`)
	serving := awaitServing(t, ann, c.Nodes, 1)

	t.Log("as in a failover, the database forgets every lock and cannot tell the node that had this one")
	silenced := serving
	cables[silenced].Stall()
	c.Postgres.Kill()
	c.Postgres.Serve(t)
	serving = awaitServing(t, ann, without(silenced), 2)
	expectEqual(t, "the processes of the node that had the service, once another has it", processesOn(silenced), "0")
	cables[silenced].Mend()
	c.AwaitReady()

	t.Log("its node is cut off")
	running := ann.On(serving).Begin("s", "run", M{"code": underWay})
	awaitLogged(t, ann, "s", "under way")
	cables[serving].Cut()
	running.Wait().Says(t, "message", "lost the database")
	next := awaitServing(t, ann, without(serving), 3)
	cables[serving].Mend()
	c.AwaitReady()

	t.Log("its node dies")
	next.Kill()
	c.AwaitReady()
	left := without(next)
	awaitServing(t, ann, left, 4)

	t.Log("a node that knows of the use only from the database takes over from the last to stop")
	fresh := c.AddNode()
	for _, node := range left {
		node.Stop()
	}
	harness.Poll(t, "the service to start unasked", func() bool { return ann.On(fresh).Get("/v1/services").Text("services.0.state") == "running" })
	bob.On(fresh).Get("/v1/services").Expect(t, "services.0.state", "stopped")
	fresh.OK("POST", "/v1/plugins/s/disable", nil)
	expectEqual(t, "the processes of a disabled plugin", processesOn(fresh), "0")
}

func TestMembersHaveProcessesOfTheirOwnWithinTheCeilings(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t, "--max-member-processes", "2", "--max-processes", "3")
	for _, id := range []string{"a", "b", "c"} {
		g := harness.PIProbe(id)
		team.Install(g.WithFile("main.js", g.Files["main.js"]+`pi.commands.register({ id: "go", title: "Go", run() {} });`))
	}
	team.InstallServer("s", harness.Fixture(t))
	ann, bob := team.SignIn("ann@example.com"), team.SignIn("bob@example.com")

	// More plugins than a member may run are all in the first listing.
	tools := ann.Wire("/mcp/tools", newRevision, M{}).Ask("tools/list", M{})
	tools.Says(t, "result.tools.#.name", "plugin_a_run", "plugin_b_run", "plugin_c_run", "plugin_s_echo")
	bob.Get("/v1/command-palette/search?q=go").Expect(t, "commands.#", "3")

	piEval(t, ann, "a", `state.mine = "Ann's"`)
	piEval(t, bob, "a", `return state.mine ?? "unset"`).Expect(t, "@this", "unset")
	piEval(t, ann, "a", `return state.mine`).Expect(t, "@this", "Ann's")

	occupy := func(member *harness.Client, id string) *harness.Pending {
		call := member.Begin(id, "run", M{"code": `console.log("busy"); await new Promise((resolve) => { state.free = resolve })`})
		awaitLogged(t, member, id, "busy")
		return call
	}
	first, second := occupy(ann, "a"), occupy(ann, "b")
	ann.Call("c", "echo", M{}).Expect(t, "errorCode", "LIMIT_EXCEEDED").Says(t, "message", "one member", "not executed")
	third := occupy(bob, "c")
	bob.Call("b", "echo", M{}).Expect(t, "errorCode", "LIMIT_EXCEEDED").Says(t, "message", "the server has 3")
	expectEqual(t, "the tools of plugins at rest", ann.Wire("/mcp/tools", newRevision, M{}).Ask("tools/list", M{}).Text("result.tools"), tools.Text("result.tools"))

	piEval(t, ann, "a", `state.free()`)
	first.Wait().Expect(t, "ok", "true")
	bob.Call("b", "echo", M{}).Expect(t, "ok", "true")
	piEval(t, bob, "c", `state.free()`)
	third.Wait()
	piEval(t, ann, "a", `return state.mine ?? "evicted"`).Expect(t, "@this", "evicted")
	piEval(t, ann, "b", `state.free()`)
	second.Wait().Expect(t, "ok", "true")
}

func TestAnIdlePluginRestsAndAMessageWakesIt(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t, "--idle-timeout", "300ms")
	ann := team.SignIn("ann@example.com")
	listener := ann.Wire("/mcp/tools", newRevision, M{}).Start("subscriptions/listen", M{"notifications": M{"toolsListChanged": true}})
	listener.Until("notifications/subscriptions/acknowledged")
	team.Install(piHearing("listener"))
	listener.Until("notifications/tools/list_changed")
	team.Install(piOnBus("speaker"))

	ann.Get("/v1/plugins/speaker").Expect(t, "tools.#", "2")
	harness.Poll(t, "every process to rest", func() bool { return processesOn(team.Host) == "0" })
	ann.Get("/v1/plugins/listener").Expect(t, "tools.#", "2", "state", "off")
	piEval(t, ann, "speaker", `for (const n of [1, 2, 3]) await pi.bus.publish("notes.saved", n)`)
	awaitHeard(t, ann, "1 2 3")
}

// piHearing subscribes as it loads, and logs what it hears.
func piHearing(id string) harness.Ghost {
	g := piOnBus(id)
	return g.WithFile("main.js", g.Files["main.js"]+`
		const register = module.exports.onLoad;
		module.exports.onLoad = async () => {
			await register();
			await pi.bus.subscribe("notes.*", ({ payload }) => console.log(String(payload)));
		};`)
}

func awaitHeard(t *testing.T, member *harness.Client, want string) {
	t.Helper()
	var heard []string
	for after := "0"; len(heard) < len(strings.Fields(want)); {
		page := member.Get("/v1/plugins/listener/logs?wait=true&after=" + after)
		lines := page.Get("lines.#.text").Array()
		if len(lines) == 0 {
			t.Fatalf("heard only %q, want %q", heard, want)
		}
		for _, line := range lines {
			heard = append(heard, line.String())
		}
		after = page.Text("next")
	}
	expectEqual(t, "what was heard", strings.Join(heard, " "), want)
}

func TestRemovalEndsAMembersProcessesAndNoOthers(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 1, people.Flags...)
	here := c.Nodes[0]
	there, cable := c.AddNodeOnCable()
	here.Install(piServing("s").OnNode())
	here.Install(harness.PIProbe("n").OnNode())
	c.Install(probe("p"))
	here.InstallServer("m", harness.Fixture(t))
	ann, bob := people.SignIn(c.Host, "ann@example.com").On(there), people.SignIn(c.Host, "bob@example.com").On(there)

	theirs := piEval(t, ann, "n", `const folders = [await pi.plugin.getDataPath(), process.env.HOME, process.env.TMPDIR];
		for (const folder of folders) state.require("node:fs").writeFileSync(folder + "/note", "Ann's");
		return { pid: process.pid, folders }`)
	piEval(t, bob, "n", `const fs = state.require("node:fs");
		return `+theirs.Get("folders").Raw+`.flatMap((folder) => [() => fs.readFileSync(folder + "/note"), () => fs.readdirSync(folder + "/..")])
			.map((attempt) => { try { attempt(); return "ok" } catch (error) { return error.code } }).join(" ")`).
		Expect(t, "@this", strings.TrimSpace(strings.Repeat("EACCES ", 6)))
	bobs := piEval(t, bob, "n", `return process.pid`).Int()

	server := ann.Call("m", "process", M{}).Get("result.structuredContent.pid").Int()
	pids := []int64{server, theirs.Get("pid").Int(), piEval(t, ann, "s", `return process.pid`).Int()}
	awaitServing(t, ann, c.Nodes, 1)
	page := openFramed(t, there, ann, "p").socket()
	running := ann.Begin("n", "run", M{"code": underWay})
	awaitLogged(t, ann, "n", "under way")
	var offspring []harness.Child
	for _, node := range c.Nodes {
		children, further := node.Offspring()
		offspring = slices.Concat(offspring, children, further)
	}
	anns := slices.DeleteFunc(offspring, func(child harness.Child) bool { return !slices.Contains(pids, int64(child.PID)) })
	expectEqual(t, "Ann's native processes", len(anns), 3)

	here.OK("DELETE", "/v1/members/"+ann.UserID(), nil)
	running.Wait().Expect(t, "ok", "false")
	page.awaitEnd()
	harness.Poll(t, "Ann's processes to end", func() bool { return !slices.ContainsFunc(anns, harness.Child.Runs) })
	expectEqual(t, "Bob's process", piEval(t, bob, "n", `return process.pid`).Int(), bobs)
	for _, id := range []string{"n", "m"} {
		here.OK("POST", "/v1/plugins/"+id+"/disable", nil)
	}
	harness.Poll(t, "Ann's scripts to end", func() bool { return processesOn(there) == "0" })

	t.Log("a removal that the member's node has missed")
	bobID := bob.UserID()
	id := c.IDAtHome(there, bob, "p")
	c.Install(probe(id))
	bob.Call(id, "echo", nil)
	expectEqual(t, "Bob's processes", processesOn(there), "1")
	cable.Cut()
	here.OK("DELETE", "/v1/members/"+bobID, nil)
	cable.Mend()
	c.AwaitReady()
	bob.Do("GET", "/v1/plugins", nil).Fails(t, 401, "UNAUTHORIZED")
	harness.Poll(t, "Bob's process to end", func() bool { return processesOn(there) == "0" })
}
