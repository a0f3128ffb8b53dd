package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"testing"
	"time"

	"plughost/e2e/harness"
)

const bridgeHandshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`

// openBridge starts `plughost mcp`, and returns once it has answered the handshake.
func openBridge(b *testing.B, h *harness.Host) (in io.Writer, out *bufio.Reader, end func() (cpu time.Duration)) {
	command := h.Command("mcp")
	stdin, err := command.StdinPipe()
	harness.Must(b, err)
	stdout, err := command.StdoutPipe()
	harness.Must(b, err)
	harness.Must(b, command.Start())
	fmt.Fprintln(stdin, bridgeHandshake)
	out = bufio.NewReaderSize(stdout, 1<<20)
	line, _ := out.ReadString('\n')
	harness.Contains(b, line, "serverInfo")
	return stdin, out, func() time.Duration {
		_ = stdin.Close()
		harness.Must(b, command.Wait())
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
}

func BenchmarkBridge(b *testing.B) {
	h := hostEcho(harness.Start(b)).host
	b.Run("start", func(b *testing.B) {
		measure(b, func() time.Duration {
			var end func() time.Duration
			defer func() { end() }()
			return timed(func() { _, _, end = openBridge(b, h) })
		})
	})
	for _, payload := range payloads[:2] {
		for _, inFlight := range []int{1, 32} {
			b.Run(fmt.Sprintf("%s/in-flight=%d", payload.name, inFlight), func(b *testing.B) {
				in, out, end := openBridge(b, h)
				defer func() { b.ReportMetric(float64(end().Microseconds())/float64(b.N), "bridge-cpu-µs/call") }()
				params, slots := callInput(payload.args), make(chan struct{}, inFlight)
				echoed := []byte(strconv.Quote(envelope(payload.args)))
				b.ResetTimer()
				go func() {
					for id := range b.N {
						slots <- struct{}{}
						fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"ghost_call","arguments":%s}}`+"\n", id, params)
					}
				}()
				for range b.N {
					line, err := out.ReadSlice('\n')
					harness.Must(b, err)
					if !bytes.HasSuffix(bytes.TrimRight(line, "}]\n"), echoed) {
						b.Fatalf("got %.300s", line)
					}
					<-slots
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
			})
		}
	}
}
