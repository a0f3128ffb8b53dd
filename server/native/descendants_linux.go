package native

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ownExecutable names the running program even after an upgrade has replaced its file.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes every descendant that loses its parent a child of this process, whatever its session.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func dieWithParent() error { return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0) }

func procPath(id int, name string) string { return fmt.Sprint("/proc/", id, "/", name) }

// holdProcEntry keeps the kernel from making the program's folder in /proc anew, which would void its Landlock rule.
func holdProcEntry(program int) (release func()) {
	folder, _ := os.Open(procPath(program, ""))
	return func() { _ = folder.Close() }
}

// killDescendants kills children until there is none: each one's death hands its own to this process.
// It signals only children that it has not reaped, so no id can have passed to a stranger.
func killDescendants(int) {
	for {
		reaped, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if reaped > 0 {
			continue
		}
		doomed := children()
		for child, group := range doomed {
			// A group dies at one stroke, however fast it forks. It lies in a session of the program's making.
			_ = unix.Kill(-group, unix.SIGKILL)
			_ = unix.Kill(child, unix.SIGKILL)
		}
		for child := range doomed {
			_, _ = unix.Wait4(child, nil, unix.WALL, nil)
		}
	}
}

// children returns this process's, each with its group. Not every kernel lists them in /proc/self.
func children() map[int]int {
	found, self := map[int]int{}, os.Getpid()
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(procPath(id, "stat"))
		var state string
		var parent, group int
		// The fields follow the name, which is in brackets and may hold anything.
		_, err = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group)
		if err == nil && parent == self && group > 1 {
			found[id] = group
		}
	}
	return found
}
