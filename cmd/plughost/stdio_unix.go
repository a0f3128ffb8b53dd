//go:build unix

package main

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// relayInput returns the standard input of a process that only passes messages on. A pipe or a socket is made to wait
// in Go's poller, so that one thread serves a whole exchange and wakes no other. restore is for whoever reads it next.
func relayInput() (stdin *os.File, restore func()) {
	in, _ := os.Stdin.Stat()
	// An output on the same socket would stop blocking too, and then fail when it is full.
	isAlso := func(output *os.File) bool {
		out, err := output.Stat()
		return err == nil && os.SameFile(in, out)
	}
	if in == nil || in.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || isAlso(os.Stdout) || isAlso(os.Stderr) || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin, func() {}
	}
	runtime.GOMAXPROCS(1)
	stdin = os.NewFile(uintptr(syscall.Stdin), "stdin")
	return stdin, func() {
		_ = syscall.SetNonblock(syscall.Stdin, false)
		runtime.KeepAlive(stdin) // or its finalizer would close the descriptor
	}
}
