package bench

import (
	"fmt"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// From starting the binary with 100 ghosts, and the crowd, to its first answer.
func BenchmarkCrowdedStart(b *testing.B) {
	besideCrowds(b, func(h *harness.Host) func() figures {
		fillPlugins(b, h, "echo", 100)
		h.Stop()
		return func() figures {
			defer h.Stop()
			return figures{"ms": inMilliseconds(timed(func() {
				h.Serve()
				h.Get("/v1/agent/plugins/echo-99").Expect(b, "ok", "true")
			}))}
		}
	})
}

// What a host with 100 ghosts, and the crowd, costs while nobody uses it. The CPU figures include its spare worker.
func BenchmarkCrowdedIdle(b *testing.B) {
	const settling, stretch = 2 * time.Second, 3 * time.Second
	besideCrowds(b, func(h *harness.Host) func() figures {
		fillPlugins(b, h, "echo", 100)
		h.Stop()
		return func() figures {
			h.Serve()
			defer h.Stop()
			h.Get("/healthz")
			time.Sleep(settling)
			spare := spareWorker(b, h)
			ranBefore, wokenBefore := activityOf(b, h.PID(), spare)
			time.Sleep(stretch)
			ran, woken := activityOf(b, h.PID(), spare)
			own := func(pid int) float64 { return procField(b, fmt.Sprintf("/proc/%d/status", pid), "RssAnon:") / 1024 }
			idle := figures{
				"MiB": residentKiB(b, h.PID()) / 1024, "MiB-not-the-binary": own(h.PID()),
				"spare-MiB": residentKiB(b, spare) / 1024, "spare-MiB-not-the-binary": own(spare),
				"CPU-µs/s": float64((ran - ranBefore).Microseconds()) / stretch.Seconds(), "wake-ups/s": (woken - wokenBefore) / stretch.Seconds(),
			}
			// A listing reads every package, and they stay read.
			h.Get("/v1/agent/roster").Expect(b, "ok", "true")
			idle["MiB-after-a-listing"] = residentKiB(b, h.PID()) / 1024
			return idle
		}
	})
}
