package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAWorkerIsConfinedAndApart(t *testing.T) {
	t.Setenv("PLUGHOST_VAULT_KEY", "secret")
	t.Setenv("TZ", "UTC")
	pid := start(t, echoScript, newHost()).(*process).child.pid
	proc := func(name string) string {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	wantEqual(t, proc("environ"), "GOMAXPROCS=2\x00TZ=UTC\x00")
	wantParts(t, proc("status"), "Seccomp:\t2", "NoNewPrivs:\t1")
	if group, err := unix.Getpgid(pid); group != pid {
		t.Errorf("process group %d, %v; want its own", group, err)
	}
}

func TestCloseLeavesNoChild(t *testing.T) {
	e := newEngine(t, Limits{})
	launch(t, e, echoScript, newHost())
	launch(t, e, `setTimeout(() => { for (;;); })`, newHost())
	e.Close()
	if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
		t.Errorf("a child is left: wait gave %v", err)
	}
}

func TestALoopingWorkerDiesWithAKilledHost(t *testing.T) {
	const role = "ENGINE_TEST_HOST"
	if os.Getenv(role) != "" {
		hostALoop(t)
		return
	}
	host := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), role+"=1")
	out, err := host.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	_, scanErr := fmt.Fscan(out, &pid)
	worker, openErr := unix.PidfdOpen(pid, 0)
	_ = host.Process.Kill()
	_ = host.Wait()
	if err := errors.Join(scanErr, openErr); err != nil {
		t.Fatal(err)
	}
	defer unix.Close(worker)
	defer func() { _ = unix.PidfdSendSignal(worker, unix.SIGKILL, nil, 0) }()

	// The wait is shorter than the worker's turn, which therefore cannot be what ends it.
	ended, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		ended, err = unix.Poll([]unix.PollFd{{Fd: int32(worker), Events: unix.POLLIN}}, int(defaultTurn.Milliseconds()))
	}
	if ended != 1 {
		t.Errorf("the worker outlived its host: %v", err)
	}
}

// hostALoop prints the id of a worker once that is in a loop, and waits to be killed.
func hostALoop(t *testing.T) {
	e, err := New(Limits{Turn: 4 * defaultTurn}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	p := launch(t, e, `cindy.onHostMessage(({callId}) => { cindy.send({type: "tool-progress", callId}); for (;;); })`, newHost())
	call := newCall("t", `{}`)
	call.Progress = func() { fmt.Println(p.(*process).child.pid) }
	_, err = p.Call(context.Background(), call)
	t.Fatal(err)
}
