package native

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startFamily puts the program in a job, which the system ends when its one handle closes, as it does with the host.
func startFamily(_ context.Context, run plan, stdio, extra []*os.File) (*family, error) {
	if len(extra) > 0 {
		return nil, errors.New("it needs more pipes than Windows can pass to a program")
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	kill := sync.OnceFunc(func() { _ = windows.CloseHandle(job) })
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	cmd := &exec.Cmd{
		Path: run.Argv[0], Args: run.Argv, Env: run.Env, Dir: run.Dir, Stdin: stdio[0], Stdout: stdio[1], Stderr: stdio[2],
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP},
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(process uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err = errors.Join(err, assigned); err != nil {
		kill()
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return nil, err
	}
	return &family{terminate: kill, kill: kill, wait: func() string {
		defer kill()
		_ = cmd.Wait() // the state says the same
		return cmd.ProcessState.String()
	}}, nil
}

// runStep has nothing to do: a job needs no supervisor.
func runStep(string, string) int { return 2 }
