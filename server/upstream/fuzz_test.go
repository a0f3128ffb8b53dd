package upstream

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/server/jsonrpc"
)

func membersOf(t *testing.T, object []byte) (members map[string]json.RawMessage) {
	t.Helper()
	if err := json.Unmarshal(object, &members); err != nil {
		t.Fatalf("%q: %v", object, err)
	}
	return members
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second bytes.Buffer
	return json.Compact(&first, a) == nil && json.Compact(&second, b) == nil && first.String() == second.String()
}

func FuzzAFrameIsOneLineWithTheCallersParameters(f *testing.F) {
	f.Add("echo", []byte("{\r\n\"n\": 9007199254740993}"), true)
	f.Add(`a","name":"b`, []byte(`{"s":"\n\ud83d"}`), false)
	f.Add("", []byte(`{"uri":"a", "_m\u0065ta":{"progressToken":1},"requestState":"forged","inputResponses":{}}`), true)
	f.Fuzz(func(t *testing.T, tool string, params []byte, isModern bool) {
		if value := jsontext.Value(params); value.Kind() != '{' || !value.IsValid(jsontext.AllowInvalidUTF8(true)) {
			return
		}
		x := &exchange{request: request{method: "m", tool: tool, params: params, forCaller: true}, id: 7, agreed: &agreement{era: legacy}}
		if isModern {
			x.agreed.era = modern
		}
		line := x.appendFrame(nil, "1")
		sent, ok := jsonrpc.Parse(line, nil)
		if !ok || bytes.IndexAny(line, "\r\n") != len(line)-1 || sent.Method != "m" || string(sent.ID) != "7" {
			t.Fatalf("sent %q", line)
		}
		got, want := membersOf(t, sent.Params), membersOf(t, params)
		if string(membersOf(t, got["_meta"])["progressToken"]) != "7" {
			t.Fatalf("sent %q", line)
		}
		delete(got, "_meta")
		maps.DeleteFunc(want, func(name string, _ json.RawMessage) bool {
			return name == "_meta" || name == "requestState" || name == "inputResponses"
		})
		if tool != "" {
			if string(jsonrpc.Unquote(jsontext.Value(got["name"]))) != string([]rune(tool)) {
				t.Fatalf("sent %q", line)
			}
			want = map[string]json.RawMessage{"name": got["name"], "arguments": params}
		}
		if !maps.EqualFunc(got, want, sameJSON) {
			t.Fatalf("sent %q", line)
		}
	})
}

func FuzzAnAnswerLosesOnlyItsType(f *testing.F) {
	for _, seed := range []string{
		`{"resultType":"complete"}`, `{ "resultType" : "a,b" , "isError":true}`, `{"a":[","] , "resultType":"complete" }`,
		`{"isError":true,"isError":false}`, `{},"result":{"resultType":1}`, `{"a":1,"resultType":"complete","isError":true},"result":{}`, `[]`,
		`{"resultType":"input_required","resultType":"complete"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, result string) {
		c, x := &connection{}, &exchange{answered: make(chan answer, 1)}
		x.id = c.pending.Add(x)
		text := fmt.Appendf(nil, `{"jsonrpc":"2.0","result":%s,"id":%d}`, result, x.id)
		if m, ok := jsonrpc.Parse(text, nil); !ok || m.Method != "" {
			return
		}
		c.receive(text, nil)
		a := <-x.answered
		if a.err != nil {
			return
		}
		got, want := membersOf(t, a.result), membersOf(t, membersOf(t, text)["result"])
		if a.isError != (string(want["isError"]) == "true") || a.resultType != string(jsonrpc.Unquote(jsontext.Value(want["resultType"]))) {
			t.Fatalf("read %+v", a)
		}
		if delete(want, "resultType"); !maps.EqualFunc(got, want, sameJSON) {
			t.Fatalf("kept %s", a.result)
		}
	})
}
