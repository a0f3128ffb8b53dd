package upstream

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

func TestRedactedJSONStaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`[0-9]{8}|[n"\\/&é,:{]{8}`).Draw(t, "key")
		var s secrets
		s.fix([]string{key})
		text := rapid.StringMatching(`[n"\\\n]{0,3}`).Draw(t, "before") + key
		encoded, _ := json.Marshal([]any{text, jsontext.Value("9007199254740993")}, jsontext.EscapeForHTML(rapid.Bool().Draw(t, "escaped")))
		if number := jsontext.Value(key); number.IsValid() && number.Kind() == '0' {
			encoded = append(encoded[:len(encoded)-1], ","+key+"]"...)
		}
		var got []any
		clean := s.json(encoded)
		if err := json.Unmarshal(clean, &got); err != nil || strings.Contains(got[0].(string), key) || (len(got) == 3 && got[2] != "[redacted]") {
			t.Fatalf("%s became %s: %v", encoded, clean, err)
		}
	})
}
