package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

func TestConcurrentCallsGetTheirOwnResults(t *testing.T) {
	p := start(t, tools(`{ later: (args) => new Promise((done) => setTimeout(done, args.n % 3, args)) }`), newHost())
	var callers sync.WaitGroup
	for n := range 200 {
		callers.Go(func() {
			args := fmt.Sprintf(`{"n":%d}`, n)
			if result, err := p.Call(t.Context(), newCall("later", args)); err != nil || string(result) != args {
				t.Errorf("sent %s, got %s, %v", args, result, err)
			}
		})
	}
	callers.Wait()
}

func TestResults(t *testing.T) {
	p := start(t, `cindy.onHostMessage(({callId, args}) => {
		for (const answer of args.answers) cindy.send({type: "tool-result", callId, ...answer});
	});`, newHost())
	answer := func(answers string) (string, error) {
		result, err := p.Call(t.Context(), newCall("t", `{"answers":[`+answers+`]}`))
		return string(result), err
	}

	for answers, want := range map[string]string{
		`{"ok":true}`: `null`,
		`{"ok":true,"result":1},{"ok":true,"result":2},{"ok":false}`:     `1`,
		`{"ok":true,"callId":"other","result":1},{"ok":true,"result":2}`: `2`,
		`{"ok":true,"result":"\ud83d\n"}`:                                `"\ud83d\n"`,
	} {
		if got, err := answer(answers); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", answers, got, err, want)
		}
	}
	for code, want := range map[string]plugin.Code{
		`"NO_QUOTA"`: "NO_QUOTA", `"SETUP_REQUIRED"`: plugin.CodeInternal,
		`"GHOST_CRASHED"`: plugin.CodeInternal, `"TIMEOUT"`: plugin.CodeInternal, `"lower"`: plugin.CodeInternal,
		`7`: plugin.CodeInternal, `null`: plugin.CodeInternal, `"` + strings.Repeat("A", 65) + `"`: plugin.CodeInternal,
	} {
		_, err := answer(`{"ok":false,"message":"no luck","errorCode":` + code + `}`)
		wantFailure(t, err, want, "no luck")
	}
	_, err := answer(`{"ok":false}`)
	wantFailure(t, err, plugin.CodeInternal, "did not say why")
	_, err = answer(`{"ok":false,"message":"` + strings.Repeat("x", 3*wire.MaxText) + `"}`)
	wantEqual(t, err.Error(), strings.Repeat("x", wire.MaxText))
}

func TestACallThatCannotBeAnsweredFailsAtOnce(t *testing.T) {
	e := newEngine(t, Limits{})
	for name, test := range map[string]struct{ script, want string }{
		"no listener":       {``, "no cindy.onHostMessage listener"},
		"removed listener":  {`cindy.onHostMessage(() => {})()`, "no cindy.onHostMessage listener"},
		"listener throws":   {`cindy.onHostMessage(() => { throw new Error("bad luck") })`, "bad luck"},
		"listener rejects":  {`cindy.onHostMessage(async () => { await cindy.fs({}); throw "bad luck" })`, "bad luck"},
		"unprintable error": {`cindy.onHostMessage(() => { throw Object.create(null) })`, "cannot be shown"},
		"cyclic result":     {tools(`{ t() { const a = {}; a.a = a; return a } }`), "result cannot be sent: circular"},
		"stack overflow":    {tools(`{ t: function f() { return 1 + f() } }`), "stack overflow"},
	} {
		t.Run(name, func(t *testing.T) {
			p := launch(t, e, test.script, newHost())
			for range 2 {
				_, err := p.Call(t.Context(), newCall("t", `{}`))
				wantFailure(t, err, plugin.CodeInternal, test.want)
			}
		})
	}
}

func TestAThrowingListenerDoesNotPreemptAnAnswer(t *testing.T) {
	p := start(t, `cindy.onHostMessage(() => { throw new Error("first") });`+echoScript, newHost())
	wantEqual(t, mustCall(t, p, "t", `{"a":1}`), `{"a":1}`)
}

func TestProgressReachesTheCaller(t *testing.T) {
	p := start(t, tools(`{ async t(_, callId) {
		for (const id of [callId, "other", callId]) await cindy.send({type: "tool-progress", callId: id});
	} }`), newHost())
	call, beats := newCall("t", `{}`), 0
	call.Progress = func() { beats++ }
	if _, err := p.Call(t.Context(), call); err != nil || beats != 2 {
		t.Errorf("got %d heartbeats and %v, want 2", beats, err)
	}
}

func TestACancelledCallReturnsTheCauseAndItsAnswerIsDropped(t *testing.T) {
	p := start(t, `let release, calls = 0;`+tools(`{
		hold(_, callId) { calls++; cindy.send({type: "tool-progress", callId}); return new Promise((r) => { release = r }) },
		release() { release("late"); return calls },
	}`), newHost())
	cause := errors.New("gave up")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	call := newCall("hold", `{}`)
	call.Progress = func() { cancel(cause) }
	for range 2 { // the second is cancelled before it starts, and must not be sent
		if _, err := p.Call(ctx, call); !errors.Is(err, cause) {
			t.Fatalf("got %v, want the cause", err)
		}
	}
	wantEqual(t, mustCall(t, p, "release", `{}`), `1`)
}

func TestF17LargeResultsArriveWholeOrFailAlone(t *testing.T) {
	script := tools(`{ make: ({mib}) => Array(mib).fill("x".repeat(1 << 20)), same: (args) => args }`)
	p := launch(t, newEngine(t, Limits{Heap: 32 << 20, Turn: 5 * defaultTurn}), script, newHost())
	large := `{"text":"` + strings.Repeat("é0123456", 5<<20/9) + `"}`
	wantEqual(t, mustCall(t, p, "same", large), large)

	_, err := p.Call(t.Context(), newCall("make", `{"mib":33}`))
	wantFailure(t, err, plugin.CodeInternal, "result cannot be sent", "out of memory")
	wantEqual(t, mustCall(t, p, "same", `{}`), `{}`)
}

func TestF17AResultPastTheFrameLimitFailsAlone(t *testing.T) {
	script := tools(`{ make: ({mib}) => Array(mib).fill("x".repeat(1 << 20)) }`)
	p := launch(t, newEngine(t, Limits{Heap: 256 << 20, Turn: 5 * defaultTurn}), script, newHost())
	_, err := p.Call(t.Context(), newCall("make", `{"mib":64}`))
	wantFailure(t, err, plugin.CodeInternal, "limit of 64 MiB")
	wantEqual(t, mustCall(t, p, "make", `{"mib":0}`), `[]`)
}

func TestArgumentsThatDoNotFitFailAlone(t *testing.T) {
	p := launch(t, newEngine(t, Limits{Heap: 4 << 20}), echoScript, newHost())
	_, err := p.Call(t.Context(), newCall("t", `{"a":"`+strings.Repeat("x", 5<<20)+`"}`))
	if plugin.CodeOf(err) != plugin.CodeTooLarge {
		t.Errorf("got %v, want TOO_LARGE", err)
	}
	for args, want := range map[string]string{
		`{"a":[` + strings.Repeat("[],", 500_000) + `0]}`:                     "out of memory",
		`{"a":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}`: "stack overflow",
	} {
		_, err = p.Call(t.Context(), newCall("t", args))
		wantFailure(t, err, plugin.CodeInternal, "cannot take these arguments", want)
	}
	wantEqual(t, mustCall(t, p, "t", `{}`), `{}`)
}

func TestF18LargeIntegersKeepTheirDigits(t *testing.T) {
	p := start(t, tools(`{
		same: (args) => args,
		text: ({id}) => [String(id), `+"`${id}`"+`, JSON.stringify({id})],
		types: (args) => Object.values(args).map((value) => typeof value),
		relay: async ({id}) => (await cindy.fetch({id, body: JSON.stringify({id})})).params,
	}`), newHost())
	const id = `{"id":9007199254740993}`
	for _, args := range []string{id, `{"a":[-9007199254740993,{"b":1000000000000000000000000}],"c":"9007199254740993"}`} {
		wantEqual(t, mustCall(t, p, "same", args), args)
	}
	wantEqual(t, mustCall(t, p, "text", id), `["9007199254740993","9007199254740993","{\"id\":9007199254740993}"]`)
	wantEqual(t, mustCall(t, p, "relay", id), `{"id":9007199254740993,"body":"{\"id\":9007199254740993}"}`)
	wantEqual(t, mustCall(t, p, "types", `{"a":9007199254740993,"b":9007199254740992,"c":0.12345678901234567,"d":1}`),
		`["bigint","number","number","number"]`)
}

func TestAResultWaitsForItsOwnCardOnly(t *testing.T) {
	arrived, release, host := make(chan struct{}), make(chan struct{}), newHost()
	host.serve = func(context.Context, string, jsontext.Value) (jsontext.Value, error) {
		close(arrived)
		<-release
		return nil, nil
	}
	p := start(t, tools(`{card(_, callId) { cindy.send({type: "card-update", callId}) }, plain: () => 1}`), host)
	answered := make(chan error, 1)
	go func() {
		_, err := p.Call(t.Context(), newCall("card", `{}`))
		answered <- err
	}()
	<-arrived
	// The worker answers in order, so by now the first result has reached the host.
	wantEqual(t, mustCall(t, p, "plain", `{}`), "1")
	overtook := len(answered) > 0
	close(release)
	if err := <-answered; err != nil || overtook {
		t.Errorf("the result overtook its card (%v), or failed: %v", overtook, err)
	}
}
