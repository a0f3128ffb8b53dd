//go:build unix && !linux

package engine

import "syscall"

// childAttributes keep a terminal's Ctrl-C from the worker. It outlives a killed host only until
// its turn ends and it finds the pipe closed.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
