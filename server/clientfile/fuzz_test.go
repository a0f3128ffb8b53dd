package clientfile

import (
	"fmt"
	"strings"
	"testing"
)

// fuzzEdits requires that an edit is refused with the file untouched, or changes its own entry and no other value.
func fuzzEdits(f *testing.F, kind syntax, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := &File{syntax: kind, text: text}
		read := func() (own any, rest string, err error) {
			all := map[string]any{}
			_, err = file.Get(nil, &all)
			if servers, ok := all[ours[0]].(map[string]any); ok {
				own = servers[ours[1]]
				if delete(servers, ours[1]); len(servers) == 0 {
					delete(all, ours[0])
				}
			} else if all[ours[0]] == nil {
				delete(all, ours[0])
			}
			return own, fmt.Sprint(all), err
		}
		if strings.ContainsRune(text, 0) || kind.check(text) != nil {
			return
		}
		_, before, err := read()
		if err != nil {
			return
		}
		for _, want := range []any{nil, entry, nil} {
			text := file.text
			if want != nil {
				err = file.Set(ours, want)
			} else {
				_, err = file.Remove(ours)
			}
			if err != nil && file.text == text {
				continue
			}
			if own, rest, readErr := read(); err != nil || readErr != nil || rest != before || fmt.Sprint(own) != fmt.Sprint(want) {
				t.Fatalf("%q became %q (%v, %v)", text, file.text, err, readErr)
			}
		}
	})
}

func FuzzJSONEdits(f *testing.F) {
	fuzzEdits(f, jsonSyntax{}, "", "{\r\n\t\"n\": 1, /* c */\r\n\t\"servers\": {\r\n\t\t\"a\": {} // mine\r\n\t}\r\n}",
		`{"servers":{"plugh\u006fst":1,"a":[2,],}} // end`, `{"servers":{"plughost":1,"plughost":2}}`, `{"servers":null}`)
}

func FuzzTOMLEdits(f *testing.F) {
	fuzzEdits(f, tomlSyntax{}, "", "# top\r\nn = 1\r\n[servers.plughost]\r\ny = 1 # mine\r\n[servers.a]\r\ns = '''\n[servers.plughost]\n'''\n[servers.plughost.env]\nK = 'v'",
		"servers = { a = { y = 1 }, plughost.x = 1 }\n", "servers.plughost.x = 1\nservers.a.x = [\n1, # ]\n]\n[[list]]\n", "[servers]\n'plughost' = {}\n", "[[servers]]\n")
}
