package bench

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// figures is what one round measured, by unit.
type figures map[string]float64

func inMilliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// besideCrowds gives each crowd's host a round in turn, so that all meet the same noise. It reports the median of
// each figure and its ratio to the empty host's, and for "ms" the 99th percentile too.
func besideCrowds(b *testing.B, prepare func(h *harness.Host) (round func() figures)) {
	var rounds []func() figures
	crowdedHosts(b, func(h *harness.Host) { rounds = append(rounds, prepare(h)) })
	samples := map[string][][]float64{}
	for turn := 0; b.Loop(); turn++ {
		for offset := range rounds {
			i := (turn + offset) % len(rounds)
			for unit, value := range rounds[i]() {
				if samples[unit] == nil {
					samples[unit] = make([][]float64, len(rounds))
				}
				samples[unit][i] = append(samples[unit][i], value)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	var table strings.Builder
	for i, c := range crowds {
		fmt.Fprintf(&table, "\n%-14s", c.name)
		for _, unit := range slices.Sorted(maps.Keys(samples)) {
			median, empty := percentileOf(samples[unit][i], 50), percentileOf(samples[unit][0], 50)
			fmt.Fprintf(&table, " | %.1f %s", median, unit)
			if i > 0 && empty > 0 {
				fmt.Fprintf(&table, " (%.2fx)", median/empty)
			}
			if unit == "ms" {
				fmt.Fprintf(&table, ", p99 %.1f", percentileOf(samples[unit][i], 99))
			}
		}
	}
	b.Log(table.String())
}

func percentileOf(samples []float64, percent int) float64 {
	slices.Sort(samples)
	return samples[len(samples)*percent/100]
}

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
