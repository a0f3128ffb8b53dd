//go:build !linux

package engine

import "os"

func ownExecutable() (string, error) { return os.Executable() }

func newPipe() (r, w *os.File, err error) { return os.Pipe() }
