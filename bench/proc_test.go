package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// procField returns the first number of a line of a file in /proc.
func procField(b *testing.B, path, name string) float64 {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Skip("this needs Linux's /proc: ", err)
	}
	_, rest, _ := strings.Cut(string(text), name)
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	harness.Must(b, err)
	return value
}

func residentKiB(b *testing.B, pid int) float64 {
	return procField(b, fmt.Sprintf("/proc/%d/status", pid), "VmRSS:")
}

func threadsOf(pid int) []string {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	return threads
}

// activityOf returns how long the processes' threads have run, and how often they were woken.
func activityOf(b *testing.B, pids ...int) (ran time.Duration, wakeUps float64) {
	for _, pid := range pids {
		for _, thread := range threadsOf(pid) {
			ran += time.Duration(procField(b, thread+"/schedstat", ""))
			wakeUps += procField(b, thread+"/status", "\nvoluntary_ctxt_switches:")
		}
	}
	return ran, wakeUps
}

func childrenOf(b *testing.B, pid int) (children []int) {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), fmt.Sprintf("\nPPid:\t%d\n", pid)) {
			child, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			harness.Must(b, err)
			children = append(children, child)
		}
	}
	return children
}

// spareWorker returns the id of the process that the next plugin will run in, while none is running.
func spareWorker(b *testing.B, h *harness.Host) int {
	workers := childrenOf(b, h.PID())
	if len(workers) != 1 {
		b.Fatalf("the host has the children %v, want its spare worker alone", workers)
	}
	return workers[0]
}

func awaitRest(b *testing.B, h *harness.Host) {
	for before, ran := -time.Hour, time.Duration(0); ran-before > time.Millisecond; {
		time.Sleep(100 * time.Millisecond)
		before = ran
		ran, _ = activityOf(b, h.PID())
	}
}
