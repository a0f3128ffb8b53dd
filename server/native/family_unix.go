//go:build unix

package native

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

// startFamily starts a supervisor, which starts this binary again to confine itself and become the program.
func startFamily(ctx context.Context, run plan, stdio, extra []*os.File) (*family, error) {
	// In the order of the descriptors in supervisor_unix.go.
	var own pipes
	planned, failure, lifeline, outcome := own.toChild(), own.fromChild(), own.toChild(), own.fromChild()
	executable, err := ownExecutable()
	cmd := &exec.Cmd{
		Path: executable, Args: []string{os.Args[0], LauncherCommand, superviseStep, strconv.Itoa(len(extra))},
		Env: []string{"GOMAXPROCS=1"}, Dir: "/",
		Stdin: stdio[0], Stdout: stdio[1], Stderr: stdio[2], ExtraFiles: slices.Concat(extra, own.theirs),
		// Out of reach of a terminal, and of a kill meant for the host's group: it must outlive the host to clear up.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err = cmp.Or(err, own.err); err == nil {
		err = cmd.Start()
	}
	closeAll(own.theirs...)
	if err != nil {
		closeAll(own.ours...)
		return nil, err
	}
	f := &family{
		terminate: func() { _ = cmd.Process.Signal(syscall.SIGTERM) },
		kill:      func() { closeAll(lifeline) },
		wait: func() string {
			defer closeAll(own.ours...)
			status, _ := io.ReadAll(outcome)
			_ = cmd.Wait() // the state says the same
			return cmp.Or(string(status), "its supervisor: "+cmd.ProcessState.String())
		},
	}

	defer context.AfterFunc(ctx, f.kill)()
	// The plan may hold credentials, so it travels in neither arguments nor environment.
	err = json.NewEncoder(planned).Encode(run)
	// This pipe closes, empty, as the program starts.
	if reason, _ := io.ReadAll(failure); len(reason) > 0 {
		err = errors.New(string(reason))
	}
	closeAll(planned, failure)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		f.kill()
		f.wait()
		return nil, err
	}
	return f, nil
}
