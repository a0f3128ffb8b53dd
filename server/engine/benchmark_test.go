package engine

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
)

func BenchmarkEcho(b *testing.B) {
	const callers = 32
	for _, payload := range []struct{ name, text string }{
		{"100B", strings.Repeat("x", 100)},
		{"64KiB", strings.Repeat("x", 64<<10)},
		{"64KiBProse", strings.Repeat(`A line of prose, with a \"quotation\" and the usual break at its end.\n`, 923)},
	} {
		args := `{"text":"` + payload.text + `"}`
		b.Run(payload.name+"/serial", func(b *testing.B) {
			p := start(b, echoScript, newHost())
			for b.Loop() {
				mustCall(b, p, "echo", args)
			}
		})
		b.Run(payload.name+"/parallel", func(b *testing.B) {
			p := start(b, echoScript, newHost())
			b.SetParallelism(max(callers/runtime.GOMAXPROCS(0), 1))
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := p.Call(b.Context(), newCall("echo", args)); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}

// BenchmarkLaunch times Launch and a first call for a script of 70 KB. Each round waits for the next
// spare, so run it with -benchtime=20x.
func BenchmarkLaunch(b *testing.B) {
	var script strings.Builder
	for i := 0; script.Len() < 70_000; i++ {
		fmt.Fprintf(&script, `async function tool%d(args, callId) {
  if (typeof args.name !== "string") return { ok: false, message: "the name is missing" };
  const reply = await cindy.fetch({ url: "https://api.example/" + encodeURIComponent(args.name), callId });
  return { ok: true, items: JSON.parse(reply.body).map((item) => ({ id: item.id, title: item.title })) };
}
`, i)
	}
	script.WriteString(echoScript)

	for _, name := range []string{"spare", "cold"} {
		b.Run(name, func(b *testing.B) {
			e := newEngine(b, Limits{})
			for b.Loop() {
				b.StopTimer()
				time.Sleep(3 * spareDelay)
				if name == "cold" {
					e.takeSpare().Stop()
				}
				b.StartTimer()
				p := launch(b, e, script.String(), newHost())
				mustCall(b, p, "echo", `{}`)
				b.StopTimer()
				p.Stop()
				b.StartTimer()
			}
		})
	}
}
