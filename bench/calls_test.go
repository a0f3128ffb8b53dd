package bench

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

const (
	mcpHeaders   = "Accept: application/json, text/event-stream\r\n"
	older, newer = "2025-11-25", "2026-07-28"
)

type payload struct{ name, args string }

func textOf(piece string, size int) string {
	return `{"text":"` + serial + strings.Repeat(piece, (size-len(serial))/len(piece)) + `"}`
}

const record = `{"no":12345,"title":"第 \"一\" 行\n","tags":["a","b"],"ok":true},`

func rowsOf(row string, count int) string {
	return `{"rows":[` + strings.Repeat(row, count) + serial + `]}`
}

var payloads = []payload{
	{"100B", textOf("x", 100)},
	{"64KiB", textOf("x", 64<<10)},
	{"64KiB-nested", rowsOf(record, 940)},
	{"64KiB-Chinese", textOf("插件宿主保管凭据，调用在设置完成后继续。", 64<<10)},
	{"64KiB-escapes", textOf(`\tif (a == \"b\\\\c\")\r\n`, 64<<10)},
	{"5MB", textOf("The quick brown fox jumps over the lazy dog. ", 5_000_000)},
}

func callInput(args string) string { return `{"ghost_id":"echo","tool":"echo","args":` + args + `}` }
func envelope(args string) string  { return `{"ok":true,"result":` + args + `}` }

func rpcCall(tool, args, meta string) string {
	return `{"jsonrpc":"2.0","id":` + serial + `,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + meta + `}}`
}

// echoGhost is the echo plugin, set up on a host, and an agent's token.
type echoGhost struct {
	host  *harness.Host
	token string
}

func hostEcho(h *harness.Host) echoGhost {
	h.Install(echoPlugin("echo"))
	h.SaveSecret("echo", "token", benchKey)
	return echoGhost{h, h.NewAgent(nil).Token}
}

// call is the exchange in which one of the MCP endpoints echoes args.
func (g echoGhost) call(path, revision, args string) exchange {
	tool, arguments := "ghost_call", callInput(args)
	if name, own := map[string]string{"/mcp/tools": "plugin_echo_echo", "/mcp/plugins/echo": "echo"}[path]; own {
		tool, arguments = name, args
	}
	headers, meta, resultType := "Mcp-Session-Id: bench\r\n", "", ""
	if revision == newer {
		headers, resultType = "Mcp-Method: tools/call\r\nMcp-Name: "+tool+"\r\n", `,"resultType":"complete"`
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + newer + `","io.modelcontextprotocol/clientCapabilities":{}}`
	}
	return newExchange(g.host, g.token, path, mcpHeaders+"Mcp-Protocol-Version: "+revision+"\r\n"+headers, rpcCall(tool, arguments, meta),
		`{"jsonrpc":"2.0","id":`+serial+`,"result":{"content":[{"type":"text","text":`+strconv.Quote(envelope(args))+`}]`+resultType+`}}`)
}

func (g echoGhost) callByREST(args string) exchange {
	return newExchange(g.host, g.token, "/v1/calls", "", callInput(args), envelope(args))
}

// A JavaScript plugin's echo tool, on every kind of payload.
func BenchmarkCalls(b *testing.B) {
	ghost := hostEcho(harness.Start(b))
	raceEach(b, payloads, func(_ *testing.B, p payload) []contestant {
		return []contestant{{"/mcp", ghost.call("/mcp", older, p.args)}, {"REST", ghost.callByREST(p.args)}}
	})
}

// The time of one call, also for the payloads whose cost lies in the worker, where they are parsed and serialised.
func BenchmarkGhostPayloads(b *testing.B) {
	ghost := hostEcho(harness.Start(b))
	c := dial(b, ghost.host)
	defer c.Close()
	for _, p := range slices.Concat(payloads, []payload{{"64KiB-decimals", rowsOf("0.0123456789,-1234.5,", 3120)}, {"5MB-nested", rowsOf(record, 72_000)}}) {
		b.Run(p.name, func(b *testing.B) {
			e := ghost.callByREST(p.args)
			measure(b, func() time.Duration { return timed(func() { harness.Must(b, c.do(e)) }) })
		})
	}
}

// The same tool by every way in.
func BenchmarkRoutes(b *testing.B) {
	ghost := hostEcho(harness.Start(b))
	raceEach(b, payloads[:2], func(_ *testing.B, p payload) []contestant {
		contestants := []contestant{{"REST", ghost.callByREST(p.args)}}
		for _, path := range []string{"/mcp", "/mcp/tools", "/mcp/plugins/echo"} {
			for _, revision := range []string{older, newer} {
				contestants = append(contestants, contestant{path + " " + revision, ghost.call(path, revision, p.args)})
			}
		}
		return contestants
	})
}
