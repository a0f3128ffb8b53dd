package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// eachThread returns the fields of one file of /proc for each thread of a process.
func eachThread(b *testing.B, pid int, name string) (fields [][]string) {
	if runtime.GOOS != "linux" {
		b.Skip("this reads Linux's /proc")
	}
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, name))
	harness.Must(b, err)
	if len(files) == 0 {
		b.Fatalf("process %d has no %s in /proc", pid, name)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		harness.Must(b, err)
		fields = append(fields, strings.Fields(string(text)))
	}
	return fields
}

func procNumber(b *testing.B, text string) int {
	n, err := strconv.Atoi(text)
	harness.Must(b, err)
	return n
}

// workersOf returns the ids of a host's child processes.
func workersOf(b *testing.B, h *harness.Host) (pids []int) {
	for _, children := range eachThread(b, h.PID(), "children") {
		for _, child := range children {
			pids = append(pids, procNumber(b, child))
		}
	}
	return pids
}

// spareWorker returns the id of the process that the next plugin will run in, while none is running.
func spareWorker(b *testing.B, h *harness.Host) int {
	workers := workersOf(b, h)
	if len(workers) != 1 {
		b.Fatalf("found %d workers, want only the spare", len(workers))
	}
	return workers[0]
}

func timeOnCPU(b *testing.B, pids []int) (total time.Duration) {
	for _, pid := range pids {
		for _, stat := range eachThread(b, pid, "schedstat") {
			total += time.Duration(procNumber(b, stat[0]))
		}
	}
	return total
}

// memorySamples holds MiB by measure. PSS divides each shared page among the processes that map it,
// and anonymous memory is what one more such process would cost.
type memorySamples map[string][]float64

func (s memorySamples) add(b *testing.B, pid int) {
	names := map[string]string{"Rss:": "RSS", "Pss:": "PSS", "Anonymous:": "anonymous"}
	fields := eachThread(b, pid, "smaps_rollup")[0]
	for i, field := range fields {
		if name, wanted := names[field]; wanted {
			s[name] = append(s[name], float64(procNumber(b, fields[i+1]))/1024)
		}
	}
}
