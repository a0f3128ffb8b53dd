package quickpipe

import (
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// pipeSize lets a message of up to a quarter MiB cross in one write, where the default takes four.
	pipeSize = 256 << 10
	// maxWide takes an eighth of the 64 MiB that Linux allows a user's pipes. Past that quota,
	// every new pipe of the user's, in any program, shrinks to 8 KiB.
	maxWide = 32
)

// wide belongs to the process, as its pipes do.
var wide atomic.Int32

// Widen takes the host's own end of a pipe, once. It leaves the default size if too many are wide.
func Widen(pipe *os.File) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	if wide.Add(1) > maxWide {
		wide.Add(-1)
		return
	}
	runtime.AddCleanup(pipe, func(count *atomic.Int32) { count.Add(-1) }, &wide)
	_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
}
