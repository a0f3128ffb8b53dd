package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"plughost/e2e/harness"
)

// smallDisk is a host whose disk can be filled and freed, whether it is running or not.
type smallDisk struct {
	oauthHost
	fill, free func()
	// cause is the system's word for it.
	cause string
}

func newSmallDisk(t *testing.T, h *harness.Host) smallDisk {
	h.ServeUntilCleanup()
	h.Install(probe("p", signIn("account", nil)))
	return smallDisk{oauthHost: oauthHost{Host: h, t: t, provider: h.NewProvider(authHost, apiHost)}}
}

// setSoftLimit changes a limit of the running host. It may not exceed the hard one.
func setSoftLimit(t *testing.T, h *harness.Host, resource int, soft uint64) {
	var limit unix.Rlimit
	err := unix.Prlimit(h.PID(), resource, nil, &limit)
	if limit.Cur = min(soft, limit.Max); err == nil {
		err = unix.Prlimit(h.PID(), resource, &limit, nil)
	}
	if err != nil {
		t.Error(err)
	}
}

// startUnderQuota fills the disk by a limit on the size of files, which needs no privilege.
func startUnderQuota(t *testing.T) smallDisk {
	t.Parallel()
	h := harness.Unstarted(t)
	d := newSmallDisk(t, h)
	d.fill = func() { setSoftLimit(t, h, unix.RLIMIT_FSIZE, 0) }
	d.free = func() { setSoftLimit(t, h, unix.RLIMIT_FSIZE, unix.RLIM_INFINITY) }
	d.cause = "file too large"
	return d
}

// startOnTmpfs mounts the data directory in namespaces that end with the test.
func startOnTmpfs(t *testing.T) smallDisk {
	t.Parallel()
	h := harness.Unstarted(t)
	harness.Must(t, os.Mkdir(h.Dir, 0o700))
	holder := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=16m,mode=700 tmpfs "$0" && echo mounted && cat`, h.Dir)
	hold, err := holder.StdinPipe()
	harness.Must(t, err)
	output, err := holder.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, holder.Start())
	t.Cleanup(func() { _, _ = hold.Close(), holder.Wait() })
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "mounted\n" {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: it needs user namespaces\n", t.Name())
		t.Skip("needs user namespaces")
	}
	pid := strconv.Itoa(holder.Process.Pid)
	h.Launcher = []string{"nsenter", "--target", pid, "--user", "--mount", "--preserve-credentials"}
	h.Env, h.Dir = []string{"PLUGHOST_DATA_DIR=" + h.Dir}, filepath.Join("/proc", pid, "root", h.Dir)
	d, ballast := newSmallDisk(t, h), filepath.Join(h.Dir, "ballast")
	d.fill = func() { _ = os.WriteFile(ballast, make([]byte, 16<<20), 0o600) }
	d.free = func() { harness.Must(t, os.Remove(ballast)) }
	d.cause = "no space left on device"
	return d
}

func expectRefusalToServe(t *testing.T, h *harness.Host, phrases ...string) {
	t.Helper()
	output := h.CLI("serve", "--addr", "127.0.0.1:0")
	expectEqual(t, "the exit code", output.Code, 1)
	harness.Contains(t, output.Stderr, phrases...)
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	for name, begin := range map[string]func(*testing.T) smallDisk{"quota": startUnderQuota, "tmpfs": startOnTmpfs} {
		t.Run(name, func(t *testing.T) {
			d := begin(t)
			old, next := probe("k", key("token")).With(M{"fs": true}), probe("k", key("token")).With(M{"fs": true, "version": "2.0.0"})
			write := func(content string) harness.Reply {
				return d.Call("k", "send", fsWrite("data", "note", content)["args"])
			}
			expectIntact := func() {
				d.Get("/v1/plugins/k").Expect(t, "version", "1.0.0", "enabled", "true")
				d.Get("/v1/plugins/k/kv").Expect(t, "kept", "true")
				d.Call("k", "send", fsRequest("read", "data", "note", nil)["args"]).Expect(t, "result.content", "kept")
				d.Call("k", "fetch", getAPI)
				requests := d.Net.Requests(apiHost)
				expectEqual(t, "the key", requests[len(requests)-1].Header.Get("Authorization"), "Bearer "+secret)
			}
			d.Net.Handle(apiHost, nil)
			d.Install(old)
			d.SaveSecret("k", "token", secret)
			d.OK("PUT", "/v1/plugins/k/kv", M{"kept": true})
			write("kept").Expect(t, "result.ok", "true")

			d.fill()
			for _, refused := range []harness.Reply{
				d.Do("PUT", "/v1/plugins/k/secrets/token", M{"value": "another-key"}),
				d.Do("PUT", "/v1/plugins/k/kv", M{"kept": false}),
				d.Do("POST", "/v1/plugins/k/disable", nil),
				d.Do("DELETE", "/v1/plugins/k", nil),
				d.Do("POST", "/v1/tokens", M{"role": "agent"}),
				d.Upload(harness.Zip(t, next.AllFiles())),
				installFolderByREST(t, d.Host, next),
			} {
				refused.Fails(t, 507, "STORAGE_FULL").Says(t, "message", "is full", "make room")
			}
			write("lost").Expect(t, "result.ok", "false").Says(t, "result.message", d.cause)
			expectIntact()
			d.Get("/v1/audit") // which tries to store the calls' entries

			d.free()
			d.OK("PUT", "/v1/plugins/p/kv", M{})
			d.Get("/v1/audit").Says(t, "entries.#.target", "fetch")
			d.Kill()
			if launcher := d.Launcher; name == "quota" {
				d.Launcher = []string{"prlimit", "--fsize=0", "--"}
				expectRefusalToServe(t, d.Host, "is full")
				d.Launcher = launcher
			} else {
				d.Serve()
				d.Stop()
				d.fill()
				expectRefusalToServe(t, d.Host, "is full")
				d.free()
			}
			d.Serve()
			expectIntact()
			d.Install(next)
		})
	}
}

func installFolderByREST(t *testing.T, h *harness.Host, g harness.Ghost) harness.Reply {
	request := M{"path": g.Folder(t)}
	request["digest"] = h.Do("POST", "/v1/plugins", request).Text("review.digest")
	return h.Do("POST", "/v1/plugins", request)
}

func TestAFullDiskCostsNoSignIn(t *testing.T) {
	d := startUnderQuota(t)
	d.connect(ada)
	expectRefused := func(renewals int) {
		d.provider.ExpireAccess()
		harness.Contains(t, d.Call("p", "fetch", getAPI).Body, "is full")
		d.expectTokenRequests("refresh_token", renewals)
	}
	d.fill()
	expectRefused(0)
	d.free()

	// It fills up just as the provider spends the refresh token.
	fillOnce := sync.OnceFunc(d.fill)
	d.provider.Edit(func(string, M) { fillOnce() })
	expectRefused(1)
	expectRefused(1)
	d.free()
	upstreamUntil(t, "the token is stored unasked", func() bool { return strings.Contains(d.Get("/v1/audit").Body, "oauth.refresh") })
	d.Kill()
	d.Serve()
	d.expectUser(getAPI, ada)
}

func TestAnUpdateWhoseVerdictCannotBeStoredGoesBack(t *testing.T) {
	d := startUnderQuota(t)
	d.Net.Handle(otherHost, func(http.ResponseWriter, *http.Request) { d.fill() })
	old := harness.PIProbe("desk", "net.fetch").With(M{"net": M{"domains": []string{otherHost}}})
	d.Install(old)
	next := withOnLoad(old.With(M{"version": "2.0.0"}), `await pi.net.fetch({url: "https://`+otherHost+`/"})`)
	d.Upload(harness.Zip(t, next.AllFiles())).Fails(t, 507, "STORAGE_FULL")
	d.Get("/v1/plugins/desk").Expect(t, "version", "1.0.0")
	d.Call("desk", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	d.free()
	d.Restart()
	d.Get("/v1/plugins/desk").Expect(t, "version", "1.0.0")
}

func TestAReadOnlyDirectoryIsNamedAndLosesNothing(t *testing.T) {
	t.Parallel()
	h := harness.Unstarted(t)
	if os.Geteuid() == 0 {
		h.Launcher = []string{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} // so that modes bind root too
	}
	h.ServeUntilCleanup()
	h.Install(probe("p", key("token")))
	h.SaveSecret("p", "token", secret)
	whileReadOnly := func(entry string, check func()) {
		path := filepath.Join(h.Dir, entry)
		info, err := os.Stat(path)
		harness.Must(t, err)
		harness.Must(t, os.Chmod(path, info.Mode()&^0o222))
		defer func() { harness.Must(t, os.Chmod(path, info.Mode())) }()
		check()
	}
	next := probe("p", key("token")).With(M{"version": "2.0.0"})
	for _, entry := range []string{"packages", "tmp"} {
		whileReadOnly(entry, func() {
			h.Upload(harness.Zip(t, next.AllFiles())).Fails(t, 507, "STORAGE_READ_ONLY").Says(t, "message", "read-only", "permission")
		})
	}
	h.Stop()
	whileReadOnly(".", func() { expectRefusalToServe(t, h, h.Dir, "permission denied") })
	whileReadOnly("plughost.db", func() { expectRefusalToServe(t, h, "plughost.db", "read-only") })
	h.Serve()
	h.Get("/v1/plugins/p").Expect(t, "version", "1.0.0")
	h.Install(next)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
}

func TestALackOfDescriptorsDoesNotMarkAPluginDamaged(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Restart()
	// A connection of its own, since the host will be unable to accept another.
	client := &http.Client{Transport: &http.Transport{}, Timeout: harness.Patience}
	defer client.CloseIdleConnections()
	send := func(method, path, body string) string {
		request, err := http.NewRequest(method, h.URL+path, strings.NewReader(body))
		harness.Must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + h.Token}, "Content-Type": {"application/json"}}
		response, err := client.Do(request)
		harness.Must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		return string(text)
	}
	send("GET", "/healthz", "")
	setSoftLimit(t, h, unix.RLIMIT_NOFILE, 0)
	harness.Contains(t, send("POST", "/v1/calls", `{"ghost_id":"p","tool":"echo"}`), "NOT_AVAILABLE", syscall.EMFILE.Error(), notExecuted)
	harness.Contains(t, send("GET", "/v1/plugins", ""), "load_error")
	harness.Contains(t, send("POST", "/v1/plugins/p/enable", ""), "load_error")

	setSoftLimit(t, h, unix.RLIMIT_NOFILE, unix.RLIM_INFINITY)
	h.Get("/v1/plugins").Expect(t, "plugins.0.state", "off")
	h.Call("p", "echo", M{"a": 1}).Expect(t, "result.a", "1")
}

func TestTheDatabaseIsNeverOpenedAsAPackage(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	h.Do("POST", "/v1/plugins", M{"path": filepath.Join(h.Dir, "plughost.db")}).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", "the host's own files")
}
