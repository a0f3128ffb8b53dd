package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plughost/e2e/harness"
)

const mcpHeaders = "Accept: application/json, text/event-stream\r\n"

// route builds the exchange in which a transport echoes args.
type route struct {
	name  string
	build func(h *harness.Host, token, args string) exchange
}

func callInput(args string) string { return `{"ghost_id":"echo","tool":"echo","args":` + args + `}` }
func envelope(args string) string  { return `{"ok":true,"result":` + args + `}` }

func mcpExchange(h *harness.Host, token, args, headers, meta, resultType string) exchange {
	return newExchange(h, token, "/mcp", mcpHeaders+headers,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ghost_call","arguments":`+callInput(args)+meta+`}}`,
		`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":`+strconv.Quote(envelope(args))+`}]`+resultType+`}}`)
}

var routes = []route{
	{"MCP-2025", func(h *harness.Host, token, args string) exchange {
		return mcpExchange(h, token, args, "Mcp-Protocol-Version: 2025-11-25\r\nMcp-Session-Id: bench\r\n", "", "")
	}},
	{"MCP-2026", func(h *harness.Host, token, args string) exchange {
		return mcpExchange(h, token, args, "Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: ghost_call\r\n",
			`,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`,
			`,"resultType":"complete"`)
	}},
	{"REST", func(h *harness.Host, token, args string) exchange {
		return newExchange(h, token, "/v1/calls", "", callInput(args), envelope(args))
	}},
}

var payloads = []struct{ name, args string }{
	{"100B", `{"text":"` + strings.Repeat("x", 100) + `"}`},
	{"64KiB", `{"text":"` + strings.Repeat("x", 64<<10) + `"}`},
	{"64KiB-nested", `{"rows":[` + strings.Repeat(`{"id":12345,"title":"第 \"一\" 行\n","tags":["a","b"],"ok":true},`, 940) + `null]}`},
}

func BenchmarkCalls(b *testing.B) {
	h := harness.Start(b)
	h.Install(echoPlugin("echo"))
	h.SaveSecret("echo", "token", "a-key-for-the-benchmark")
	token := h.NewAgent(nil).Token
	for _, payload := range payloads {
		for _, clients := range []int{1, 32} {
			for _, r := range routes {
				b.Run(fmt.Sprintf("%s/clients=%d/%s", payload.name, clients, r.name), func(b *testing.B) {
					load(b, h, r.build(h, token, payload.args), clients)
				})
			}
		}
	}
}

func load(b *testing.B, h *harness.Host, e exchange, clients int) {
	conns := make([]*conn, clients)
	for i := range conns {
		conns[i] = dial(b, h)
		defer conns[i].Close()
		harness.Must(b, conns[i].do(e))
	}
	var started atomic.Int64
	var running sync.WaitGroup
	samples := make([][]time.Duration, clients)
	b.ResetTimer()
	for i, c := range conns {
		running.Go(func() {
			for started.Add(1) <= int64(b.N) {
				began := time.Now()
				if err := c.do(e); err != nil {
					b.Error(err)
					return
				}
				samples[i] = append(samples[i], time.Since(began))
			}
		})
	}
	running.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
	if !b.Failed() {
		reportLatency(b, slices.Concat(samples...))
	}
}
