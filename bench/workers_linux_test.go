package bench

import (
	"fmt"
	"os"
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
			stopPlugin(ghosts.Host, "echo-0")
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
	workers := childrenOf(b, ghosts.PID())
	if len(workers) != 2 {
		b.Fatalf("found %d workers, want the ghost's and the spare", len(workers))
	}
	before, _ := activityOf(b, workers...)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	ran, _ := activityOf(b, workers...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64((ran-before).Microseconds())/b.Elapsed().Seconds(), "cpu-µs/s")
}

// memorySamples holds MiB by measure. PSS divides each shared page among the processes that map it,
// and anonymous memory is what one more such process would cost.
type memorySamples map[string][]float64

func (s memorySamples) add(b *testing.B, pid int) {
	for name, field := range map[string]string{"RSS": "\nRss:", "PSS": "\nPss:", "anonymous": "\nAnonymous:"} {
		s[name] = append(s[name], procField(b, fmt.Sprintf("/proc/%d/smaps_rollup", pid), field)/1024)
	}
}
