package metrics

import (
	"slices"
	"testing"
	"time"

	"plughost/domain/plugin"
)

// BenchmarkObserve is what each call costs the audit log's flush.
func BenchmarkObserve(b *testing.B) {
	m := New("test", Sources{Installed: func(string) bool { return true }})
	batch := slices.Repeat([]plugin.AuditEntry{{Action: "call", PluginID: "p", Outcome: "ok", Duration: time.Millisecond}}, 1000)
	b.ReportAllocs()
	for b.Loop() {
		m.Observe(batch)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batch)), "ns/call")
}
