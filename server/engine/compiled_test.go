package engine

import (
	"strings"
	"testing"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// compile checks a script as main.js, and expects that its launch would then take that kind of frame.
func compile(t *testing.T, e *Engine, script string, want wire.Kind) {
	t.Helper()
	if err := e.Compile(t.Context(), plugin.Runtime{Entry: "main.js"}, []byte(script)); err != nil {
		t.Fatal(err)
	}
	if got := e.compiled.loadFrame("main.js", []byte(script)).Kind; got != want {
		t.Fatalf("the script is loaded by a frame of kind %d, want %d", got, want)
	}
}

func TestBytecodeBehavesAsItsSource(t *testing.T) {
	script := "\uFEFFvar global = 1; class Box { #n = 2n ** 70n; get n() { return `${this.#n}`; } }\n" + tools(`{
  look() { /* 注释 */
    const local = 5;
    return [new Error("here").stack, String(tools.look), String(Box), new Box().n, globalThis.global, eval("local + global"),
      /(?<han>\p{Script=Han})/u.exec("a字").groups.han, (function () { return this === globalThis; })()];
  }}`)
	e := newEngine(t, Limits{})
	want := mustCall(t, launch(t, e, script, newHost()), "look", "{}")
	wantParts(t, want, "main.js:5:", "/* 注释 */")
	compile(t, e, script, wire.LoadBytecode)
	wantEqual(t, mustCall(t, launch(t, e, script, newHost()), "look", "{}"), want)

	const throws = "\n  null.x"
	compile(t, e, throws, wire.LoadBytecode)
	_, err := e.Launch(t.Context(), launchOf(throws, newHost()))
	wantExit(t, err, "TypeError", "main.js:2:")
}

func TestBytecodeServesOnlyItsOwnScript(t *testing.T) {
	e, script := newEngine(t, Limits{}), tools(`{ n: () => 1, where: () => new Error().stack }`)
	compile(t, e, script, wire.LoadBytecode)
	wantEqual(t, mustCall(t, launch(t, e, strings.Replace(script, "1", "2", 1), newHost()), "n", "{}"), "2")

	renamed := launchOf(script, newHost())
	renamed.Manifest.Runtime.Entry = "other.js"
	p, err := e.Launch(t.Context(), renamed)
	if err != nil {
		t.Fatal(err)
	}
	wantParts(t, mustCall(t, p, "where", "{}"), "other.js:1:")
	if kept := e.compiled.bytecode.Len(); kept != 1 {
		t.Errorf("%d scripts are kept, want only the one that was checked", kept)
	}
}

func TestScriptWithTooMuchBytecodeRunsFromSource(t *testing.T) {
	// Each function keeps its own source, so the comment is there once for each.
	script := strings.Repeat("() => ", 8) + "/*" + strings.Repeat("x", wire.MaxBytecode/4) + "*/ 0;" + echoScript
	for _, heap := range []int64{defaultHeap, minHeap} {
		e := newEngine(t, Limits{Heap: heap})
		compile(t, e, script, wire.Load)
		wantEqual(t, mustCall(t, launch(t, e, script, newHost()), "echo", "{}"), "{}")
	}
}

func TestTaggedTemplateStaysFrozen(t *testing.T) {
	e, script := newEngine(t, Limits{}), tools("{ frozen: () => Object.isFrozen`a` }")
	compile(t, e, script, wire.Load)
	wantEqual(t, mustCall(t, launch(t, e, script, newHost()), "frozen", "{}"), "true")
}
