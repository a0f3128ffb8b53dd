package quickpipe

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeSize lets a message of up to a quarter MiB cross in one write, where the default takes four.
const pipeSize = 256 << 10

// Widen leaves the default size to a user past their quota of pipe memory.
func Widen(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}
