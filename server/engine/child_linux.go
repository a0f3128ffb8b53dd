package engine

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// pipeSize lets a payload of up to a quarter MiB cross in one write, where the default takes four.
const pipeSize = 256 << 10

// ownExecutable names the running program even after an upgrade has replaced its file.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

// childAttributes keep a terminal's Ctrl-C from the worker, and have it die with the host.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func newPipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	// Fd would make the pipe blocking. A user past their quota of pipe memory keeps the default size.
	if raw, err := w.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
	return r, w, nil
}
