package harness

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Vitals is what a host holds at one moment. It is read from /proc, so only on Linux.
type Vitals struct {
	// Goroutines and Descriptors leave out those of Pooled.
	Goroutines, Descriptors int
	// Pooled counts the connections, HTTP and SQLite, that come and go with the latest burst of work.
	Pooled int
}

// Profile returns one of Go's profiles of the host, such as "goroutine?debug=1".
func (h *Host) Profile(name string) string {
	h.t.Helper()
	response, err := h.Send(context.Background(), "GET", "/debug/pprof/"+name, nil)
	Must(h.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Must(h.t, err)
	return string(body)
}

// Vitals takes a sample. A request under way counts, and so does a stream that the host serves.
func (h *Host) Vitals() (v Vitals) {
	h.t.Helper()
	for stack := range strings.SplitSeq(h.Profile("goroutine?debug=2"), "\n\n") {
		switch {
		case strings.Contains(stack, "(*persistConn).writeLoop"), strings.Contains(stack, "(*connReader).backgroundRead"):
		case strings.Contains(stack, "(*persistConn).readLoop"), strings.Contains(stack, "net/http.(*conn).serve") && !strings.Contains(stack, "ServeHTTP"):
			v.Pooled++
			v.Descriptors--
		default:
			v.Goroutines++
		}
	}
	for _, target := range h.OpenFiles() {
		switch filepath.Base(target) {
		case "plughost.db":
			v.Pooled++
		case "plughost.db-wal":
		default:
			v.Descriptors++
		}
	}
	return v
}

// OpenFiles returns what each of the host's descriptors leads to.
func (h *Host) OpenFiles() (targets []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", h.PID()))
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// LiveHeap returns the bytes that two collections leave; the second empties the pools.
func (h *Host) LiveHeap() int {
	h.t.Helper()
	h.Profile("heap?gc=1")
	size, err := strconv.Atoi(regexp.MustCompile(`# HeapAlloc = (\d+)`).FindStringSubmatch(h.Profile("heap?gc=1&debug=1"))[1])
	Must(h.t, err)
	return size
}

// Child is a process that the host started. Its start time tells it from a later one with its id.
type Child struct {
	PID     int
	started string
}

// statOf returns the fields of /proc/PID/stat from the state on, or nil.
func statOf(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if _, fields, found := strings.Cut(string(text), ") "); found {
		return strings.Fields(fields)
	}
	return nil
}

const statParent, statStarted = 1, 19

// Runs reports whether the process has yet to end.
func (c Child) Runs() bool {
	stat := statOf(c.PID)
	return stat != nil && stat[statStarted] == c.started && stat[0] != "Z"
}

// Offspring returns the host's children, those that it has not reaped included, and their descendants.
func (h *Host) Offspring() (children, further []Child) {
	byParent := map[string][]Child{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if stat := statOf(pid); stat != nil {
				byParent[stat[statParent]] = append(byParent[stat[statParent]], Child{pid, stat[statStarted]})
			}
		}
	}
	all := byParent[strconv.Itoa(h.PID())]
	own := len(all)
	for i := 0; i < len(all); i++ {
		all = append(all, byParent[strconv.Itoa(all[i].PID)]...)
	}
	return all[:own:own], all[own:]
}
