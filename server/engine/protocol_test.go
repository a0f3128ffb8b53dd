package engine

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// fakeWorker returns a loaded process whose worker reads nothing, and says what the test writes.
func fakeWorker(t *testing.T, host plugin.Host, stderr string) (*process, io.Writer) {
	t.Helper()
	_, in := io.Pipe()
	out, says := io.Pipe()
	exited := make(chan exit, 1)
	kill := sync.OnceFunc(func() {
		says.Close()
		exited <- exit{reason: "it ended", stderr: stderr}
	})
	limits := Limits{Heap: defaultHeap, Load: defaultLoad, Turn: defaultTurn}
	p := newProcess(&child{in: in, out: out, kill: kill, exited: exited}, limits, slog.New(slog.DiscardHandler))
	p.host.Store(&host)
	go p.run()
	t.Cleanup(p.Stop)
	_, _ = says.Write(wire.Frame{Kind: wire.Loaded}.Append(nil))
	return p, says
}

func TestAViolationKillsTheWorker(t *testing.T) {
	frame := func(kind wire.Kind, body string) string {
		return string(wire.Frame{Kind: kind, ID: "1", Body: []byte(body)}.Append(nil))
	}
	for name, said := range map[string]string{
		"text":              "hello, this is not a frame\n",
		"the host's kind":   frame(wire.Call, "{}"),
		"unfinished JSON":   frame(wire.Result, `{"a":`),
		"two values":        frame(wire.Result, `1,"ok":false`),
		"a newline":         frame(wire.Result, "{\n}"),
		"invalid UTF-8":     frame(wire.Result, "\"\xed\xa0\xbd\""),
		"a bad request":     frame(wire.Request, `nope`),
		"a long log line":   frame(wire.Log, strings.Repeat("x", wire.MaxText+1)),
		"a huge result":     string([]byte{byte(wire.Result), 0, 0, 0, 0, 255, 255, 255, 255}),
		"a bad counter":     frame(wire.Sleep, "1"),
		"loading twice":     frame(wire.Loaded, ""),
		"too many requests": strings.Repeat(frame(wire.Request, "{}"), wire.MaxRequests+1),
	} {
		t.Run(name, func(t *testing.T) {
			host := newHost()
			host.serve = func(ctx context.Context, _ string, _ jsontext.Value) (jsontext.Value, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			p, says := fakeWorker(t, host, "")
			_, _ = io.WriteString(says, said) // cut short by the kill
			wantExit(t, p.Wait(), "broke the protocol")
		})
	}
}

func TestAWorkerThatStopsReadingHoldsNoCallerAndIsKilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := fakeWorker(t, newHost(), "")
		args := `{"a":"` + strings.Repeat("x", maxQueued/2) + `"}`
		for range 8 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if _, err := p.Call(ctx, newCall("t", args)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the context's error", err)
			}
			cancel()
			p.Send("event", jsontext.Value(args))
		}
		if queued := len(p.outbox.queued); queued > 2*maxQueued {
			t.Errorf("%d bytes are queued", queued)
		}
		_, err := p.Call(t.Context(), newCall("t", args))
		wantExit(t, err, "30s without yielding", "killed")
	})
}

func TestAWorkerThatIsIdleOrKeepsYieldingIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, says := fakeWorker(t, newHost(), "")
		p.Send("event", jsontext.Value(`{}`))
		for _, finished := range []uint64{0, 0, 0, 1} {
			time.Sleep(defaultTurn)
			_, _ = says.Write(wire.Counter(wire.Yielded, finished).Append(nil))
		}
		time.Sleep(time.Hour)
		p.Stop()
		wantExit(t, p.Wait(), "was stopped")
	})
}

func TestStderrExplainsACrash(t *testing.T) {
	host := newHost()
	p, _ := fakeWorker(t, host, "fatal error: oops\ngoroutine 1")
	p.child.kill()
	wantEqual(t, p.Wait().Reason, "it ended: fatal error: oops")
	wantEqual(t, <-host.logs, "error: fatal error: oops\ngoroutine 1")
}
