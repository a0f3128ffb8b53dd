package engine

import (
	"flag"
	"math/big"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// jsonValue draws only values that JavaScript prints as Go does, so that the texts can be compared.
func jsonValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil),
		rapid.Bool().AsAny(),
		rapid.Int64().AsAny(),
		rapid.Float64Range(-1e15, 1e15).Filter(func(f float64) bool { return f != 0 }).AsAny(),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 7, 20), func(b []byte) any {
			return jsontext.Value(new(big.Int).SetBytes(b).String())
		}),
		rapid.String().AsAny(),
		rapid.Custom(func(t *rapid.T) any {
			return strings.Repeat(rapid.StringN(1, 20, -1).Draw(t, "piece"), rapid.IntRange(1, 3000).Draw(t, "times"))
		}),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(jsonValue(depth-1), 0, 5).AsAny(), jsonObject(depth-1))
	}
	return rapid.OneOf(kinds...)
}

func jsonObject(depth int) *rapid.Generator[any] {
	// JavaScript moves keys that are array indexes to the front.
	key := rapid.OneOf(rapid.Map(rapid.String(), func(s string) string { return "k" + s }), rapid.Just("__proto__"))
	return rapid.MapOfN(key, jsonValue(depth), 0, 5).AsAny()
}

func TestAnyJSONSurvivesAWorker(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	p := start(t, tools(`{ same: (args) => args, relay: async (args) => (await cindy.fetch({args})).params.args }`), newHost())
	rapid.Check(t, func(r *rapid.T) {
		args, err := json.Marshal(jsonObject(3).Draw(r, "args"), json.Deterministic(true))
		if err != nil {
			r.Fatal(err)
		}
		for _, tool := range []string{"same", "relay"} {
			if result, err := p.Call(t.Context(), newCall(tool, string(args))); string(result) != string(args) {
				r.Fatalf("%s gave %.300s, %v", tool, result, err)
			}
		}
	})
}
