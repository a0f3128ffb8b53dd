// Package logfile keeps the log of a background host from filling the disk.
package logfile

import (
	"errors"
	"io"
	"os"
	"sync"
)

// maxBytes holds days of an ordinary log. As much again is kept of what came before.
const maxBytes = 16 << 20

type bounded struct {
	file *os.File
	path string

	mu   sync.Mutex
	size int64
}

// Bound returns a writer to out. If out is the file at path, opened to append, a full one moves to path.1.
// Any other output is for whoever gave it to rotate.
func Bound(out *os.File, path string) io.Writer {
	own, err := out.Stat()
	named, pathErr := os.Stat(path)
	if err != nil || pathErr != nil || !os.SameFile(own, named) {
		return out
	}
	return &bounded{file: out, path: path, size: own.Size()}
}

func (b *bounded) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size+int64(len(p)) > maxBytes {
		// Copied and not renamed, since the runtime writes a panic to the same descriptor. A full disk loses the copy.
		_ = b.copyAside()
		_ = os.Truncate(b.path, 0)
		b.size = 0
	}
	n, err := b.file.Write(p)
	b.size += int64(n)
	return n, err
}

func (b *bounded) copyAside() error {
	full, err := os.Open(b.path)
	if err != nil {
		return err
	}
	defer full.Close()
	previous, err := os.OpenFile(b.path+".1", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(previous, full)
	return errors.Join(err, previous.Close())
}
