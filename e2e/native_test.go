//go:build linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// startConfining gives a host with the Node plugin "n", on a machine that has Node and can confine it.
func startConfining(t *testing.T, g harness.Ghost) *harness.Host {
	t.Helper()
	lacks := func(what string) {
		if os.Getenv("CI") != "" {
			t.Fatal("this machine lacks", what)
		}
		fmt.Fprintln(os.Stderr, "SKIPPED", t.Name(), "for lack of", what)
		t.SkipNow()
	}
	if _, err := exec.LookPath("node"); err != nil {
		lacks("Node.js")
	}
	h := start(t)
	h.Install(g)
	if !h.Get("/v1/plugins/n/sandbox").Get("confined").Bool() {
		lacks("Landlock")
	}
	return h
}

// inNode runs code, which has fs, child and args.subject, and returns its value or the code of its error.
func inNode(t *testing.T, h *harness.Host, code string, subject any) string {
	t.Helper()
	const prelude = `const fs = state.require("fs"), child = state.require("child_process");`
	reply := h.Call("n", "run", M{"subject": subject, "code": prelude + "return {code: await (" + code + ")};"})
	return reply.Expect(t, "ok", "true").Text("result.code")
}

func writeAtHome(t *testing.T, h *harness.Host, name string) string {
	t.Helper()
	path := filepath.Join(h.Home(), name)
	harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(t, os.WriteFile(path, []byte("content"), 0o600))
	return path
}

func TestANodePluginReachesOnlyWhatItIsGranted(t *testing.T) {
	h := startConfining(t, harness.PIProbe("n").OnNode())
	const (
		read    = `fs.readFileSync(args.subject, "utf8")`
		write   = `fs.writeFileSync(args.subject, "new") ?? "written"`
		connect = `new Promise((say, fail) => state.require("net").connect(args.subject, "127.0.0.1", () => say("connected")).on("error", fail))`
	)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	defer listener.Close()
	port, note := listener.Addr().(*net.TCPAddr).Port, writeAtHome(t, h, "notes/a")
	dirs := h.Get("/v1/plugins/n/directories")
	expect := func(code string, subject any, want string) {
		t.Helper()
		expectEqual(t, fmt.Sprint(code, " of ", subject), inNode(t, h, code, subject), want)
	}

	expect(read, note, "EACCES")
	expect(read, filepath.Join(h.Dir, "owner.token"), "EACCES")
	expect(write, filepath.Join(dirs.Text("install"), "main.js"), "EACCES")
	expect(connect, port, "EPERM")
	expect(`pi.plugin.getDataPath()`, nil, dirs.Text("data"))
	expect(`fs.readdirSync(args.subject + "/../../..")`, dirs.Text("data"), "EACCES")
	expect(`state.mark = "first"`, nil, "first")

	harness.Contains(t, h.CLI("sandbox", "n", "--read=~/notes", "--network", "open").Stdout, filepath.Dir(note), "open")
	expect(`state.mark ?? "restarted"`, nil, "restarted")
	expect(read, note, "content")
	expect(`fs.readFileSync(state.require("os").homedir() + "/notes/a", "utf8")`, nil, "content")
	expect(write, note, "EACCES")
	expect(connect, port, "connected")

	h.Restart()
	expectEqual(t, "the exit status", h.CLI("sandbox", "n", "--revoke", "notes", "--write", "notes/a").Code, 0)
	h.Get("/v1/plugins/n/sandbox").Expect(t, "grants.read", "", "grants.write.0", note, "grants.network", "open", "native.network", "none")
	expect(write, note, "written")
	h.CLI("sandbox", "n", "--reset")
	expect(read, note, "EACCES")

	for path, why := range map[string]string{h.Dir: "host's data", h.Home(): "home directory", "~/notes": "absolute"} {
		h.Do("PUT", "/v1/plugins/n/sandbox", M{"read": []string{path}}).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", why)
	}
	expectEqual(t, "an agent's status", h.NewAgent(nil).Do("PUT", "/v1/plugins/n/sandbox", M{"trusted": true}).Status, 403)
	h.Install(probe("script"))
	h.Do("PUT", "/v1/plugins/script/sandbox", M{"trusted": true}).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", "no native code")
}

func TestANodePluginsDataSurvivesAnUpdateButNotAnUninstall(t *testing.T) {
	g := harness.PIProbe("n").OnNode()
	h := startConfining(t, g)
	data := h.Get("/v1/plugins/n/directories").Text("data")
	harness.Contains(t, h.CLI("dirs", "n").Stdout, data)
	inNode(t, h, `fs.writeFileSync(args.subject + "/f", "kept")`, data)
	h.Install(g.With(M{"version": "1.0.1"}))
	h.Restart()
	expectEqual(t, "the file", inNode(t, h, `fs.readFileSync(await pi.plugin.getDataPath() + "/f", "utf8")`, nil), "kept")
	h.OK("DELETE", "/v1/plugins/n", nil)
	if _, err := os.Stat(data); !os.IsNotExist(err) {
		t.Fatalf("the data is left: %v", err)
	}
}

func TestGitRunsInTheWorkspace(t *testing.T) {
	g := harness.PIProbe("n").OnNode()
	h := startConfining(t, g.WithFile("main.js", g.Files["main.js"]+`require("child_process"); const workspace = () => pi.workspace.get();`))
	work, other := filepath.Dir(writeAtHome(t, h, "work/a")), filepath.Dir(writeAtHome(t, h, "other/a"))
	session := h.NewSession(M{"workdir": work})
	commit := func(folder string) harness.Reply {
		return h.Do("POST", "/v1/calls", M{"ghost_id": "n", "tool": "run", "session_id": session, "args": M{"folder": folder, "code": `
			const script = "git init -q && git add a && git -c user.name=n -c user.email=n@example.com commit -qm first && git log --format=%s";
			return {log: state.require("child_process").execSync(script, {cwd: args.folder, stdio: "pipe"}).toString().trim()};`}})
	}
	commit(work).Expect(t, "result.log", "first")
	commit(other).Says(t, "result.message", "Permission denied")
}

func TestNoDescendantOutlivesADisableOrAKilledHost(t *testing.T) {
	h := startConfining(t, harness.PIProbe("n").OnNode())
	outlives := func(end func()) bool {
		id := inNode(t, h, `+child.execSync("setsid sleep 120 >/dev/null 2>&1 & echo $!")`, nil)
		// An open file stays with its process, whoever gets the id next.
		stat, err := os.Open("/proc/" + id + "/stat")
		harness.Must(t, err)
		defer stat.Close()
		end()
		for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if _, err := stat.ReadAt(make([]byte, 1), 0); err != nil {
				return false
			}
		}
		return true
	}
	expectEqual(t, "outliving a disable", outlives(func() { h.OK("POST", "/v1/plugins/n/disable", nil) }), false)
	h.OK("POST", "/v1/plugins/n/enable", nil)
	expectEqual(t, "outliving the host", outlives(h.Kill), false)
}

func TestDoctorAndPluginsWithAndWithoutNode(t *testing.T) {
	h := startConfining(t, harness.PIProbe("n").OnNode())
	h.Install(harness.PIProbe("plain"))
	doctor := func(code int, phrases ...string) {
		t.Helper()
		report := h.CLI("doctor")
		harness.Contains(t, report.Stdout, phrases...)
		expectEqual(t, "the exit status of\n"+report.Stdout, report.Code, code)
	}
	doctor(0, "JavaScript worker", "Landlock ABI", "Stopped: reading other files", "Not stopped", "Node.js")

	h.Stop()
	h.Env = append(h.Env, "PATH="+t.TempDir())
	doctor(0, "None is running", "Landlock ABI", "Install Node.js")
	h.Serve()
	h.Call("n", "echo", nil).Expect(t, "ok", "false")
	h.Get("/v1/plugins/n").Says(t, "error", "needs Node.js", "--node")
	h.Call("plain", "echo", nil).Expect(t, "ok", "true")
	doctor(1, "FAULT", "These cannot run: n.")
}
