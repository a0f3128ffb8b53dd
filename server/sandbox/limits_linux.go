package sandbox

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// maxFileBytes holds a browser or a model that a server downloads, and stops a file that grows in a loop.
	maxFileBytes = 16 << 30
	// spareTasks is how many processes and threads the account may gain before a program can start no more.
	// The kernel counts all of the account's, so this leaves room for whatever else the user opens later.
	spareTasks = 8192
)

// limitProgram stops a runaway program short of what would stop the host. The kernel holds root to no number of tasks.
func limitProgram() error {
	loadavg, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	var average float64
	var runnable, tasks uint64
	if _, err := fmt.Sscanf(string(loadavg), "%f %f %f %d/%d", &average, &average, &average, &runnable, &tasks); err != nil {
		return err
	}
	if err := lower(unix.RLIMIT_NPROC, tasks+spareTasks); err != nil {
		return err
	}
	return lower(unix.RLIMIT_FSIZE, maxFileBytes)
}

// lower sets a limit for good, but never above the one inherited.
func lower(resource int, limit uint64) error {
	var inherited unix.Rlimit
	if err := unix.Getrlimit(resource, &inherited); err != nil {
		return err
	}
	limit = min(limit, inherited.Cur)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit})
}
