package sandbox

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// ConfineSelf leaves the calling process, on all its threads and for good, with the descriptors
// that it holds and headroom more bytes of memory than it has now. It can then open no file,
// make no socket, start no process and signal only itself.
//
// After an error the process is partly confined, and must not run untrusted code.
func ConfineSelf(headroom uint64) error {
	if err := limitResources(headroom); err != nil {
		return err
	}
	// Seccomp alone suffices, so a kernel with an older Landlock, or none, loses only a second wall.
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := restrictSyscalls(); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

func limitResources(headroom uint64) error {
	if err := limitData(headroom); err != nil {
		return fmt.Errorf("limit memory: %w", err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return fmt.Errorf("turn off core dumps: %w", err)
	}
	return nil
}

// limitData counts from present use, which cgo and the race detector change by gigabytes.
func limitData(headroom uint64) error {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var other, dataPages uint64
	if _, err := fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &dataPages); err != nil {
		return err
	}
	return lower(unix.RLIMIT_DATA, dataPages*uint64(os.Getpagesize())+headroom)
}
