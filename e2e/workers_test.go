package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// workerScript answers any method by running params.code, the body of an async function.
const workerScript = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const state = { seen: [], instance: require("node:crypto").randomUUID() };
require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const request = JSON.parse(line), { id, method, params } = request;
  state.seen.push(request);
  if (!method) return state.answered(request);
  if (id === undefined) return;
  try {
    const code = params?.code ?? "return request";
    send({ id, result: await new (async () => {}).constructor("request", "line", "send", "state", "require", code)(request, line, send, state, require) });
  } catch (error) {
    send({ id, error: { code: -32000, message: error.message, data: error.data } });
  }
});
`

const (
	whichWorker = "return state.instance"
	neverAnswer = "await new Promise(() => {});"
)

func needWorkerNode(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("this test needs Node.js, which CI must have")
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: it needs Node.js\n", t.Name())
		t.Skip("needs Node.js")
	}
}

// withWorkers gives the plugin the scripts worker.cjs and other.cjs, with node laid over the usual settings.
func withWorkers(g harness.Ghost, node M) harness.Ghost {
	declared := M{"entry": "worker.cjs", "entries": []string{"other.cjs"}, "protocol": "json-rpc-stdio"}
	maps.Copy(declared, node)
	return g.With(M{"node": declared}).WithFile("worker.cjs", workerScript).WithFile("other.cjs", workerScript)
}

type workerHost struct {
	*harness.Host
	t *testing.T
}

// startWithWorkers gives a host whose plugin "p" has workers.
func startWithWorkers(t *testing.T, node M) workerHost {
	t.Helper()
	needWorkerNode(t)
	h := workerHost{start(t), t}
	h.Install(withWorkers(probe("p"), node))
	return h
}

func workerRequest(code string, fields ...M) M {
	request := M{"type": "node-request", "method": "run", "params": M{"code": code}}
	for _, more := range fields {
		maps.Copy(request, more)
	}
	return request
}

// ask runs code in a worker, and returns what cindy.node.request resolved to.
func (h workerHost) ask(code string, fields ...M) harness.JSON {
	h.t.Helper()
	return harness.Parse(h.Call("p", "send", workerRequest(code, fields...)).Expect(h.t, "ok", "true").Get("result").Raw)
}

// awaitEvent returns the first event for which the JavaScript condition on e holds.
func (h workerHost) awaitEvent(condition string) harness.JSON {
	h.t.Helper()
	var found harness.JSON
	for deadline := time.Now().Add(30 * time.Second); !found.Exists(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.t.Fatalf("no event with %s", condition)
		}
		if reply := h.Call("p", "run", M{"code": "return events.find((e) => " + condition + ");"}); reply.Get("result").IsObject() {
			found = harness.Parse(reply.Get("result").Raw)
		}
	}
	return found
}

func (h workerHost) awaitLog(phrase string) string {
	h.t.Helper()
	var log string
	for after := "0"; !strings.Contains(log, phrase); {
		page := h.Get("/v1/plugins/p/logs?wait=true&after=" + after)
		if page.Get("lines.#").Int() == 0 {
			h.t.Fatalf("%q is not in the plugin's log:\n%s", phrase, log)
		}
		log, after = log+page.Get("lines.#.text").Raw, page.Text("next")
	}
	return log
}

// A tether is a loopback connection that a process holds until it ends.
type tether struct {
	t        *testing.T
	listener *net.TCPListener
}

func newTether(t *testing.T) tether {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	harness.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return tether{t, listener}
}

// script makes a connection, which is named socket.
func (e tether) script() string {
	return fmt.Sprintf(`const socket = require("node:net").connect(%d, "127.0.0.1");`, e.listener.Addr().(*net.TCPAddr).Port)
}

// accept waits for a process, and returns a check that it has ended.
func (e tether) accept() (expectEnded func()) {
	e.t.Helper()
	harness.Must(e.t, e.listener.SetDeadline(time.Now().Add(30*time.Second)))
	conn, err := e.listener.Accept()
	harness.Must(e.t, err)
	return func() {
		e.t.Helper()
		defer conn.Close()
		harness.Must(e.t, conn.SetDeadline(time.Now().Add(100*time.Millisecond)))
		if _, err := bufio.NewReader(conn).ReadByte(); err != io.EOF {
			e.t.Fatalf("the process is still running: %v", err)
		}
	}
}

func TestAWorkerAnswersItsPlugin(t *testing.T) {
	h := startWithWorkers(t, nil)
	h.Call("p", "events", nil).Expect(t, "result", "[]")
	h.ask("", M{"params": nil}).Expect(t, "result", `{"jsonrpc":"2.0","id":"1","method":"run","params":null}`)
	h.Call("p", "run", M{"code": `return cindy.node.request({ method: "a/b" });`}).Expect(t, "result.result", `{"jsonrpc":"2.0","id":"2","method":"a/b","params":null}`)
	h.ask(`return [process.env.CINDY_GHOST_ID, process.env.PLUGHOST_DATA_DIR, process.argv.length, typeof globalThis.require]`).
		Expect(t, "result", `["p",null,2,"undefined"]`)
	h.ask("").Expect(t, "ok", "true", "result", "")
	h.ask(`throw Object.assign(new Error("on purpose"), { data: { why: 7 } })`).
		Expect(t, "ok", "false", "errorCode", "PROTOCOL_ERROR", "message", "on purpose", "data", `{"why":7}`)

	const digits = `[9007199254740993,-123456789012345678901234567890]`
	h.ask("", M{"params": M{"n": json.RawMessage(digits), "code": `
		console.log('{"jsonrpc":"2.0","id":"' + request.id + '","result":' + line.match(/"n":(\[.*?\])/)[1] + '}');` + neverAnswer}}).Expect(t, "result", digits)

	main, other := h.ask(whichWorker).Text("result"), h.ask(whichWorker, M{"entry": "other.cjs"}).Text("result")
	expectEqual(t, "whether the two scripts share a process", main == other, false)
	h.ask(`console.log("junk"); console.log('{"id":"1"}'); console.error("a complaint"); send({ method: "note", params: { n: 1 } });`+whichWorker).Expect(t, "result", main)
	h.ask(`return new Promise((resolve) => { state.answered = resolve; send({ id: 7, method: "roots/list" }); })`).Expect(t, "result.id", "7", "result.error.code", "-32601")
	h.Call("p", "events", nil).Expect(t, "result.#.state", `["starting","running","starting","running"]`, "result.#.entry", `["other.cjs","other.cjs"]`,
		"result.4.type", "event", "result.4.name", "node-notification", "result.4.method", "note", "result.4.params", `{"n":1}`)
	h.awaitLog("junk")
	h.awaitLog("a complaint")
}

func TestABadRequestStartsNoWorker(t *testing.T) {
	h := workerHost{start(t), t}
	h.Install(withWorkers(probe("p"), M{"protocol": "mcp-stdio"}))
	for says, fields := range map[string]M{
		"method must":     {"method": "a b"},
		"handshake":       {"method": "initialize"},
		"256 KiB":         {"params": strings.Repeat("x", 256<<10)},
		"timeoutMs must":  {"timeoutMs": 999},
		"wrong type":      {"timeoutMs": 1000.5},
		"maxTotalMs must": {"maxTotalMs": 29_999},
		"node.entries":    {"entry": "worker.cjs"},
	} {
		h.ask("", fields).Expect(t, "errorCode", "INVALID_REQUEST").Says(t, "message", says)
	}
	h.Call("p", "events", nil).Expect(t, "result", "[]")
	h.Install(probe("p"))
	h.ask("").Expect(t, "errorCode", "PERMISSION_DENIED")
}

func TestWithoutNodeOnlyWorkersFail(t *testing.T) {
	h := workerHost{start(t), t}
	h.Env = append(h.Env, "PATH="+t.TempDir())
	h.Restart()
	h.Install(withWorkers(probe("p"), nil))
	h.ask("").Expect(t, "errorCode", "PROCESS_START_FAILED").Says(t, "message", "Node.js")
	h.Call("p", "echo", M{"n": 1}).Expect(t, "result.n", "1")
}

func TestAnMCPWorkerIsGreetedOnce(t *testing.T) {
	h := startWithWorkers(t, M{"protocol": "mcp-stdio"})
	h.Call("p", "run", M{"code": `return cindy.node.request({ method: "tools/list" });`}).Expect(t, "result.result", `{"jsonrpc":"2.0","id":"2","method":"tools/list"}`)
	h.ask("return state.seen").Expect(t, "result.#.method", `["initialize","notifications/initialized","tools/list","run"]`,
		"result.0.params.protocolVersion", "2025-06-18")
}

func TestAFailingWorkerIsExplainedAndReplaced(t *testing.T) {
	needWorkerNode(t)
	h := workerHost{start(t), t}
	h.Install(withWorkers(probe("p"), nil).WithFile("other.cjs", `throw new TypeError("broken " + "at load");`))
	h.ask("", M{"entry": "other.cjs"}).Expect(t, "errorCode", "PROCESS_EXITED").Says(t, "message", "TypeError: broken at load")
	h.ask("process.exit(3)").Expect(t, "errorCode", "PROCESS_EXITED").Says(t, "message", "3")
	h.awaitEvent(`e.state === "crashed" && !e.entry`).Says(t, "message", "3")
	h.ask("return state.seen.length").Expect(t, "result", "1")

	expectEqual(t, "a large result's length", len(h.ask(`return "x".repeat(2 << 20)`).Text("result")), 2<<20)
	h.ask(`return "x".repeat(16 << 20)`).Expect(t, "errorCode", "PROTOCOL_ERROR").Says(t, "message", "16 MiB")
	h.ask(`for (let i = 0; i < 5000; i++) console.log("line " + i); return 1;`).Expect(t, "result", "1")
	h.awaitLog("lines are being dropped")

	h.Call("p", "run", M{"request": workerRequest(neverAnswer, M{"timeoutMs": 1000}), "code": `
		const replies = await Promise.all(Array.from({ length: 33 }, () => cindy.send(args.request)));
		return replies.map((reply) => reply.errorCode).sort().slice(0, 2);`}).Expect(t, "result", `["RATE_LIMITED","TIMEOUT"]`)
	h.ask("return state.seen.length").Expect(t, "result", "34")
}

func TestASecretReachesOnlyItsBindingAndNeverComesBack(t *testing.T) {
	const password, given = `pass"word/5f1c9e7a`, "request.cindy.secrets.password"
	needWorkerNode(t)
	h := workerHost{start(t), t}
	h.Install(withWorkers(probe("p"), M{"secretBindings": []M{{"key": "password", "label": "Password", "methods": []string{"bound"}}}}).Requiring())
	bound := M{"method": "bound"}
	h.ask("", bound).Expect(t, "errorCode", "PERMISSION_DENIED").Says(t, "message", "Password")
	h.Call("p", "events", nil).Expect(t, "result", "[]")

	h.SaveSecret("p", "password", password)
	h.ask("state.kept = "+given+"; return [...state.kept].join(' ')", bound).Expect(t, "result", strings.Join(strings.Split(password, ""), " "))
	h.ask("return 'cindy' in request").Expect(t, "result", "false")
	h.ask("return 'cindy' in request", bound, M{"entry": "other.cjs"}).Expect(t, "result", "false")
	h.ask("return 'cindy' in request", M{"cindy": M{"secrets": M{"password": "forged"}}}).Expect(t, "result", "false")

	h.ask("return { [state.kept]: [JSON.stringify(state.kept), 1.5] }").Expect(t, "result", `{"[redacted]":["\"[redacted]\"",1.5]}`)
	h.ask("throw Object.assign(new Error(state.kept), { data: state.kept })").Expect(t, "message", "[redacted]", "data", "[redacted]")
	h.ask(`send({ method: state.kept, params: [state.kept] }); console.log("out", state.kept); console.error("x".repeat(8185) + state.kept);
		console.error("err", state.kept); process.exit(1);`).Says(t, "message", "err [redacted]")
	h.awaitEvent(`e.name === "node-notification"`).Expect(t, "method", "[redacted]", "params.0", "[redacted]")
	harness.Contains(t, h.awaitLog("out [redacted]"), "x[redact")
	h.AssertNoLeak(password, "word/5f1c9e7a")

	h.OK("DELETE", "/v1/plugins/p/secrets/password", nil)
	h.ask("", bound).Expect(t, "errorCode", "PERMISSION_DENIED")
}

func TestLendingASignInToAWorkerNeedsANewOne(t *testing.T) {
	needWorkerNode(t)
	signedIn := startWithOAuthPlugin(t, nil)
	h := workerHost{signedIn.Host, t}
	plain := probe("p", signIn("account", nil), key("pasted")).Requiring([]any{"secret:account"})
	h.Install(withWorkers(plain, nil))
	h.SaveSecret("p", "pasted", secret)
	signedIn.connect(ada)

	lending := withWorkers(plain, M{"secretBindings": []M{
		{"key": "token", "label": "Token", "methods": []string{"run"}, "oauthSecret": "account"},
		{"key": "stolen", "label": "Key", "methods": []string{"steal"}, "oauthSecret": "pasted"},
	}})
	review := h.Do("POST", "/v1/packages", harness.Zip(t, lending.AllFiles()))
	review.Expect(t, "review.access.credentials.#.destination.nativeCode", "[true]", "review.unavailable.0.name", "node.secretBindings[1].oauthSecret")
	h.Install(lending)
	const spelt = "return [...request.cindy.secrets.token].join(' ')"
	call := h.Begin("p", "send", workerRequest(spelt))
	card := signedIn.console.CardFor(call).Says(t, "@this", `"nativeCode":true`)
	signedIn.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	first := call.Wait().Text("result.result")

	signedIn.connect(grace)
	accounts := h.Get("/v1/plugins/p/oauth").Get("oauth.0.accounts.#.id").Array()
	second := h.ask(spelt, M{"authAccount": accounts[1].String()}).Text("result")
	expectEqual(t, "whether two accounts share a token", first == second, false)
	for _, token := range []string{first, second} {
		harness.Contains(t, " "+strings.Join(signedIn.provider.Issued(), " ")+" ", " "+strings.ReplaceAll(token, " ", "")+" ")
	}
	h.ask("return request.cindy").Expect(t, "result", `{"secrets":{"token":"[redacted]"}}`)
	h.ask("", M{"authAccount": "nobody"}).Expect(t, "errorCode", "PERMISSION_DENIED")
	h.ask("", M{"method": "steal"}).Expect(t, "errorCode", "PERMISSION_DENIED")
	h.AssertNoLeak(append(signedIn.provider.Issued(), secret)...)
}

func TestAWorkerSpawnsDeclaredScriptsInsideItsSandbox(t *testing.T) {
	h := startWithWorkers(t, nil)
	h.ask(`await __CINDY_NODE__.spawnEntry("other.cjs")`).Says(t, "message", "childSpawn")

	h.Install(withWorkers(probe("p"), M{"childSpawn": true}).WithFile("other.cjs", `
		const { readFileSync } = require("node:fs");
		const input = readFileSync(0, "utf8");
		let read;
		try { read = readFileSync(process.argv[3], "utf8"); } catch { read = "refused"; }
		console.log(JSON.stringify([process.argv[2], input, read, typeof __CINDY_NODE__]));
		process.exitCode = 7;`))
	private := filepath.Join(h.Home(), "private.txt")
	harness.Must(t, os.WriteFile(private, []byte("private"), 0o600))
	h.ask(fmt.Sprintf(`
		const child = await __CINDY_NODE__.spawnEntry("other.cjs", ["--version", %q]);
		let output = "";
		child.stdout.on("data", (chunk) => { output += chunk; });
		child.stdin.write("input");
		child.stdin.end();
		return [await new Promise((resolve) => child.once("close", resolve)), ...JSON.parse(output)];`, private)).
		Expect(t, "result", `[7,"--version","input","refused","undefined"]`)
	h.ask(`await __CINDY_NODE__.spawnEntry("main.js")`).Says(t, "message", "node.entries")
	h.ask(`await __CINDY_NODE__.spawnEntry("other.cjs", Array(17).fill("a"))`).Says(t, "message", "16 strings")
	h.ask(`const all = await Promise.allSettled([1, 2, 3, 4, 5].map(() => __CINDY_NODE__.spawnEntry("other.cjs")));
		return all.map((one) => one.reason?.message ?? one.value.kill());`).
		Expect(t, "result", `[true,true,true,true,"a worker may have 4 children at once"]`)
}

func TestWorkersAndTheirChildrenAreGoneOnceAChangeIsAcknowledged(t *testing.T) {
	needWorkerNode(t)
	h, tied := workerHost{start(t), t}, newTether(t)
	h.Install(withWorkers(probe("p"), M{"lifecycle": "resident", "childSpawn": true}).
		WithFile("worker.cjs", tied.script()+`__CINDY_NODE__.spawnEntry("other.cjs");`+workerScript).WithFile("other.cjs", tied.script()))
	expectEndedBy := func(change func()) {
		t.Helper()
		worker, child := tied.accept(), tied.accept()
		change()
		worker()
		child()
	}
	node := M{"permissions": []string{"node"}}
	expectEndedBy(func() {
		call := h.Begin("p", "run", M{"request": workerRequest(`console.error("working");` + neverAnswer), "code": `
			const stopped = new Promise((resolve) => cindy.onHostMessage((e) => e.state === "stopped" && resolve()));
			return (await Promise.all([cindy.send(args.request), stopped]))[0];`})
		h.awaitLog("working")
		h.OK("POST", "/v1/plugins/p/permissions/revoke", node)
		call.Wait().Expect(t, "result.errorCode", "PERMISSION_DENIED")
	})
	h.ask("").Expect(t, "errorCode", "PERMISSION_DENIED")
	h.OK("POST", "/v1/plugins/p/permissions/grant", node)
	expectEndedBy(func() { h.OK("POST", "/v1/plugins/p/disable", nil) })
	h.OK("POST", "/v1/plugins/p/enable", nil)
	expectEndedBy(h.Stop)
}

func TestAWorkerWorksInItsOwnWorkspaceOnly(t *testing.T) {
	needWorkerNode(t)
	h := workerHost{start(t), t}
	h.Install(withWorkers(probe("p"), nil).With(M{"sessionContext": true}))
	mine, theirs := t.TempDir(), t.TempDir()
	write := func(workdir, dir string) harness.Reply {
		code := fmt.Sprintf(`require("node:fs").writeFileSync(%q, "");`, filepath.Join(dir, "made"))
		return h.BeginCall(M{"ghost_id": "p", "tool": "send", "args": workerRequest(code), "session_id": h.NewSession(M{"workdir": workdir})}).Wait()
	}
	write(mine, mine).Expect(t, "result.ok", "true")
	write(mine, theirs).Expect(t, "result.errorCode", "PROTOCOL_ERROR")
	write(theirs, theirs).Expect(t, "result.ok", "true")
}
