// Package bench measures the built binary, with authentication, the gate and the audit log on.
// Every reply is verified. Run it with `make bench`.
package bench

import (
	"cmp"
	"os"
	"slices"
	"testing"
	"time"

	"plughost/e2e/harness"
)

type M = harness.M

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// echoScript is the least that a plugin can do, so that what is measured is the host.
const echoScript = `cindy.onHostMessage((m) => cindy.send({ type: "tool-result", callId: m.callId, ok: true, result: m.args }));`

// echoPlugin needs a key, so that each call is assessed.
func echoPlugin(id string) harness.Ghost {
	return harness.Probe(id, harness.Key("token")).WithFile("main.js", echoScript)
}

const benchKey = "a-key-for-the-benchmark"

// percentile sorts the samples in place.
func percentile[T cmp.Ordered](samples []T, percent int) T {
	slices.Sort(samples)
	return samples[min(len(samples)*percent/100, len(samples)-1)]
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func reportLatency(b *testing.B, samples []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(inMilliseconds(percentile(samples, 50)), "p50-ms")
	b.ReportMetric(inMilliseconds(percentile(samples, 99)), "p99-ms")
}

// measure reports the latency of each round, which returns how long its timed part took.
func measure(b *testing.B, round func() time.Duration) {
	var samples []time.Duration
	for b.Loop() {
		samples = append(samples, round())
	}
	reportLatency(b, samples)
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
