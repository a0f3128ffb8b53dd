package bridge

import (
	"encoding/json"
	"errors"
	"testing"
)

func FuzzAnyRequestCanBeAnsweredWithJSON(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":"a\"","method":"ping"}`, `[{"id":1,"method":"a"},{"method":"b"},{"id":2,"method":"c"}]`, `{"id":01,"method":"a"}`, `{"id":1,"method":"a","params":{`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		m := parse(line)
		if failure := errors.New(line); len(m.ids) > 0 && !json.Valid([]byte(m.failure(failure))) {
			t.Fatalf("it is answered with %q", m.failure(failure))
		}
		var want map[string]any
		if json.Unmarshal([]byte(line), &want) != nil || want == nil {
			return
		}
		if method, _ := want["method"].(string); !m.wellFormed || (method == "ping") != (m.method == "ping") {
			t.Fatalf("read %+v", m)
		}
	})
}
