//go:build !linux

package engine

import "os"

func ownExecutable() (string, error) { return os.Executable() }
