package engine

import "syscall"

// ownExecutable names the running program even after an upgrade has replaced its file.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

// childAttributes keep a terminal's Ctrl-C from the worker, and have it die with the host.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
