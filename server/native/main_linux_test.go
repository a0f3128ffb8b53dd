package native

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/storage"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == LauncherCommand {
		os.Exit(RunLauncher())
	}
	m.Run()
}

// world is a machine of the test's own, with one plugin installed.
type world struct {
	*Launcher
	t         testing.TB
	root      string
	seat      plugin.Seat
	installed []string
}

func newWorld(t testing.TB) *world { return worldAt(t, files.RealPath(t.TempDir())) }

func worldAt(t testing.TB, root string) *world {
	w := &world{t: t, root: root, installed: []string{"one"}}
	dir := datadir.Dir(w.mkdir("home/.local/share/plughost"))
	w.mkdir("home/.local/share/plughost/tmp")
	w.Launcher = New(Config{
		Dir: dir, Log: slog.New(slog.DiscardHandler),
		Data: &storage.NativeData{Dir: dir.Path(datadir.NativeData), Installations: func() []string { return w.installed }},
	})
	w.machine.Home, w.machine.ConfigDir = w.path("home"), w.path("home/.config")
	if !w.Confined() {
		skip(t, "this kernel cannot confine native code")
	}
	w.seat = plugin.Seat{User: plugin.LocalUser, Plugin: &plugin.Plugin{
		Record:   plugin.Record{ID: "demo", Installation: "one"},
		Manifest: &plugin.Manifest{Native: &plugin.Native{Network: plugin.NetworkNone}},
		Dir:      w.mkdir("home/.local/share/plughost/packages/digest"),
	}}
	return w
}

func skip(t testing.TB, reason any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	_, _ = io.WriteString(os.Stderr, "SKIPPED "+t.Name()+"\n")
	t.Skip(reason)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) mkdir(name string) string {
	must(w.t, os.MkdirAll(w.path(name), 0o700))
	return w.path(name)
}

func (w *world) file(name string) string {
	w.mkdir(filepath.Dir(name))
	must(w.t, os.WriteFile(w.path(name), []byte("content"), 0o600))
	return w.path(name)
}

func (w *world) start(argv ...string) *Process {
	w.t.Helper()
	process, err := w.Start(w.t.Context(), Spec{Seat: w.seat, Argv: argv})
	must(w.t, err)
	w.t.Cleanup(process.Stop)
	return process
}

// run returns what a program printed.
func (w *world) run(argv ...string) string {
	w.t.Helper()
	process := w.start(argv...)
	printed, _ := io.ReadAll(io.MultiReader(process.Stdout, process.Stderr))
	_ = process.Wait()
	return strings.TrimSpace(string(printed))
}

func (w *world) shell(script string, arguments ...string) string {
	w.t.Helper()
	return w.run(append([]string{"/bin/sh", "-c", script, "sh"}, arguments...)...)
}

func (w *world) needNode() string {
	w.t.Helper()
	node, err := w.Node()
	if err != nil {
		skip(w.t, err)
	}
	return node
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestNodeHasWhatItNeeds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	wantText(t, w.run(w.needNode(), "-e", `
		const os = require("os"), {execFileSync} = require("child_process");
		new WebAssembly.Memory({initial: 1}); require("crypto").randomBytes(8); os.userInfo();
		new (require("worker_threads").Worker)("", {eval: true});
		console.log(process.memoryUsage().rss > 0, os.cpus().length > 0, execFileSync("node", ["-p", "6 * 7"]).toString())`), "true true 42")
}
