package mcphttp

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
)

func FuzzMirroredHeadersCanBeSent(f *testing.F) {
	f.Add(`{"properties":{"a.b":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}},"s":{"type":["string","null"],"x-mcp-header":"S"}}}`,
		`{"a.b":{"n":42.0},"s":"a\r\nAuthorization: b"}`)
	f.Add(`{"anyOf":[{"properties":{"a":{"type":"boolean","x-mcp-header":"A B"}}}]}`, `{"a":true}`)
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		if !json.Valid([]byte(schema)) || !json.Valid([]byte(arguments)) {
			return
		}
		params, _ := Params([]byte(schema))
		header := http.Header{}
		SetParams(header, params, []byte(arguments))
		for name, values := range header {
			if !strings.HasPrefix(name, "Mcp-Param-") || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
				t.Fatalf("it sets %q to %q", name, values)
			}
		}
	})
}
