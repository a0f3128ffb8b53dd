//go:build unix

package quickpipe

import (
	"io"
	"syscall"
)

// WriteWhatFits writes as much as the pipe takes without waiting, and returns the rest.
func WriteWhatFits(pipe io.Writer, data []byte) (rest []byte) {
	file, ok := pipe.(syscall.Conn)
	if !ok {
		return data
	}
	// Whatever fails here fails again for the rest, in the hands of the writer.
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Write(func(fd uintptr) bool {
			n, _ := syscall.Write(int(fd), data)
			data = data[max(n, 0):]
			return true
		})
	}
	return data
}
