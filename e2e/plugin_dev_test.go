package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"plughost/e2e/harness"
)

// authorTerminal is a command that runs in a terminal while the test goes on.
type authorTerminal struct {
	t       *testing.T
	command *exec.Cmd
	tty     *os.File
	unread  string
}

func inAuthorTerminal(t *testing.T, command *exec.Cmd) *authorTerminal {
	t.Helper()
	tty, err := pty.Start(command)
	harness.Must(t, err)
	t.Cleanup(func() { _, _, _ = command.Process.Kill(), command.Wait(), tty.Close() })
	return &authorTerminal{t: t, command: command, tty: tty}
}

// shows waits for each phrase in turn, and returns what was printed up to the last.
func (a *authorTerminal) shows(phrases ...string) (shown string) {
	a.t.Helper()
	stuck := time.AfterFunc(harness.Patience, func() { _ = a.command.Process.Kill() })
	defer stuck.Stop()
	chunk := make([]byte, 4096)
	for _, phrase := range phrases {
		for !strings.Contains(a.unread, phrase) {
			n, err := a.tty.Read(chunk)
			if a.unread += string(chunk[:n]); err != nil {
				a.t.Fatalf("%q never came after:\n%s%s", phrase, shown, a.unread)
			}
		}
		before, after, _ := strings.Cut(a.unread, phrase)
		shown, a.unread = shown+before+phrase, after
	}
	return shown
}

func (a *authorTerminal) types(keys string) {
	_, err := io.WriteString(a.tty, keys)
	harness.Must(a.t, err)
}

func (a *authorTerminal) exits(code int, phrases ...string) {
	a.t.Helper()
	a.shows(phrases...)
	_ = a.command.Wait()
	expectEqual(a.t, "the exit code", a.command.ProcessState.ExitCode(), code)
}

const ctrlC = "\x03"

func TestPluginDevShowsEachReloadAndAsksBeforeAnythingWider(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	folder := saying("one").With(M{"version": 1}).Folder(t)
	says := func(word string) { t.Helper(); h.Call("demo.dev", "say", nil).Expect(t, "result", word) }
	dev := inAuthorTerminal(t, h.Command("plugin", "dev", folder))
	dev.shows("manifest.json: version", "Waiting for a change")
	rewrite(t, folder, saying("one"))
	dev.shows("agent.tool.register", "[y/N]")
	dev.types("y\n")
	dev.shows("Installed demo.dev", "Watching")
	says("one")

	rewrite(t, folder, saying("two"))
	dev.shows("Reloaded demo.dev")
	says("two")
	rewrite(t, folder, saying("no").WithFile("main.js", "function ("))
	dev.shows("previous version goes on", "main.js: ")
	says("two")

	rewrite(t, folder, saying("no", "notify"))
	dev.shows("+ Permissions", "notify", "[y/N]")
	dev.types("n\n")
	dev.shows("The previous version goes on")
	says("two")
	rewrite(t, folder, saying("two"))
	dev.shows("matches the running version again")

	// A yes is for the files that were reviewed.
	rewrite(t, folder, saying("no", "notify"))
	dev.shows("[y/N]")
	rewrite(t, folder, saying("three", "clipboard.read"))
	dev.types("y\n")
	dev.shows("has changed since that review", "clipboard.read", "[y/N]")
	says("two")
	dev.types("y\n")
	dev.shows("Installed demo.dev")
	says("three")

	dev.types(ctrlC)
	dev.exits(0, "demo.dev stays installed")
	console := h.Watch()
	rewrite(t, folder, saying("four"))
	console.Next("plugin.changed", "reason", "reload")
	says("four")
}

func TestPluginDevShowsLogsFollowsANewIDAndEndsWithItsPlugin(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	logging := func(id string) harness.Ghost {
		return harness.PI(id, `exports.onLoad = () => { console.log("from `+id+`\x1b[2J\nInstalled"); throw new Error("on purpose") }`)
	}
	folder := logging("demo.a").Folder(t)
	expectFailure(t, h.CLI("plugin", "dev", folder), "no terminal")
	expectFailure(t, h.CLI("plugin", "dev", "absent"), "no such file")
	expectFailure(t, h.CLI("plugin", "dev"), "data directory")

	dev := inAuthorTerminal(t, h.Command("plugin", "dev", folder, "--yes"))
	dev.shows("from demo.a [2J\r\n    Installed", "on purpose")
	rewrite(t, folder, harness.PI("demo.a", ""))
	dev.shows("Reloaded demo.a")
	rewrite(t, folder, logging("demo.a").With(M{"version": "2.0.0"}))
	dev.shows("Reloaded demo.a 2.0.0")
	rewrite(t, folder, logging("demo.b"))
	dev.shows("Installed demo.b", "demo.a is still installed", "from demo.b")
	h.OK("DELETE", "/v1/plugins/demo.b", nil)
	dev.exits(1, "demo.b was uninstalled")

	h.Install(logging("demo.b"))
	expectFailure(t, h.CLI("plugin", "dev", folder, "--yes"), "--replace")
}

func TestPluginDevStartsAHostAndRunsAServer(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	h.Stop()
	h.Env = []string{"PLUGHOST_ADDR=127.0.0.1:0"}
	folder := harness.ServerFolder(t, "fixture", harness.Fixture(t))
	dev := inAuthorTerminal(t, h.Command("plugin", "dev", folder, "--yes", "--approval", "allow"))
	pid, err := strconv.Atoi(regexp.MustCompile(`process (\d+)`).FindStringSubmatch(dev.shows("Its log is"))[1])
	harness.Must(t, err)
	host, err := os.FindProcess(pid)
	harness.Must(t, err)
	t.Cleanup(func() { _ = host.Kill() })

	dev.shows("Installed fixture", "Watching")
	harness.Must(t, os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o600))
	dev.shows("Reloaded fixture")
	expectOutput(t, h.CLI("call", "fixture", "echo", `{"text": "hi"}`), "hi")
	harness.Must(t, host.Signal(syscall.SIGKILL))
	dev.exits(1, "the host has stopped")
}
