package jsonrpc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzParseAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":7,"result":{ "isError" : true, "n":9007199254740993,"s":"a\"}\ud83d" }}`,
		`{"jsonrpc":"2.0","id":"a","method":"ping","params":{"a":[1,{}]}}`, `{"jsonrpc":"2.0","m\u0065thod":"a\nb","id":null}`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}`, `{"jsonrpc":"2.0","id":1,"id":2,"error":"text"} `,
		`{"jsonrpc":"2.0","id":1}{}`, "{\"jsonrpc\":\"2.0\",\"id\":1}\u00a0", `[{"jsonrpc":"2.0","id":1}]`, `{"jsonrpc":"2.0","id":1,}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want map[string]json.RawMessage
		err := json.Unmarshal(text, &want)
		m, ok := Parse(text, func([]byte, jsontext.Value, int, int) {})
		if _, uninspected := Parse(text, nil); uninspected != ok {
			t.Fatalf("it is a message with an inspector: %v, and without: %v", ok, uninspected)
		}
		var method string
		_ = json.Unmarshal(want["method"], &method)
		id, failure := unlessNull(jsontext.Value(want["id"])), unlessNull(jsontext.Value(want["error"]))
		if isOne := err == nil && string(want["jsonrpc"]) == `"2.0"` && len(id) <= maxID && (method != "" || id != nil || failure != nil); ok != isOne {
			t.Fatalf("it is taken for a message: %v (%v)", ok, err)
		}
		if !ok {
			return
		}
		if string([]rune(m.Method)) != method || !bytes.Equal(m.ID, id) || !bytes.Equal(m.Params, want["params"]) || !bytes.Equal(m.result, want["result"]) {
			t.Fatalf("read %+v", m)
		}
		if _, err := m.Outcome(); (err != nil) != (failure != nil || m.twoResults) {
			t.Fatalf("its outcome is %v", err)
		}
		line, err := Outgoing{ID: m.ID, Method: "m", Params: m.Params}.Line()
		if _, ok := Parse(line, nil); err != nil || bytes.IndexAny(line, "\r\n") != len(line)-1 || (!ok && len(m.ID) < maxID/3) {
			t.Fatalf("sent on, it is %q: %v", line, err)
		}
	})
}

func FuzzLinesAgreeWithSplitting(f *testing.F) {
	f.Add("a\r\n\n  \nlonger than the limit\nlast", uint32(8), uint16(0))
	f.Add("a line past the buffer\nnext\n", uint32(readSize), uint16(readSize-1))
	f.Fuzz(func(t *testing.T, text string, size uint32, padding uint16) {
		limit := int(size%(2*readSize)) + 1
		text = strings.Repeat("x", int(padding)) + text
		var want, got []string
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); len(line) > limit {
				want = append(want, "cut "+strings.TrimSuffix(line[:limit], "\r"))
			} else if strings.TrimSpace(line) != "" {
				want = append(want, "whole "+strings.TrimSuffix(line, "\r"))
			}
		}
		for line, whole := range Lines(iotest.HalfReader(strings.NewReader(text)), limit) {
			got = append(got, map[bool]string{true: "whole ", false: "cut "}[whole]+string(line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %.40q, want %.40q", got, want)
		}
	})
}
