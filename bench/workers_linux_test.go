package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"plughost/e2e/harness"
)

// The memory of a ghost with a 70 KB script after 500 calls of 64 KiB, beside that of Node after the same.
// RSS counts shared pages of the binary in the page cache's own units. The linker can leave it there in
// pieces of 2 MiB, so it is measured both so and, like Node, as read from disk.
func BenchmarkGhostMemory(b *testing.B) {
	script, args := paddedScript(), `{"text":"`+strings.Repeat("x", 64<<10)+`"}`
	startNode, ghosts := bareNodeStarter(b, script), installGhosts(b, 1, script)
	compare := func(b *testing.B) {
		ghost, node := memorySamples{}, memorySamples{}
		for b.Loop() {
			time.Sleep(spareRest)
			worker := spareWorker(b, ghosts.Host)
			n := startNode()
			for range 500 {
				ghosts.echo(b, 0, args)
				n.echo(b, args)
			}
			ghost.add(b, worker)
			node.add(b, n.command.Process.Pid)
			n.stop(b)
			ghosts.stop(0)
		}
		for name := range ghost {
			reportBesideNode(b, name, "MiB", ghost[name], node[name])
		}
	}
	b.Run("just-linked", compare)
	ghosts.conn.Close()
	ghosts.Stop()
	dropFromPageCache(b, ghosts.Command().Path)
	ghosts.Serve()
	*ghosts.conn = *dial(b, ghosts.Host)
	b.Run("from-disk", compare)
}

func dropFromPageCache(b *testing.B, path string) {
	file, err := os.Open(path)
	harness.Must(b, err)
	defer file.Close()
	harness.Must(b, file.Sync())
	harness.Must(b, unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// The CPU time that a ghost's worker and the spare use in a second without calls.
func BenchmarkGhostIdle(b *testing.B) {
	ghosts := installGhosts(b, 1, paddedScript())
	ghosts.echo(b, 0, `{}`)
	time.Sleep(4 * spareRest)
	workers := workersOf(b, ghosts.Host)
	if len(workers) != 2 {
		b.Fatalf("found %d workers, want the ghost's and the spare", len(workers))
	}
	before := timeOnCPU(b, workers)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64((timeOnCPU(b, workers)-before).Microseconds())/b.Elapsed().Seconds(), "cpu-µs/s")
}

// eachThread returns the fields of one file of /proc for each thread of a process.
func eachThread(b *testing.B, pid int, name string) (fields [][]string) {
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
