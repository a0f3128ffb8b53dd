package engine

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

func TestAScriptThatFailsToLoadSaysWhere(t *testing.T) {
	e := newEngine(t, Limits{})
	for script, want := range map[string][]string{
		"\n\nlet = = 1":                  {"SyntaxError", "main.js:3"},
		"\nthrow new RangeError('nope')": {"RangeError: nope", "main.js:2"},
		"\nrequire('fs')":                {"ReferenceError", "require", "main.js:2"},
		"\natob('!')":                    {"InvalidCharacterError", "main.js:2"},
		"import x from 'y'":              {"SyntaxError", "main.js:1"},
	} {
		_, err := e.Launch(t.Context(), launchOf(script, newHost()))
		wantExit(t, err, want...)
	}

	unknown := launchOf("", newHost())
	unknown.Manifest.Runtime.Facade = "toString"
	_, err := e.Launch(t.Context(), unknown)
	wantExit(t, err, `no script API named "toString"`)

	impatient := newEngine(t, Limits{Load: 200 * time.Millisecond})
	_, err = impatient.Launch(t.Context(), launchOf("\nfunction spin() { for (;;); }\nspin()", newHost()))
	wantExit(t, err, "ran for 200ms without yielding", "main.js:2")
}

func TestCompileRunsNothing(t *testing.T) {
	e := newEngine(t, Limits{})
	if err := e.Compile(t.Context(), plugin.Runtime{Entry: "a.js"}, []byte("\uFEFF#!/bin/sh\nthrow 1")); err != nil {
		t.Error(err)
	}
	wantExit(t, e.Compile(t.Context(), plugin.Runtime{Entry: "src/a.js"}, []byte("\nif (")), "SyntaxError", "src/a.js:2")
	wantExit(t, e.Compile(t.Context(), plugin.Runtime{Entry: "a.js"}, []byte("export const a = 1")), "SyntaxError")
}

func TestARunawayScriptEndsOnlyItsOwnWorker(t *testing.T) {
	const turn, memory = "ran for 300ms without yielding", "out of memory (its limit is 8 MiB)"
	impatient := newEngine(t, Limits{Turn: 300 * time.Millisecond, Heap: 1 << 30})
	small := newEngine(t, Limits{Heap: 8 << 20})
	// The race detector's shadow of a deep stack counts toward the memory that the heap's limit allows the process.
	roomy := newEngine(t, Limits{Heap: 1 << 30})
	for name, test := range map[string]struct {
		engine     *Engine
		code, want string
	}{
		"loop":                  {impatient, `for (;;) try { for (;;); } catch {}`, turn},
		"regex":                 {impatient, `/(a+)+$/.test("a".repeat(64) + "!")`, turn},
		"microtasks":            {impatient, `(async () => { for (;;) await 0 })()`, turn},
		"self-feeding handlers": {impatient, `(function f() { Promise.resolve().then(f, f) })()`, turn},
		"loop in a timer":       {impatient, `setTimeout(() => { for (;;); }, 5)`, turn},
		"native loop":           {impatient, `Array.prototype.copyWithin.call({length: 2 ** 53 - 1}, 0, 1)`, turn},
		"leak":                  {small, `for (globalThis.list = null; ; ) list = {list}`, memory},
		"caught leak":           {small, `for (const all = []; ; ) try { all.push("x".repeat(999)) } catch {}`, memory},
		"detached leak":         {small, `(async () => { for (const all = []; ; ) all.push(await [1]) })()`, memory},
		"one allocation":        {small, `new ArrayBuffer(1 << 30)`, memory},
		"detached recursion":    {roomy, `(async () => { await 0; (function f() { f() })() })()`, "stack overflow at main.js:1"},
	} {
		t.Run(name, func(t *testing.T) {
			bystander := launch(t, test.engine, echoScript, newHost())
			defer bystander.Stop()
			p := launch(t, test.engine, `cindy.onHostMessage(() => { `+test.code+` })`, newHost())
			for range 2 {
				_, err := p.Call(t.Context(), newCall("t", `{}`))
				wantExit(t, err, test.want)
			}
			wantExit(t, p.Wait(), test.want)
			wantEqual(t, mustCall(t, bystander, "t", `{}`), `{}`)
		})
	}
}

func TestCyclicGarbageIsCollectedNearTheLimit(t *testing.T) {
	p := launch(t, newEngine(t, Limits{Heap: 16 << 20}), `const kept = new ArrayBuffer(12 << 20);`+tools(`{ churn() {
		for (let i = 0; i < 2000; i++) { const a = {b: new ArrayBuffer(20000)}; a.a = a }
		return kept.byteLength >> 20;
	} }`), newHost())
	wantEqual(t, mustCall(t, p, "churn", `{}`), `12`)
}

func TestLargeBlocksCountAtTheirOwnSize(t *testing.T) {
	script := tools(`{ take: ({mib}) => [new ArrayBuffer(mib << 20), new ArrayBuffer(2 << 20)].length }`)
	p := launch(t, newEngine(t, Limits{Heap: 16 << 20}), script, newHost())
	for range 10 {
		wantEqual(t, mustCall(t, p, "take", `{"mib":9}`), `2`)
	}
	_, err := p.Call(t.Context(), newCall("take", `{"mib":14}`))
	wantExit(t, err, "out of memory")
}

func TestAWorkerThatLeaksItsArgumentsIsNotLeftWedged(t *testing.T) {
	p := launch(t, newEngine(t, Limits{Heap: 4 << 20}), `const kept = [];`+tools(`{ keep: (args) => kept.push(args) }`), newHost())
	args := `{"text":"` + strings.Repeat("x", 20_000) + `"}`
	var err error
	for err == nil {
		_, err = p.Call(t.Context(), newCall("keep", args))
	}
	wantParts(t, err.Error(), "out of memory")
	wantExit(t, p.Wait(), "out of memory")
}

func TestStopAndCloseEndCallsAndRequests(t *testing.T) {
	for want, end := range map[string]func(*Engine, plugin.Process){
		"was stopped":   func(_ *Engine, p plugin.Process) { p.Stop() },
		"shutting down": func(e *Engine, _ plugin.Process) { e.Close() },
	} {
		e, host, asked := newEngine(t, Limits{}), newHost(), make(chan context.Context)
		host.serve = func(ctx context.Context, _ string, _ jsontext.Value) (jsontext.Value, error) {
			asked <- ctx
			<-ctx.Done()
			return nil, ctx.Err()
		}
		p, failed := launch(t, e, tools(`{ t: () => cindy.confirm({}) }`), host), make(chan error)
		go func() {
			_, err := p.Call(t.Context(), newCall("t", `{}`))
			failed <- err
		}()
		request := <-asked
		end(e, p)
		if request.Err() == nil {
			t.Error("the request outlived its process")
		}
		wantExit(t, <-failed, want)
		p.Stop()
		p.Send("event", jsontext.Value(`{}`))
		wantExit(t, p.Wait(), want)
	}
}

func TestAClosedEngineLaunchesNothing(t *testing.T) {
	e := newEngine(t, Limits{})
	e.Close()
	_, err := e.Launch(t.Context(), launchOf("", newHost()))
	wantExit(t, err, "shutting down")
}

func TestTheContextBoundsOnlyTheStart(t *testing.T) {
	e := newEngine(t, Limits{})
	ctx, cancel := context.WithCancel(t.Context())
	p, err := e.Launch(ctx, launchOf(echoScript, newHost()))
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, mustCall(t, p, "t", `{}`), `{}`)

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	host := newHost()
	host.serve = func(context.Context, string, jsontext.Value) (jsontext.Value, error) {
		cancel()
		return nil, nil
	}
	_, err = e.Launch(ctx, launchOf(`cindy.fs({}); cindy.send({type: "tool-progress", callId: ""}); for (;;);`, host))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestLaunchSurvivesADeadSpare(t *testing.T) {
	e := newEngine(t, Limits{})
	dead, err := e.start()
	if err != nil {
		t.Fatal(err)
	}
	dead.child.kill()
	wantExit(t, dead.Wait(), "ended unexpectedly")
	e.mu.Lock()
	e.spare = dead
	e.mu.Unlock()
	wantEqual(t, mustCall(t, launch(t, e, echoScript, newHost()), "t", `{}`), `{}`)
}
