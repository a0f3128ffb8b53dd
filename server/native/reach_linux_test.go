package native

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/server/sandbox"
)

// reach says what a program may do to a file: "rw", "r" or "".
func (w *world) reach(file string) string {
	w.t.Helper()
	return w.shell(`exec 2>/dev/null; cat "$1" >/dev/null && printf r; (: >>"$1") && printf w`, file)
}

func (w *world) grant(wanted plugin.Sandbox) {
	w.t.Helper()
	var err error
	w.seat.Plugin.Sandbox, err = w.CheckGrants(wanted, plugin.Sandbox{})
	must(w.t, err)
}

func (w *world) refusal() error {
	process, err := w.Start(w.t.Context(), Spec{Seat: w.seat, Argv: []string{"/bin/sh", "-c", ":"}})
	if err == nil {
		process.Stop()
	}
	return err
}

func TestFilesWithinReach(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const host = "home/.local/share/plughost/"
	own := host + "native-data/one/6c6f63616c/"
	want := map[string]string{
		w.file("home/diary"): "", w.file(host + datadir.VaultKey): "", w.file(host + "packages/other/main.js"): "",
		w.file(host + "native-data/two/6c6f63616c/data/f"): "", w.file(host + "native-data/one/616461/data/f"): "",
		w.file(host + "packages/digest/main.js"): "r", w.file(own + "data/f"): "rw", w.file(own + "home/f"): "rw",
		w.file("home/read/f"): "r", w.file("home/write/f"): "rw", w.file("home/single"): "r", w.file("work/f"): "",
		procPath(os.Getpid(), "cmdline"): "",
	}
	w.installed = append(w.installed, "two")
	w.seat.Workspace = w.path("work")
	w.grant(plugin.Sandbox{Read: []string{w.path("home/read"), w.path("home/single")}, Write: []string{w.path("home/write")}})
	for file, access := range want {
		if got := w.reach(file); got != access {
			t.Errorf("%s: got %q, want %q", file, got, access)
		}
	}
	w.seat.Plugin.Manifest.Native.Workspace = true
	wantText(t, w.reach(w.path("work/f")), "rw")
	wantText(t, w.shell(`cat ~/read/f`), "content")
	wantText(t, w.shell(`exec 2>/dev/null; ln -s "$1" ~/soft; ln "$1" ~/hard; cat ~/soft ~/hard; ls ~/../../..`, w.path("home/diary")), "")
}

func TestTheEnvironmentIsCleanAndLimited(t *testing.T) {
	t.Setenv("PLUGHOST_VAULT_KEY", "secret")
	w := newWorld(t)
	r, extra, err := os.Pipe()
	must(t, err)
	defer r.Close()
	process, err := w.Start(t.Context(), Spec{
		Seat: w.seat, Env: []string{"LANG=xx", "GIVEN=a=b"}, Files: []*os.File{extra},
		Argv: []string{"/bin/sh", "-c", `echo $LANG $GIVEN $PLUGHOST_VAULT_KEY $GOMAXPROCS $(ulimit -c) $(grep CapEff /proc/$$/status) >&3`},
	})
	must(t, err)
	defer process.Stop()
	extra.Close()
	printed, _ := io.ReadAll(r)
	wantText(t, string(printed), "xx a=b 0 CapEff: 0000000000000000\n")
	wantText(t, w.shell(`test "$(ulimit -d)" != unlimited && echo limited`), "limited")
	wantText(t, w.shell(`for fd in 3 4 5 6 7 8 9; do test -e /proc/$$/fd/$fd && echo $fd; done`), "")

	temp := w.shell(`mkdir $TMPDIR/d && touch $TMPDIR/d/f && chmod 0 $TMPDIR/d && echo $TMPDIR`)
	if _, err := os.Stat(temp); !strings.HasPrefix(temp, w.root) || !os.IsNotExist(err) {
		t.Errorf("the temporary directory %q is left: %v", temp, err)
	}
}

func TestNetwork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	node := w.needNode()
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		must(t, err)
		t.Cleanup(func() { listener.Close() })
		return listener.Addr().String()
	}
	_, port, _ := net.SplitHostPort(listen("tcp", "127.0.0.1:0"))
	granted, other := listen("unix", w.path("a")), listen("unix", w.path("b"))
	abstract := listen("unix", fmt.Sprintf("@%-107s", w.root))
	connect := func() string {
		return w.run(node, "-e", `(async () => {
			for (const to of process.argv.slice(1)) process.stdout.write(await new Promise((say) => {
				const socket = require("net").connect(+to ? {host: "127.0.0.1", port: to} : {path: to.replace(/^@/, "\0")});
				socket.on("connect", () => say("y")).on("error", (e) => say(/EPERM|EACCES/.test(e.code) ? "n" : e.code));
			}));
			process.exit();
		})()`, port, granted, other, abstract)
	}
	wantText(t, connect(), "nnnn")
	w.grant(plugin.Sandbox{Network: plugin.NetworkOpen})
	wantText(t, connect(), "ynnn")
	if w.landlock.SelectsSockets() {
		w.seat.Plugin.Manifest.Native.Network = plugin.NetworkOpen
		w.grant(plugin.Sandbox{Network: plugin.NetworkNone, Sockets: []string{granted}})
		wantText(t, connect(), "nynn")
	}
	w.landlock = min(w.landlock, 8)
	_, err := w.CheckGrants(plugin.Sandbox{Sockets: []string{granted}}, plugin.Sandbox{})
	wantError(t, err, "--trust")
	w.seat.Plugin.Sandbox.Sockets = []string{granted}
	wantError(t, w.refusal(), "--trust")
}

func TestGrantsThatAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(t, os.Symlink(w.mkdir("dotfiles/aws"), w.path("home/.aws")))
	must(t, os.Symlink(string(w.config.Dir), w.path("alias")))
	for path, why := range map[string]string{
		"notes": "absolute", "~/notes": "absolute", w.path("absent"): "does not exist", "/dev/null": "neither",
		"/": "home directory", w.root: "home directory", w.path("home"): "home directory",
		string(w.config.Dir): "host's data", w.seat.Plugin.Dir: "host's data", w.path("alias"): "host's data",
		w.path("home/.local"): "holds", w.mkdir("home/.config"): "holds", w.path("dotfiles"): "holds", "/etc": "holds",
		w.file("home/.ssh/key"): "credentials", w.file("dotfiles/aws/key"): "credentials", "/proc": "system",
	} {
		_, err := w.CheckGrants(plugin.Sandbox{Read: []string{path}}, plugin.Sandbox{})
		wantError(t, err, why)
	}
	_, err := w.CheckGrants(plugin.Sandbox{Sockets: []string{w.mkdir("folder")}}, plugin.Sandbox{})
	wantError(t, err, "not a Unix socket")

	w.seat.Plugin.Manifest.Native.Workspace, w.seat.Workspace = true, w.path("home/.local")
	wantError(t, w.refusal(), "holds")
}

func TestAGrantSwappedForALinkOpensNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.grant(plugin.Sandbox{Read: []string{w.mkdir("shared/inner")}})
	must(t, os.RemoveAll(w.path("shared")))
	must(t, w.refusal())
	must(t, os.Symlink(filepath.Dir(w.mkdir("private/inner")), w.path("shared")))
	wantError(t, w.refusal(), "link has taken its place")

	// As if the link had come just after that check.
	late := &sandbox.Profile{Landlock: w.landlock, Rules: []sandbox.Rule{{Path: w.path("shared/inner")}}}
	_, err := startProcess(t.Context(), plan{Argv: []string{"/bin/sh"}, Dir: "/", Profile: late}, nil, func() {})
	wantError(t, err, "symbolic links")
}

func TestAProgramInTheHomeDirectoryBringsOnlyItsInstallation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for prefix, want := range map[string]string{"home/.nvm/versions/node/v22": "content", "home": "", "home/.local": ""} {
		program := filepath.Join(w.mkdir(prefix+"/bin"), "program")
		must(t, exec.Command("cp", "/bin/sh", program).Run())
		wantText(t, w.run(program, "-c", `cat "$@" 2>/dev/null`, "sh", w.file(prefix+"/lib/f"), w.file(prefix+"/f"), w.file("home/.nvm/f")), want)
	}
}

func TestAroundLeavesOutWhatIsHidden(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	want := []string{w.mkdir("usr/bin"), w.mkdir("usr/var/cache")}
	hidden := w.mkdir("usr/var/plughost")
	must(t, os.Symlink(hidden, w.path("usr/link")))
	wantText(t, fmt.Sprint(around(w.path("usr"), []string{hidden})), fmt.Sprint(want))
}

func TestUnconfinedCodeRunsOnlyWhenTrusted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file := w.file("home/diary")
	w.seat.Plugin.Sandbox.Trusted = true
	wantText(t, w.reach(file), "")
	w.landlock = 0
	wantText(t, w.reach(file), "rw")
	w.seat.Plugin.Sandbox.Trusted = false
	wantError(t, w.refusal(), "plughost sandbox demo --trust")
}

func TestDataGoesWithItsInstallation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	wantText(t, w.shell(`mkdir -p ~/a/b && chmod 0 ~/a/b ~/a && echo locked`), "locked")
	w.installed = nil
	w.Sweep()
	wantError(t, w.refusal(), "no longer installed")
	if left, err := os.ReadDir(w.config.Data.Dir); len(left) > 0 || err != nil {
		t.Errorf("left %v, %v", left, err)
	}
}
