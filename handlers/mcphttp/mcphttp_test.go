package mcphttp

import (
	"fmt"
	"net/http"
	"testing"
)

func TestOnlyPlainPropertiesAreMirrored(t *testing.T) {
	for _, properties := range []string{
		`"a":{"type":"string","x-mcp-header":""}`, `"a":{"type":"string","x-mcp-header":"A B"}`, `"a":{"type":"number","x-mcp-header":"A"}`,
		`"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`, `"a":{"items":{"type":"string","x-mcp-header":"A"}}`,
	} {
		if _, err := Params([]byte(`{"properties":{` + properties + `}}`)); err == nil {
			t.Errorf("%s was taken", properties)
		}
	}
	params, err := Params([]byte(`{"properties":{"a.b":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}},
		"x-mcp-header":{"type":["string","null"],"x-mcp-header":"S"},"gone":{"type":"boolean","x-mcp-header":"G"}}}`))
	header := http.Header{}
	SetParams(header, params, []byte(`{"a.b":{"n":42.0},"x-mcp-header":" padded ","gone":null}`))
	if got := fmt.Sprint(header); err != nil || got != "map[Mcp-Param-N:[42] Mcp-Param-S:[=?base64?IHBhZGRlZCA=?=]]" {
		t.Fatalf("got %s, %v", got, err)
	}
}
