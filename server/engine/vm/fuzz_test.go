package vm

import (
	"encoding/json"
	"testing"
)

func FuzzJSONIsReadAndWrittenAsTheEngineWould(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,null,"\u00e9\n插😀"],"7":{"__proto__":[]},"a":{}}`, `[-0,1e400,2147483648,9007199254740993,1e21,1e-7]`,
		`{"toJSON":1,"":"\ud83d\ude00","4294967295":0,"01":"\u0000\u2028"}`, `"\ud83d"`, `[1,]`, `01`, "\"\xff\"",
	} {
		f.Add(seed)
	}
	v, err := New(64 << 20)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if built := buildsAsEngine(t, v, text); built && !json.Valid([]byte(text)) {
			t.Fatal("it was built, and is not JSON")
		}
		if json.Valid([]byte(text)) && len(text) < 2*maxPlainDepth {
			quoted, _ := json.Marshal(text)
			writesAsEngine(t, v, "JSON.parse("+string(quoted)+")")
		}
	})
}
