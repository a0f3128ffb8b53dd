// Package harness runs the built binary as a user would, for the end-to-end tests and the benchmarks.
package harness

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience is how long a test waits for something that must happen. Nothing is ever timed by it.
const Patience = 60 * time.Second

var binary string

// Main builds the binary, with the race detector if the tests have it, and runs them.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "plughost-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "plughost")
	args := []string{"build", "-ldflags=-w", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "plughost/cmd/plughost")...).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// Host is one plughost process with its own data directory, home and stand-in internet.
type Host struct {
	*Client // the owner
	Dir     string
	URL     string
	Net     *Internet
	// Env is added to the environment of the next start or command.
	Env []string
	// Launcher, if set, is a command that executes the binary in its own place, such as prlimit.
	Launcher []string

	t       testing.TB
	home    string
	flags   []string
	storage []string
	process *exec.Cmd
	log     transcript
	// seen holds every response and event, for AssertNoLeak.
	seen transcript
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// Start runs `plughost serve` with the flags until the test ends.
func Start(t testing.TB, flags ...string) *Host {
	t.Helper()
	h := &Host{t: t, home: t.TempDir(), flags: flags}
	h.Dir, h.Net = filepath.Join(h.home, "data"), newInternet(t, h.home)
	h.onPostgresIfAsked()
	h.ServeUntilCleanup()
	return h
}

// ServeUntilCleanup is the first Serve of a host, which the end of the test stops.
func (h *Host) ServeUntilCleanup() {
	h.t.Helper()
	h.t.Cleanup(func() {
		h.Stop()
		if h.t.Failed() {
			h.t.Logf("the host's log:\n%.20000s", h.Log())
		}
	})
	h.Serve()
}

// Command prepares a command of the CLI for this host's data directory.
func (h *Host) Command(args ...string) *exec.Cmd {
	line := slices.Concat(h.Launcher, []string{binary}, args)
	command := exec.Command(line[0], line[1:]...)
	command.Dir = h.home
	command.Env = append([]string{
		"HOME=" + h.home, "PATH=" + os.Getenv("PATH"), "PLUGHOST_DATA_DIR=" + h.Dir, "GORACE=atexit_sleep_ms=0",
		"HTTPS_PROXY=" + h.Net.proxy.URL, "SSL_CERT_FILE=" + h.Net.caFile,
	}, slices.Concat(h.storage, h.Env)...)
	return command
}

// Output is what a command printed, and how it exited.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// CLI runs a command to its end.
func (h *Host) CLI(args ...string) Output {
	h.t.Helper()
	return h.Piped("", args...)
}

// Piped runs a command to its end, with that on its stdin.
func (h *Host) Piped(stdin string, args ...string) Output {
	h.t.Helper()
	var stdout, stderr strings.Builder
	command := h.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		h.t.Fatal(err)
	}
	h.Note(stdout.String(), stderr.String())
	return Output{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Serve starts the host, on the address that it had if it has run before.
func (h *Host) Serve() {
	h.t.Helper()
	addr := "127.0.0.1:0"
	if h.URL != "" {
		addr = strings.TrimPrefix(h.URL, "http://")
	}
	h.process = h.Command(append([]string{"serve", "--addr", addr}, h.flags...)...)
	h.process.Stderr = &h.log
	stdout, err := h.process.StdoutPipe()
	Must(h.t, err)
	Must(h.t, h.process.Start())
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); !strings.HasPrefix(line, "plughost is ready at ") {
		h.Kill()
		h.t.Fatalf("the host did not start: %s%s", line, h.Log())
	}
	h.URL = h.readLine("host.url")
	h.Client = h.As(h.readLine("owner.token"))
}

func (h *Host) readLine(name string) string {
	text, err := os.ReadFile(filepath.Join(h.Dir, name))
	Must(h.t, err)
	return strings.TrimSpace(string(text))
}

// Home is the host's home directory. The data directory is in it.
func (h *Host) Home() string { return h.home }

// PID is the host's process id.
func (h *Host) PID() int { return h.process.Process.Pid }

// Stop ends the host with SIGTERM, and fails the test unless it exits cleanly and free of races.
func (h *Host) Stop() {
	if h.process == nil {
		return
	}
	h.t.Helper()
	transport.CloseIdleConnections()
	_ = h.process.Process.Signal(syscall.SIGTERM)
	process := h.process.Process
	stuck := time.AfterFunc(Patience, func() { _ = process.Signal(syscall.SIGQUIT) })
	defer stuck.Stop()
	if err := h.process.Wait(); err != nil || strings.Contains(h.Log(), "DATA RACE") || strings.Contains(h.Log(), "http: panic") ||
		strings.Contains(h.Log(), "contained a panic") {
		h.t.Errorf("the host did not exit cleanly: %v", err)
	}
	h.process = nil
}

// Kill ends the host with SIGKILL.
func (h *Host) Kill() {
	_, _ = h.process.Process.Kill(), h.process.Wait()
	h.process = nil
	transport.CloseIdleConnections()
}

// Restart stops the host and starts it again.
func (h *Host) Restart() {
	h.t.Helper()
	h.Stop()
	h.Serve()
}

// Log returns what the host has written to stderr.
func (h *Host) Log() string { return h.log.String() }

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await returns what the channel gives, or ends the test.
func Await[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(Patience):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}
