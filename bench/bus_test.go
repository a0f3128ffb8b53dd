package bench

import (
	"fmt"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// One round is a plugin's whole allowance of messages, until every subscription's handler has had each.
func BenchmarkBus(b *testing.B) {
	const messages = 100
	onBus := func(id string) harness.Ghost {
		return harness.PIProbe(id, "bus.publish", "bus.subscribe").With(M{"contributes": M{"bus": M{"publish": []string{"a.b"}, "subscribe": []string{"a.*"}}}})
	}
	for _, c := range []struct{ listeners, subscriptions, bytes int }{{1, 1, 100}, {4, 16, 100}, {1, 1, 32 << 10}} {
		b.Run(fmt.Sprintf("%dx%d-subscriptions/%dB", c.listeners, c.subscriptions, c.bytes), func(b *testing.B) {
			h := harness.Start(b)
			run := func(id, code string, args ...any) {
				h.Call(id, "run", M{"code": fmt.Sprintf(code, args...) + "; return true"}).Expect(b, "result", "true")
			}
			for i := range c.listeners {
				h.Install(onBus(fmt.Sprint("listener-", i)))
				run(fmt.Sprint("listener-", i), `state.heard = 0;
					for (let i = 0; i < %d; i++) await pi.bus.subscribe("a.*", (m) => { if (m.payload.length === %d && ++state.heard === state.due) state.done() })`,
					c.subscriptions, c.bytes)
			}
			var rounds int
			var took time.Duration
			for b.Loop() {
				// The rate is per plugin, so each round needs a new one.
				rounds++
				speaker := fmt.Sprint("speaker-", rounds)
				h.Install(onBus(speaker))
				run(speaker, `state.payload = "x".repeat(%d)`, c.bytes)
				took += timed(func() {
					run(speaker, `await Promise.all(Array.from({length: %d}, () => pi.bus.publish("a.b", state.payload)))`, messages)
					for i := range c.listeners {
						run(fmt.Sprint("listener-", i), `if (state.heard < (state.due = %d)) await new Promise((resolve) => { state.done = resolve })`,
							rounds*messages*c.subscriptions)
					}
				})
				h.OK("DELETE", "/v1/plugins/"+speaker, nil)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(rounds*messages*c.listeners*c.subscriptions)/took.Seconds(), "deliveries/s")
		})
	}
}
