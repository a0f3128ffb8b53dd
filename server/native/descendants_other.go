//go:build unix && !linux

package native

import (
	"os"

	"golang.org/x/sys/unix"
)

func ownExecutable() (string, error) { return os.Executable() }

func adoptOrphans() error { return nil }

func dieWithParent() error { return nil }

func holdProcEntry(int) (release func()) { return func() {} }

// killDescendants reaches those that stayed in the program's group.
func killDescendants(program int) { _ = unix.Kill(-program, unix.SIGKILL) }
