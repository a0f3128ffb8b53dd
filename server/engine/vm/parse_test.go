package vm

import (
	"errors"
	"strings"
	"testing"

	lib "modernc.org/libquickjs"
	"pgregory.net/rapid"
)

// buildsAsEngine reports whether the builder takes the text, and fails if its value is then not JSON.parse's.
func buildsAsEngine(t rapid.TB, v *VM, text string) bool {
	value, built := v.builder.build([]byte(text))
	if !built {
		return false
	}
	same, err := v.Evaluate("test.js", []byte(`(built, text) => {
		const show = (all) => JSON.stringify(all, (_, x) => typeof x === "number" ? [String(x), String(1 / x)] : x);
		return show(built) === show(JSON.parse(text));
	}`))
	defer v.Free(same)
	if verdict, thrown := v.Call(same, value, v.NewString(text)); err != nil || thrown != nil || Number(verdict) != 1 {
		t.Fatalf("%.300s was built differently (%v, %v)", text, err, thrown)
	}
	return true
}

func TestOnlySoundJSONBypassesTheEngine(t *testing.T) {
	v := newVM(t)
	for _, text := range []string{
		`{"a":1,"7":2,"a":3,"__proto__":{"b":4},"":5,"\u0000":6}`, `[{"Ã©":1},{"é":2}]`, ` "` + strings.Repeat(`插\n`, stagedText) + `" `,
		`[-0,0.0,1e400,-1e-400,2147483647,2147483648,-2147483648,-2147483649,1E2,9007199254740993]`,
	} {
		if !buildsAsEngine(t, v, text) {
			t.Errorf("%.100s was left to the engine", text)
		}
	}
	for _, text := range []string{
		``, `{`, `[1,]`, `[1}`, `{"a"}`, `{"a":}`, `{1:2}`, `1 2`, `{} x`, `01`, `tru`, `"\ud83d"`, `{"\ud83d":1}`, "\"\xff\"", "\"\n\"",
		strings.Repeat("[", maxPlainDepth+1) + strings.Repeat("]", maxPlainDepth+1),
	} {
		if buildsAsEngine(t, v, text) {
			t.Errorf("%.100q was built", text)
		}
	}
}

func TestJSONIsBuiltAsTheEngineWould(t *testing.T) {
	v, values := newVM(t), rapid.SliceOfN(literal(3), 20, 20)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range values.Draw(t, "values") {
			if !buildsAsEngine(t, v, text) && !strings.Contains(text, `\ud`) {
				t.Fatalf("%s was left to the engine", text)
			}
		}
	})
}

func TestAnAbandonedBuildLeavesNothingInTheHeap(t *testing.T) {
	v := newVM(t)
	lib.XJS_RunGC(v.tls, v.runtime)
	before := v.heapUse().Fmalloc_size
	if _, err := v.ParseJSON([]byte(`[` + strings.Repeat(`{},`, 400_000) + `0]`)); !errors.Is(err, ErrTooLarge) || v.Exhausted() {
		t.Errorf("a value too large for the heap gave %v, and exhausted is %v", err, v.Exhausted())
	}
	if _, built := v.builder.build([]byte(`[` + strings.Repeat(`{"key":["text"]},`, 10_000))); built {
		t.Error("half a text was built")
	}
	if after := v.heapUse().Fmalloc_size; after > before+64<<10 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
}

func TestNoDamagedTextIsBuiltThatTheEngineRefuses(t *testing.T) {
	v := newVM(t)
	const text = `{"a":[1,-0.5e+3,true,null,"\u00e9\n"],"7":{"__proto__":[]},"a":{}}`
	damage := rapid.StringMatching(`[{}\[\]",:\\ 0e.\-]{0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			buildsAsEngine(t, v, text[:at]+damage.Draw(t, "new")+text[rapid.IntRange(at, len(text)).Draw(t, "end"):])
		}
	})
}
