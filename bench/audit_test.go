package bench

import (
	"testing"
	"time"

	"plughost/e2e/harness"
)

func BenchmarkAuditQuery(b *testing.B) {
	h := harness.Start(b)
	fillAudit(b, h, 1_000_000)
	for _, query := range []struct{ name, filter, entries string }{
		{"newest", "", "200"},
		{"one-plugin-in-1000", "&pluginId=crowd-7", "200"},
		{"six-days-ago", "&until=" + time.Now().UTC().Add(-6*24*time.Hour).Format(time.RFC3339), "200"},
		{"no-such-plugin", "&pluginId=absent", "0"},
		{"never-together", "&pluginId=crowd-7&outcome=TIMEOUT", "0"},
	} {
		b.Run(query.name, func(b *testing.B) {
			measure(b, func() time.Duration {
				return timed(func() { h.Get("/v1/audit?limit=200"+query.filter).Expect(b, "entries.#", query.entries) })
			})
		})
	}
}
