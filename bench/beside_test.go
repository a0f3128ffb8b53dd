package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// figures is what one round measured, by unit.
type figures map[string]float64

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
			median, empty := percentile(samples[unit][i], 50), percentile(samples[unit][0], 50)
			fmt.Fprintf(&table, " | %.1f %s", median, unit)
			if i > 0 && empty > 0 {
				fmt.Fprintf(&table, " (%.2fx)", median/empty)
			}
			if unit == "ms" {
				fmt.Fprintf(&table, ", p99 %.1f", percentile(samples[unit][i], 99))
			}
		}
	}
	b.Log(table.String())
}
