package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"plughost/domain/plugin"
	"plughost/server/sandbox"
)

// hider leaves a grandchild in a session of its own that ignores SIGTERM, and prints its id.
const hider = `trap "" TERM; (setsid sh -c 'echo $$; exec sleep 120' &) ; `

// watch returns a function that reports whether the process whose id is read has ended, within that many milliseconds.
func watch(t *testing.T, from io.Reader) (ended func(patience int) bool) {
	var id int
	_, err := fmt.Fscan(from, &id)
	must(t, err)
	process, err := unix.PidfdOpen(id, 0)
	must(t, err)
	t.Cleanup(func() { _, _ = unix.PidfdSendSignal(process, unix.SIGKILL, nil, 0), unix.Close(process) })
	return func(patience int) bool {
		for {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, patience)
			if !errors.Is(err, unix.EINTR) {
				return ready == 1
			}
		}
	}
}

func TestNoDescendantOutlivesTheProgram(t *testing.T) {
	t.Parallel()
	for script, reason := range map[string]string{
		`read line; exit 3`:      "exit status 3",
		`trap - TERM; sleep 120`: "signal: terminated",
		`sleep 120`:              "signal: killed",
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			process := newWorld(t).start("/bin/sh", "-c", hider+script)
			ended := watch(t, process.Stdout)
			if ended(0) {
				t.Fatal("the descendant did not wait")
			}
			process.Stop()
			wantError(t, process.Wait(), reason)
			if !ended(0) {
				t.Error("the descendant is left")
			}
		})
	}
}

func TestNoDescendantOutlivesAKilledHost(t *testing.T) {
	t.Parallel()
	const role = "NATIVE_TEST_HOST"
	if root := os.Getenv(role); root != "" {
		_, err := io.Copy(os.Stdout, worldAt(t, root).start("/bin/sh", "-c", hider+"sleep 120").Stdout)
		t.Fatal(err)
	}
	host := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), role+"="+newWorld(t).root)
	out, err := host.StdoutPipe()
	must(t, err)
	must(t, host.Start())
	defer func() { _, _ = host.Process.Kill(), host.Wait() }()
	ended := watch(t, out)
	must(t, host.Process.Kill())
	if !ended(60_000) {
		t.Error("the descendant is left")
	}
}

func TestAProgramCannotSignalItsSupervisor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const script = `exec 2>/dev/null; sleep 120 >/dev/null & kill -KILL $PPID || printf "refused "; kill $! && printf child`
	if w.landlock.ScopesSignals() {
		wantText(t, w.shell(script), "refused child")
	}
	w.landlock = 3
	wantText(t, w.shell(script), "refused")
}

func TestAStartThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := w.Start(t.Context(), Spec{Seat: w.seat, Argv: []string{w.path("absent")}})
	exit, _ := errors.AsType[*plugin.ExitError](err)
	wantError(t, exit, "no such file")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Start(ctx, Spec{Seat: w.seat, Argv: []string{"/bin/sh"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled start gave %v", err)
	}
	w.config.Node = w.path("absent")
	_, err = w.Node()
	wantError(t, err, "--node")
}

func TestExamine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	faults := func(installed ...*plugin.Plugin) (names []string) {
		for _, finding := range w.Examine(t.Context(), installed) {
			if !finding.OK {
				names = append(names, finding.Name)
				t.Log(finding.Detail)
			}
		}
		return names
	}
	p := w.seat.Plugin
	p.Enabled = true
	for _, version := range []sandbox.Landlock{w.landlock, 3} {
		w.landlock = version
		wantText(t, strings.Join(faults(p), ","), "")
	}
	w.landlock = 0
	wantText(t, strings.Join(faults(), ","), "")
	wantText(t, strings.Join(faults(p), ","), "Native code")
	if finding := judge("", "", []string{tryRead, tryWrite}, map[string]bool{tryRead: true}, nil); finding.OK || !strings.Contains(finding.Detail, tryWrite) {
		t.Errorf("a wall that did not hold gave %v", finding)
	}
}

func BenchmarkStart(b *testing.B) {
	w := newWorld(b)
	for b.Loop() {
		w.run("/bin/true")
	}
}
