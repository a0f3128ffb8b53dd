//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

// ConfineNextProgram fails on this system.
func ConfineNextProgram(Profile, uint64, int) error { return errors.ErrUnsupported }

// ServeMetadata has no confined program to serve on this system.
func ServeMetadata(socket *os.File) { _ = socket.Close() }
