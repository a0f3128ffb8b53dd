package broker

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// clockworkWorker is a launcher of one worker that never answers, for the rules that take minutes.
type clockworkWorker struct {
	setup.Plugins
	installed       *plugin.Plugin
	talks, hasChild atomic.Bool
	stopped         context.Context
	stop            context.CancelFunc
}

func (w *clockworkWorker) Get(string) (*plugin.Plugin, error) { return w.installed, nil }
func (w *clockworkWorker) HasChildren() bool                  { return w.hasChild.Load() }
func (w *clockworkWorker) Stop()                              { w.stop() }

func (w *clockworkWorker) Start(context.Context, WorkerSpec) (WorkerProcess, error) { return w, nil }

func (w *clockworkWorker) Call(ctx context.Context, _ string, _ jsontext.Value, _ map[string]string) (jsontext.Value, error) {
	<-ctx.Done()
	return nil, context.Cause(ctx)
}

func (w *clockworkWorker) LastOutput() time.Time {
	if w.talks.Load() {
		return time.Now()
	}
	return time.Time{}
}

func (w *clockworkWorker) Wait() *plugin.Error {
	<-w.stopped.Done()
	return errWorkerStopped
}

// startClockwork returns the worker, and a function that says how long a request to it took to time out.
func startClockwork(t *testing.T, declared plugin.Workers) (*clockworkWorker, func(request string) time.Duration) {
	w := &clockworkWorker{installed: &plugin.Plugin{Manifest: &plugin.Manifest{Permissions: []plugin.Permission{plugin.PermissionNode}, Workers: &declared}}}
	w.stopped, w.stop = context.WithCancel(context.Background())
	b := &Broker{Plugins: w, Authority: &permission.Authority{}, Workers: Workers{Launcher: w}, Log: slog.Default()}
	h := b.Host(plugin.Seat{Plugin: w.installed, Life: t.Context(), Send: func(string, jsontext.Value) {}}).(*host)
	return w, func(request string) time.Duration {
		began := time.Now()
		if _, err := h.node(t.Context(), jsontext.Value(request), &plugin.AuditEntry{}); plugin.CodeOf(err) != plugin.CodeTimeout {
			t.Fatalf("%s: %v", request, err)
		}
		return time.Since(began)
	}
}

func TestOutputExtendsARequestOnlyUpToItsTotal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, timeOut := startClockwork(t, plugin.Workers{Idle: time.Minute})
		for _, c := range []struct {
			request string
			talks   bool
			want    time.Duration
		}{
			{`{"method":"m"}`, true, 30 * time.Second},
			{`{"method":"m","timeoutMs":7000,"maxTotalMs":900000}`, false, 7 * time.Second},
			{`{"method":"m","timeoutMs":7000,"maxTotalMs":900000}`, true, 15 * time.Minute},
		} {
			w.talks.Store(c.talks)
			if got := timeOut(c.request); got != c.want {
				t.Errorf("%+v took %s", c, got)
			}
		}
	})
}

func TestAWorkerStopsWhenIdleUnlessResidentOrAParent(t *testing.T) {
	for _, c := range []struct{ resident, parent bool }{{}, {resident: true}, {parent: true}} {
		synctest.Test(t, func(t *testing.T) {
			w, timeOut := startClockwork(t, plugin.Workers{Idle: time.Minute, Resident: c.resident})
			expectAfter := func(wait time.Duration, stopped bool) {
				t.Helper()
				time.Sleep(wait)
				if got := w.stopped.Err() != nil; got != stopped {
					t.Fatalf("%+v: stopped is %v", c, got)
				}
			}
			w.hasChild.Store(c.parent)
			timeOut(`{"method":"m","timeoutMs":100000}`)
			expectAfter(59*time.Second, false)
			expectAfter(2*time.Second, !c.resident && !c.parent)
			w.hasChild.Store(false)
			expectAfter(time.Minute, !c.resident)
		})
	}
}

func TestRedactingJSONChangesNothingButTheSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[a-z0-9"\\/é,: ]{7,20}`).Draw(t, "secret")
		var given givenSecrets
		given.add(map[string]string{"key": secret})
		given.add(map[string]string{"key": secret + "-longer"})
		quoted, _ := json.Marshal(secret)
		shape := rapid.SampledFrom([]string{`@`, `[0.10, @,@ , 9007199254740993]`, `{"a" : @, @:{"\u0062":"\ud83d"}}`, `{}`}).Draw(t, "shape")
		escaped := strings.Replace(string(quoted), "Z", `\u005a`, rapid.IntRange(0, 1).Draw(t, "escapes"))
		escaped = strings.TrimSuffix(escaped, `"`) + rapid.SampledFrom([]string{`"`, `-longer"`}).Draw(t, "end")
		got, err := given.redactJSON(jsontext.Value(strings.ReplaceAll(shape, "@", escaped)))
		if want := strings.ReplaceAll(shape, "@", `"[redacted]"`); string(got) != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}
