package engine

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/goleak"

	"plughost/domain/plugin"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == WorkerCommand {
		os.Exit(RunWorker())
	}
	goleak.VerifyTestMain(m)
}

// tools wraps an object literal of functions into a script. Each gets the arguments and the call's
// id, and what it returns is the result.
func tools(literal string) string {
	return `const tools = ` + literal + `;
cindy.onHostMessage(async ({type, tool, args, callId}) => {
  if (type === "tool-call") cindy.send({type: "tool-result", callId, ok: true, result: await tools[tool](args, callId)});
});`
}

const echoScript = `cindy.onHostMessage((m) => { cindy.send({type: "tool-result", callId: m.callId, ok: true, result: m.args}) });`

// fakeHost answers each request with its capability and parameters, unless serve is set.
type fakeHost struct {
	serve func(ctx context.Context, capability string, params jsontext.Value) (jsontext.Value, error)
	logs  chan string
}

func newHost() *fakeHost { return &fakeHost{logs: make(chan string, 5000)} }

func (h *fakeHost) Request(ctx context.Context, capability string, params jsontext.Value) (jsontext.Value, error) {
	if h.serve != nil {
		return h.serve(ctx, capability, params)
	}
	return jsontext.Value(`{"capability":"` + capability + `","params":` + string(params) + `}`), nil
}

func (h *fakeHost) Log(level, text string) { h.logs <- level + ": " + text }

func newEngine(t testing.TB, limits Limits) *Engine {
	t.Helper()
	e, err := New(limits, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func launchOf(script string, host plugin.Host) plugin.Launch {
	manifest := &plugin.Manifest{ID: "demo", Runtime: plugin.Runtime{Entry: "main.js", Facade: "cindy"}}
	return plugin.Launch{Manifest: manifest, Script: []byte(script), Host: host}
}

func launch(t testing.TB, e *Engine, script string, host plugin.Host) plugin.Process {
	t.Helper()
	p, err := e.Launch(t.Context(), launchOf(script, host))
	if err != nil {
		t.Fatalf("launch: %v", err)
	}
	return p
}

func start(t testing.TB, script string, host plugin.Host) plugin.Process {
	t.Helper()
	return launch(t, newEngine(t, Limits{}), script, host)
}

var callCount atomic.Int64

func newCall(tool, args string) plugin.Call {
	return plugin.Call{ID: "call-" + strconv.FormatInt(callCount.Add(1), 10), Tool: tool, Args: jsontext.Value(args)}
}

func mustCall(t testing.TB, p plugin.Process, tool, args string) string {
	t.Helper()
	result, err := p.Call(t.Context(), newCall(tool, args))
	if err != nil {
		t.Fatalf("call %s: %v", tool, err)
	}
	return string(result)
}

func wantEqual(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.600s\nwant %.600s", got, want)
	}
}

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.600q lacks %q", text, part)
		}
	}
}

func wantExit(t testing.TB, err error, parts ...string) {
	t.Helper()
	exit, ok := errors.AsType[*plugin.ExitError](err)
	if !ok {
		t.Fatalf("got %#v, want an ExitError", err)
	}
	wantParts(t, exit.Reason, parts...)
}

func wantFailure(t testing.TB, err error, code plugin.Code, parts ...string) {
	t.Helper()
	failure, ok := errors.AsType[*plugin.Error](err)
	if !ok || failure.Code != code || !failure.FromPlugin {
		t.Fatalf("got %#v, want the plugin's failure %s", err, code)
	}
	wantParts(t, failure.Message, parts...)
}
