package vm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	lib "modernc.org/libquickjs"
	"pgregory.net/rapid"
)

func newVM(t *testing.T) *VM {
	v, err := New(16 << 20)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

var longNumber = regexp.MustCompile(`[0-9.]{16,}(e[-+][0-9]+)?`)

// byValue respells long numbers: the engine prints some, such as 2 ** -24, with a digit more than Go and V8.
func byValue(text string) string {
	return longNumber.ReplaceAllStringFunc(text, func(number string) string {
		if n, err := strconv.ParseFloat(number, 64); err == nil {
			return fmt.Sprint(n)
		}
		return number
	})
}

// writesAsEngine reports whether the expression is plain, and fails if its text is then not the engine's.
func writesAsEngine(t rapid.TB, v *VM, expression string) bool {
	value, err := v.Evaluate("test.js", []byte("("+expression+")"))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	defer v.Free(value)
	got, plain := v.appendPlain(nil, value)
	if plain {
		want := lib.XJS_JSONStringify(v.tls, v.context, value, Undefined, Undefined)
		defer v.Free(want)
		if byValue(string(got)) != byValue(v.String(want)) {
			t.Fatalf("%s\ngot  %.300s\nwant %.300s", expression, got, v.String(want))
		}
	}
	return plain
}

func TestOnlyPlainDataBypassesTheEngine(t *testing.T) {
	v := newVM(t)
	for _, expression := range []string{
		`{a: undefined, b: [undefined, NaN, -Infinity, -0, 1e21, 1e-7, 2 ** 31], [Symbol()]: 1, [Symbol.for("s")]: 2, "": {}}`,
		`Object.defineProperty({a: 1}, "hidden", {get() { throw 1 }})`,
		`(o => (delete o.a, o.d = 4, o))({a: 1, b: 2, c: 3})`,
		`new (class { #own = 1; a = 2; get b() { return 3 } })`,
		`Object.assign(Object.create(null), {a: Object.assign([1], {extra: 2})})`,
		`["x".repeat(9000) + "\ud83d" + ("\ude00" + "y".repeat(9000)), "é\x7f\u2028\ufffd"]`,
	} {
		if !writesAsEngine(t, v, expression) {
			t.Errorf("%s was left to the engine", expression)
		}
	}
	for _, expression := range []string{
		`{get a() { return 1 }}`, `[new Proxy({}, {})]`, `[new Date(0)]`, `[1n]`, `[() => 1]`, `[Symbol()]`, `[new Uint8Array(1)]`,
		`[new String("s")]`, `[JSON.rawJSON("1")]`, `[1, , 2]`, `Object.assign([1], {length: 3})`, `{b: 1, 7: 2}`, `{b: 1, 4294967294: 2}`,
		`Object.defineProperty({}, "toJSON", {value: () => 1})`, `Object.assign([], {toJSON: () => 1})`,
		`[{}, Object.create(Object.create({toJSON: () => 1}))]`, `Object.create(new Proxy({}, {}))`,
		`Object.defineProperty([1], 0, {get: () => 2})`, `(a => (a.push(a), a))([])`,
		`Array.from({length: 40}).reduce((a) => [a, a], [])`, `Array(9).fill("x".repeat(1 << 19))`,
	} {
		if writesAsEngine(t, v, expression) {
			t.Errorf("%s was taken for plain data", expression)
		}
	}
	if writesAsEngine(t, v, `Object.prototype.toJSON = () => 1, []`) {
		t.Error("a toJSON that was added later was missed")
	}
}

// literal draws the text of a value that is both JSON and JavaScript.
func literal(depth int) *rapid.Generator[string] {
	escape := func(unit uint16) string { return fmt.Sprintf(`\u%04x`, unit) }
	piece := rapid.OneOf(
		rapid.StringMatching(`[ !#-\[\]-~]{1,20}`),
		rapid.SampledFrom([]string{`\"`, `\\`, `\/`, `\n`, `\t`, `\b`, `\f`, `\r`, "é", "插", "😀", `\ud83d`, `\ude00`}),
		rapid.Map(rapid.OneOf(rapid.Uint16Max(0x100), rapid.Uint16()), escape),
	)
	joined := func(format, between string, item *rapid.Generator[string]) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(item, 0, 6), func(items []string) string { return fmt.Sprintf(format, strings.Join(items, between)) })
	}
	kinds := []*rapid.Generator[string]{
		rapid.SampledFrom([]string{"null", "true", "false", "-0"}),
		rapid.Map(rapid.Int64(), func(n int64) string { return fmt.Sprint(n) }),
		rapid.Map(rapid.Float64(), func(n float64) string { return fmt.Sprint(n) }),
		joined(`"%s"`, "", piece),
	}
	if depth > 0 {
		key, item := joined(`"k%s"`, "", piece), literal(depth-1)
		member := rapid.Custom(func(t *rapid.T) string { return key.Draw(t, "key") + " : " + item.Draw(t, "value") })
		kinds = append(kinds, joined("[%s]", ",", item), joined("{ %s}", ",\n", member))
	}
	return rapid.OneOf(kinds...)
}

func TestPlainDataIsWrittenAsTheEngineWould(t *testing.T) {
	v, values := newVM(t), rapid.SliceOfN(literal(3), 20, 20)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range values.Draw(t, "values") {
			if !writesAsEngine(t, v, text) {
				t.Fatalf("%s was left to the engine", text)
			}
		}
	})
}

func TestARoundTripLeavesNothingInTheHeap(t *testing.T) {
	v := newVM(t)
	roundTrip := func(n int) {
		value, err := v.Evaluate("test.js", fmt.Appendf(nil, `({key%d: ["x".repeat(9000) + "插".repeat(9000), 1.5, {}]})`, n))
		defer v.Free(value)
		if err == nil {
			err = v.Stringify(value, func(text []byte) {
				parsed, built := v.builder.build(text)
				if v.Free(parsed); !built {
					t.Fatalf("%.100s was left to the engine", text)
				}
			})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	roundTrip(0)
	before := *v.heapUse()
	for n := range 300 {
		roundTrip(n)
	}
	if after := v.heapUse(); after.Fmalloc_size > before.Fmalloc_size+4<<10 {
		t.Errorf("the heap grew from %d to %d bytes", before.Fmalloc_size, after.Fmalloc_size)
	}
}
