//go:build unix

package native

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"plughost/server/sandbox"
)

// The descriptors that follow the program's own.
const (
	planDescriptor = iota
	failureDescriptor
	// lifelineDescriptor ends when the host closes it or dies.
	lifelineDescriptor
	outcomeDescriptor
)

// metadataDescriptor takes the lifeline's place in the supervisor's child. It is a socket to the supervisor.
const metadataDescriptor = lifelineDescriptor

// maxMemory is for each process. It leaves room for a package manager or a compiler, and stops a leak.
const maxMemory = 2 << 30

// runStep gets the number of the program's descriptors past standard error.
func runStep(step, extra string) int {
	count, err := strconv.Atoi(extra)
	if err != nil {
		return 2
	}
	first := 3 + count
	if step == superviseStep {
		err = supervise(first, extra)
	} else {
		err = become(first)
	}
	if err != nil {
		_, _ = unix.Write(first+failureDescriptor, []byte(err.Error()))
		return 1
	}
	// The host is waiting, and os.Exit takes a second in a build with the race detector.
	unix.Exit(0)
	return 0
}

// become replaces this process with the program.
func become(first int) error {
	syscall.CloseOnExec(first + planDescriptor)
	syscall.CloseOnExec(first + failureDescriptor)
	syscall.CloseOnExec(first + metadataDescriptor)
	var run plan
	if err := json.NewDecoder(os.NewFile(uintptr(first+planDescriptor), "plan")).Decode(&run); err != nil {
		return err
	}
	if err := os.Chdir(run.Dir); err != nil {
		return err
	}
	// The signal for a parent's death belongs to a thread, and this is the one that will be left.
	runtime.LockOSThread()
	if err := dieWithParent(); err != nil {
		return err
	}
	if run.Profile != nil {
		if err := sandbox.ConfineNextProgram(*run.Profile, maxMemory, first+metadataDescriptor); err != nil {
			return err
		}
	}
	return fmt.Errorf("run %s: %w", run.Argv[0], syscall.Exec(run.Argv[0], run.Argv, run.Env))
}

// supervise runs the program until it ends or the lifeline does, and then ends all that is left of it.
func supervise(first int, extra string) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGCHLD, syscall.SIGTERM)
	program, err := spawn(first, extra)
	if err != nil {
		return err
	}
	defer holdProcEntry(program)()
	cut := make(chan struct{})
	go func() {
		_, _ = os.NewFile(uintptr(first+lifelineDescriptor), "lifeline").Read(make([]byte, 1))
		close(cut)
	}()

	var status unix.WaitStatus
	for ended := false; !ended; {
		select {
		case received := <-signals:
			if received == syscall.SIGTERM {
				_ = unix.Kill(-program, unix.SIGTERM)
			}
		case <-cut:
			cut = nil
			_ = unix.Kill(-program, unix.SIGKILL)
		}
		status, ended = reap(program)
	}
	killDescendants(program)
	_, _ = unix.Write(first+outcomeDescriptor, []byte(describe(status))) // a dead host needs no report
	return nil
}

// spawn hands the child its descriptors, and keeps none: their other ends must see them close.
func spawn(first int, extra string) (int, error) {
	executable, err := ownExecutable()
	if err = errors.Join(err, adoptOrphans()); err != nil {
		return 0, err
	}
	syscall.CloseOnExec(first + lifelineDescriptor)
	syscall.CloseOnExec(first + outcomeDescriptor)
	descriptors := make([]uintptr, first+lifelineDescriptor)
	for i := range descriptors {
		descriptors[i] = uintptr(i)
	}
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(pair[1])
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	// The child dies with this thread.
	runtime.LockOSThread()
	program, err := syscall.ForkExec(executable, []string{os.Args[0], LauncherCommand, becomeStep, extra},
		&syscall.ProcAttr{Env: os.Environ(), Files: append(descriptors, uintptr(pair[1])), Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil {
		return 0, err
	}
	go sandbox.ServeMetadata(os.NewFile(uintptr(pair[0]), "metadata"))
	for descriptor := range descriptors {
		_ = unix.Dup2(null, descriptor)
	}
	return program, nil
}

// reap collects the children that have ended, and reports whether the program is among them.
func reap(program int) (status unix.WaitStatus, ended bool) {
	for {
		switch child, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil); {
		case child == program:
			return status, true
		case child <= 0:
			return 0, false
		}
	}
}

func describe(status unix.WaitStatus) string {
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return fmt.Sprint("exit status ", status.ExitStatus())
}
