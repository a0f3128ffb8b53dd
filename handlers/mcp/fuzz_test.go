package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"plughost/handlers/mcphttp"
)

// encoding/json ignores case and takes the last of two keys, as a proxy in front or a server behind may.
func FuzzAMessageMeansTheSameToALaxReader(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ghost_call","arguments":{"ghost_id":"a","tool":"b","args":{"n":1e999}},"_meta":{"progressToken":"p"}}}`,
		`{"params":{"arguments":{"a":"\ud83d"},"n\u0061me":"echo"},"method":"tools/call","id":"x","jsonrpc":"2.0"}`,
		`{"method":"ping","Method":"tools/call"}`, `{"params":{"name":"a","name":"b"}}`, `{"paramſ":{"name":"b"}}`, `{"params":{"arguments":[],"NAME":"b"}}`,
		`{"method":"resources/read","params":{"uri":"a","URI":"b"}}`, `{"id":1,"result":{}}`, `[{"id":1}]`, `{"id":1}{`, ``,
	} {
		for at := range single + 1 {
			f.Add([]byte(seed), uint8(at))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, at uint8) {
		var m message
		err := m.decode(body, endpoint(at)%(single+1))
		if _, refused := errors.AsType[*jsonrpc.Error](err); !refused && !jsontext.Value(body).IsValid(jsontext.AllowInvalidUTF8(true)) {
			t.Fatalf("broken JSON or a repeated key gave %v", err)
		}
		if err != nil {
			return
		}
		var lax struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name           string
				Arguments, URI json.RawMessage
			}
		}
		raw := m.Params.Arguments.raw
		if err := json.Unmarshal(body, &lax); err != nil || lax.Method != m.Method || lax.Params.Name != m.Params.Name || !bytes.Equal(lax.ID, m.ID) ||
			!bytes.Equal(lax.Params.URI, m.Params.Other["uri"]) || (raw != nil && !bytes.Equal(lax.Params.Arguments, raw)) {
			t.Fatalf("read %+v, and the other %+v (%v)", m, lax, err)
		}
	})
}

func FuzzAHeaderCarriesAnyText(f *testing.F) {
	for _, seed := range []string{"plain", "", " padded", "a\r\nb", "世界", "=?base64?YQ==?=", "=?base64?="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := headerText([]string{mcphttp.Encode(text)}); !ok || got != text {
			t.Fatalf("it became %q (%v)", got, ok)
		}
	})
}
