package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// evalScript gives the value of an expression, or the name of what it threw.
var evalScript = tools(`{ async eval({code}) { try { return await (0, eval)(code) } catch (e) { return "threw " + e.name } } }`)

func evaluate(t *testing.T, p plugin.Process, code string) string {
	t.Helper()
	args, err := json.Marshal(map[string]string{"code": code})
	if err != nil {
		t.Fatal(err)
	}
	return mustCall(t, p, "eval", string(args))
}

func wantValues(t *testing.T, p plugin.Process, wanted map[string]string) {
	t.Helper()
	for code, want := range wanted {
		if got := evaluate(t, p, code); got != want {
			t.Errorf("%s\n got  %s\n want %s", code, got, want)
		}
	}
}

func TestMessagesMapToCapabilities(t *testing.T) {
	p := start(t, evalScript, newHost())
	for code, capability := range map[string]string{
		`cindy.fetch({a: 1, b: undefined})`:         "fetch",
		`cindy.fs({a: 1, type: "notify"})`:          "fs",
		`cindy.confirm({a: 1})`:                     "confirm",
		`cindy.pick({a: 1})`:                        "pick",
		`cindy.preview({a: 1})`:                     "preview",
		`cindy.node.request({a: 1})`:                "node",
		`cindy.send({type: "notify", a: 1})`:        "notify",
		`cindy.send({type: "badge", a: 1})`:         "badge",
		`cindy.send({type: "card-update", a: 1})`:   "card",
		`cindy.send({type: "cindy-request", a: 1})`: "model",
		`cindy.send({type: "model-request", a: 1})`: "model",
	} {
		wantEqual(t, evaluate(t, p, code), `{"ok":true,"capability":"`+capability+`","params":{"a":1}}`)
	}
	wantValues(t, p, map[string]string{
		`cindy.ping()`:                         `{"ok":true,"id":"demo"}`,
		`cindy.request({kind: "app-context"})`: `{"ok":true,"capability":"context","params":{"kind":"app-context"}}`,
		`cindy.request({kind: "cindy-preference"}).then((r) => r.capability)`: `"model.preference"`,
		`cindy.fetch({a: "x\ud83d"}).then((r) => r.params.a)`:                 "\"x\uFFFD\"",
		`{ const a = {}; a.a = a; cindy.fetch(a).then((r) => r.errorCode) }`:  `"INVALID_REQUEST"`,
		`cindy.request({kind: "other"})`:                                      `"threw TypeError"`,
		`cindy.send({type: "constructor"})`:                                   `"threw TypeError"`,
		`cindy.send()`:                                                        `"threw TypeError"`,
		`Promise.all([cindy.workspace, cindy.library, cindy.iosSimulator.request, ...Object.values(cindy.agent),
			() => cindy.send({type: "event-verdict"}), () => cindy.send({type: "routine-request"})].map((f) => f({})))
			.then((all) => [...new Set(all.map((r) => r.ok + " " + r.errorCode))])`: `["false UNSUPPORTED"]`,
	})
}

func TestHostFailuresReachTheScriptWithoutInternals(t *testing.T) {
	host := newHost()
	host.serve = func(_ context.Context, capability string, _ jsontext.Value) (jsontext.Value, error) {
		switch capability {
		case "fs":
			return nil, fmt.Errorf("wrapped: %w", plugin.Errorf(plugin.CodePermissionDenied, "not granted"))
		case "notify":
			return nil, nil
		default:
			return nil, errors.New("the database password is hunter2")
		}
	}
	wantValues(t, start(t, evalScript, host), map[string]string{
		`cindy.fs({})`:                 `{"ok":false,"errorCode":"PERMISSION_DENIED","message":"not granted"}`,
		`cindy.fetch({})`:              `{"ok":false,"errorCode":"INTERNAL","message":"the host could not serve the request"}`,
		`cindy.send({type: "notify"})`: `{"ok":true}`,
		`fetch("/kv")`:                 `"threw TypeError"`,
	})
}

func TestAReplyThatDoesNotFitFailsOnlyItsRequest(t *testing.T) {
	host := newHost()
	host.serve = func(_ context.Context, _ string, params jsontext.Value) (jsontext.Value, error) {
		var request struct{ KiB int }
		err := json.Unmarshal(params, &request)
		return jsontext.Value(`{"body":"` + strings.Repeat("x", request.KiB<<10) + `"}`), err
	}
	p := launch(t, newEngine(t, Limits{Heap: 4 << 20}), evalScript, host)
	for _, kib := range []string{"3800", "4090", "9000"} {
		wantEqual(t, evaluate(t, p, `cindy.fetch({KiB: `+kib+`}).then((r) => r.errorCode)`), `"TOO_LARGE"`)
		wantEqual(t, evaluate(t, p, `cindy.fetch({KiB: 1024}).then((r) => r.body.length)`), `1048576`)
	}
}

func TestFetchReachesOnlyTheOwnOrigin(t *testing.T) {
	host := newHost()
	host.serve = func(_ context.Context, capability string, params jsontext.Value) (jsontext.Value, error) {
		if strings.Contains(string(params), "missing") || capability != "origin" {
			return jsontext.Value(`{"status":404}`), nil
		}
		return json.Marshal(map[string]any{"status": 200, "contentType": "application/json", "body": string(params)})
	}
	wantValues(t, start(t, evalScript, host), map[string]string{
		`fetch("/kv?a=1#b").then((r) => r.json())`:                                                             `{"method":"GET","path":"/kv?a=1"}`,
		`fetch("x/../kv", {method: "put", body: "{}"}).then((r) => r.json())`:                                  `{"method":"PUT","path":"/kv","body":"{}"}`,
		`fetch("cindy-ghost://demo/oauth").then((r) => [r.ok, r.status, r.headers.get("Content-Type")])`:       `[true,200,"application/json"]`,
		`fetch("/missing").then(async (r) => [r.ok, r.status, r.headers.get("content-type"), await r.text()])`: `[false,404,null,""]`,
		`fetch("https://demo/kv")`:        `"threw TypeError"`,
		`fetch("//other/kv")`:             `"threw TypeError"`,
		`fetch("cindy-ghost://other/kv")`: `"threw TypeError"`,
		`fetch("/kv", {body: "x"})`:       `"threw TypeError"`,
	})
}

func TestRequestsQueueAndAreRefusedPastTheLimit(t *testing.T) {
	var serving, excess atomic.Int64
	host, full, release := newHost(), make(chan struct{}, wire.MaxRequests), make(chan struct{})
	host.serve = func(context.Context, string, jsontext.Value) (jsontext.Value, error) {
		defer serving.Add(-1)
		if n := serving.Add(1); n == maxServing {
			full <- struct{}{}
		} else if n > maxServing {
			excess.Add(1)
		}
		<-release
		return nil, nil
	}
	p := start(t, evalScript, host)
	flood := fmt.Sprintf(`all = Array.from({length: %d}, () => cindy.fetch({})); all.at(-1)`, wire.MaxRequests+1)
	wantParts(t, evaluate(t, p, flood), "RATE_LIMITED")
	<-full
	close(release)
	wantEqual(t, evaluate(t, p, `Promise.all(all).then((r) => r.filter((x) => x.ok).length)`), fmt.Sprint(wire.MaxRequests))
	wantEqual(t, evaluate(t, p, `cindy.fetch({})`), `{"ok":true}`)
	if excess.Load() > 0 {
		t.Errorf("more than %d requests were served at once", maxServing)
	}
}

func recordingHost() (*fakeHost, <-chan string) {
	host, requests := newHost(), make(chan string, 100)
	host.serve = func(_ context.Context, capability string, params jsontext.Value) (jsontext.Value, error) {
		requests <- capability + " " + string(params)
		return nil, errors.New("nobody is listening")
	}
	return host, requests
}

func TestCardUpdatesKeepTheirOrder(t *testing.T) {
	host, requests := recordingHost()
	start(t, `for (let n = 0; n < 100; n++) cindy.send({type: "card-update", n})`, host)
	for n := range 100 {
		wantEqual(t, <-requests, fmt.Sprintf(`card {"n":%d}`, n))
	}
}

func TestBroadcastChannel(t *testing.T) {
	host, requests := recordingHost()
	p := start(t, `
		const [a, b, closed, other] = ["settings", "settings", "settings", "other"].map((n) => new BroadcastChannel(n));
		closed.onmessage = other.onmessage = () => console.log("wrong channel");
		closed.close();
		a.onmessage = ({data}) => { console.log("a", data); a.postMessage({pong: data.ping}) };
		b.addEventListener("message", ({data}) => console.log("b", data));`, host)
	p.Send("broadcast", jsontext.Value(`{"channel":"settings","data":{"ping":1}}`))
	for _, want := range []string{`a {"ping":1}`, `b {"ping":1}`, `b {"pong":1}`} {
		wantEqual(t, <-host.logs, "info: "+want)
	}
	wantEqual(t, <-requests, `broadcast {"channel":"settings","data":{"pong":1}}`)
}

func TestEventsReachListeners(t *testing.T) {
	host := newHost()
	p := start(t, `cindy.onHostMessage((m) => console.log(m))`, host)
	p.Send("unheard-of", jsontext.Value(`{}`))
	p.Send("event", jsontext.Value(`{"name":"card-action"}`))
	wantEqual(t, <-host.logs, `info: {"type":"event","name":"card-action"}`)
}
