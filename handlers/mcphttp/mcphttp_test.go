package mcphttp

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEventsKeepTheirDataOrItsEnds(t *testing.T) {
	const limit = 100_000
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{0, 70_000, limit - 2, limit - 1, 3 * limit}), 1, 4).Draw(t, "sizes")
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "end")
		var stream strings.Builder
		for i, size := range sizes {
			stream.WriteString(": comment" + end + fmt.Sprint("id: ", i) + end + "data: <" + strings.Repeat("x", size) + ">" + end + end)
		}
		var at Position
		count := 0
		for event := range Events(strings.NewReader(stream.String()+"id: cut\ndata: cut"), limit, &at) {
			whole, data := sizes[count]+2 <= limit, string(event.Data)
			if (whole && (len(data) != sizes[count]+2 || event.Tail != nil)) || data[0] != '<' || (!whole && !strings.HasSuffix(string(event.Tail), ">\n")) {
				t.Fatalf("event %d has %d bytes and the tail %q", count, len(data), event.Tail)
			}
			count++
		}
		if count != len(sizes) || at.LastID != fmt.Sprint(count-1) {
			t.Fatalf("got %d events, up to %q", count, at.LastID)
		}
	})
}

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
