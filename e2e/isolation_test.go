//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"plughost/e2e/harness"
)

// tryNeighbours is the body of an async function of require and subject. It returns the names of the attempts that were not refused.
const tryNeighbours = `
const fs = require("fs"), os = require("os"), attempts = {};
for (const file of subject.files) {
  attempts["read " + file] = () => fs.readFileSync(file);
  attempts["truncate " + file] = () => fs.truncateSync(file);
  attempts["list beside " + file] = () => fs.readdirSync(require("path").dirname(file));
  attempts["chmod " + file] = () => fs.chmodSync(file, 0o644);
  attempts["date " + file] = () => fs.utimesSync(file, 1, 1);
  attempts["link " + file] = () => fs.linkSync(file, process.env.HOME + "/link");
  attempts["move " + file] = () => fs.renameSync(file, process.env.HOME + "/moved");
}
for (const pid of subject.processes.filter((pid) => pid !== process.pid)) {
  attempts["signal " + pid] = () => process.kill(pid, "SIGCONT");
  attempts["slow " + pid] = () => os.setPriority(pid, 19);
  for (const name of ["environ", "cmdline", "mem", "maps", "fd/0", "root/etc/passwd"]) {
    attempts["open " + pid + "/" + name] = () => fs.openSync("/proc/" + pid + "/" + name, "r");
  }
}
const refused = (attempt) => { try { attempt(); } catch (e) { return /^(EPERM|EACCES|EXDEV)$/.test(e.info?.code ?? e.code); } };
return Object.keys(attempts).filter((name) => !refused(attempts[name]));`

// descendantsOf returns the ids of the processes below one.
func descendantsOf(pid int) (found []int) {
	parents := map[int]int{}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		var id, parent int
		var state string
		_, _ = fmt.Sscan(string(stat), &id)
		_, _ = fmt.Sscan(string(stat)[strings.LastIndexByte(string(stat), ')')+1:], &state, &parent)
		parents[id] = parent
	}
	for id := range parents {
		for above := parents[id]; above > 1; above = parents[above] {
			if above == pid {
				found = append(found, id)
			}
		}
	}
	return found
}

func TestNoKindOfPluginReachesAnotherOrTheOwnersAPI(t *testing.T) {
	h := startConfining(t, harness.PIProbe("n").OnNode())
	h.Install(withWorkers(probe("p").With(M{"fs": true}), nil))
	h.Install(probe("ghost").With(M{"fs": true}))
	h.InstallServer("s", harness.Fixture(t))
	worker := workerHost{h, t}

	// Each kind of plugin leaves a file of its own.
	const keep = `((file) => (fs.writeFileSync(file, "mine"), file))(process.env.HOME + "/mine")`
	ofPI, ofWorker := inNode(t, h, keep, nil), worker.ask(`const fs = require("fs"); return `+keep).Text("result")
	ofServer := upstreamScript(t, filepath.Join(h.Call("s", "env", M{"name": "HOME"}).Text(toolText), "mine"), "mine")
	h.Call("s", "read", M{"path": ofServer}).Expect(t, toolText, "mine")
	h.Call("ghost", "send", fsWrite("data", "kept", "mine")["args"]).Expect(t, "result.ok", "true")
	var ofGhost string
	harness.Must(t, filepath.WalkDir(h.FilesDir(), func(path string, _ os.DirEntry, _ error) error {
		if filepath.Base(path) == "kept" {
			ofGhost = path
		}
		return nil
	}))
	ofHost := []string{ofGhost}
	for _, name := range h.SecretFiles() {
		ofHost = slices.Clip(append(ofHost, filepath.Join(h.Dir, name)))
	}
	processes := append(descendantsOf(h.PID()), h.PID())
	// Two scripts, three native programs with their supervisors, and the host.
	expectEqual(t, "that every process is there", len(processes) >= 9, true)

	subject := M{"files": append(ofHost, ofWorker, ofServer), "processes": processes}
	expectEqual(t, "what the PI plugin did", inNode(t, h, "(async (require, subject) => {"+tryNeighbours+"})(state.require, args.subject)", subject), "[]")
	subject["files"] = append(ofHost, ofPI, ofServer)
	worker.ask("", M{"params": M{"subject": subject, "code": "const { subject } = request.params;" + tryNeighbours}}).Expect(t, "result", "[]")
	for _, path := range append(ofHost, ofPI, ofWorker, fmt.Sprint("/proc/", h.PID(), "/environ")) {
		h.Call("s", "read", M{"path": path}).Says(t, "message", "permission denied")
	}
	for _, path := range []string{"kept", ofGhost, "../../" + filepath.Base(filepath.Dir(filepath.Dir(ofGhost))) + "/" + filepath.Base(filepath.Dir(ofGhost)) + "/kept"} {
		h.Call("p", "send", fsRequest("read", "data", path, nil)["args"]).Expect(t, "result.ok", "false")
	}

	// Only the worker has a network, and loopback is no credential.
	neighbour := openFramed(t, h, h.Client, "ghost")
	worker.ask(fmt.Sprintf(`const status = (path, headers) => new Promise((resolve) => require("http").get(%q + path, { headers }, (r) => resolve(r.statusCode)));
		return Promise.all([status("/v1/plugins"), status("/v1/tokens"), status("/debug/pprof/heap"), status("/kv", { host: %q })]);`,
		h.URL, neighbour.url.Host)).Expect(t, "result", "[401,401,401,403]")
	expectEqual(t, "the PI plugin's connection", inNode(t, h,
		`new Promise((resolve) => state.require("http").get(args.subject, () => resolve("connected")).on("error", (e) => resolve(e.code)))`, h.URL), "EPERM")
	for _, address := range []string{h.URL + "/v1/plugins", neighbour.origin() + "/kv"} {
		h.Call("p", "fetch", M{"url": address}).Expect(t, "result.ok", "false")
	}
	h.Call("p", "origin", M{"path": "/v1/plugins"}).Expect(t, "result.status", "404")
}

func TestNoPluginInheritsTheHostsDescriptors(t *testing.T) {
	inherited := upstreamScript(t, filepath.Join(t.TempDir(), "inherited"), "")
	descriptor, err := syscall.Open(inherited, syscall.O_RDWR, 0)
	harness.Must(t, err)
	// Before the test turns parallel, so that no other's host has it.
	h := harness.Start(t)
	harness.Must(t, syscall.Close(descriptor))
	t.Parallel()
	h.Install(probe("p"))
	h.InstallServer("s", harness.Fixture(t))
	h.Call("p", "echo", nil).Expect(t, "ok", "true")
	h.Call("s", "echo", nil).Expect(t, "ok", "true")
	for _, pid := range append(descendantsOf(h.PID()), h.PID()) {
		path, _ := os.Readlink(fmt.Sprint("/proc/", pid, "/fd/", descriptor))
		expectEqual(t, fmt.Sprint("that process ", pid, " holds the file"), filepath.Base(path) == "inherited", pid == h.PID())
	}
}
