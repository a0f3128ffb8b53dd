package bench

import (
	"context"
	"fmt"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// What users and agents do besides calling, on a host with 100 plugins.
func BenchmarkHostWith100Plugins(b *testing.B) {
	h := harness.Start(b)
	for i := range 100 {
		h.Install(echoPlugin(fmt.Sprint("echo-", i)))
	}
	h.SaveSecret("echo-0", "token", benchKey)
	client := h.NewAgent(nil).ConnectMCP("2025-11-25")
	run := func(name string, work func(b *testing.B)) {
		b.Run(name, func(b *testing.B) { measure(b, func() time.Duration { return timed(func() { work(b) }) }) })
	}
	run("ghost_list", func(b *testing.B) { client.Tool(context.Background(), "ghost_list", nil).Expect(b, "ghosts.#", "100") })
	run("GET-plugins", func(b *testing.B) { h.Get("/v1/plugins").Expect(b, "plugins.#", "100") })
	run("update", func(*testing.B) { h.Install(echoPlugin("echo-1")) })
	run("CLI-call", func(b *testing.B) { harness.Contains(b, h.CLI("call", "echo-0", "echo").Stdout, `"ok":true`) })
	b.Run("start", func(b *testing.B) {
		measure(b, func() time.Duration {
			h.Stop()
			return timed(func() {
				h.Serve()
				h.Get("/healthz")
			})
		})
	})
}

// From starting the binary until every plugin has run its onLoad and answered a call.
func BenchmarkHostWith100PIPlugins(b *testing.B) {
	h := harness.Start(b)
	for i := range 100 {
		h.Install(harness.PIProbe(fmt.Sprint("desk-", i)))
	}
	restart := func(name string, ready func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			measure(b, func() time.Duration {
				h.Stop()
				return timed(func() {
					h.Serve()
					ready(b)
				})
			})
		})
	}
	restart("first-answer", func(*testing.B) { h.Get("/healthz") })
	restart("all-loaded", func(b *testing.B) {
		for i := range 100 {
			h.Call(fmt.Sprint("desk-", i), "echo", nil).Expect(b, "ok", "true")
		}
	})
}
