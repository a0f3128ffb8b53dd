package bridge

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"plughost/handlers/mcphttp"
)

// maxListPages bounds the search for one tool's schema.
const maxListPages = 100

// paramHeaders knows which arguments of which tool are repeated in headers, as 2026-07-28 demands.
type paramHeaders struct {
	byTool sync.Map // a name → its []mcphttp.Param
}

// learn reads a response to tools/list.
func (p *paramHeaders) learn(response string) {
	for _, tool := range gjson.Get(response, "result.tools").Array() {
		name := tool.Get("name").Str
		// A tool with an invalid annotation stays listed, since a client on stdio may ignore them all.
		if params, _ := mcphttp.Params([]byte(tool.Get("inputSchema").Raw)); params != nil {
			p.byTool.Store(strings.Clone(name), params)
		} else {
			p.byTool.Delete(name)
		}
	}
}

func (p *paramHeaders) describe(header http.Header, m *message) {
	header.Set("Mcp-Protocol-Version", mcphttp.Encode(m.revision))
	header.Set("Mcp-Method", mcphttp.Encode(m.method))
	switch m.method {
	case "resources/read":
		header.Set("Mcp-Name", mcphttp.Encode(m.params.Get("uri").Str))
	case "prompts/get":
		header.Set("Mcp-Name", mcphttp.Encode(m.params.Get("name").Str))
	case "tools/call":
		name := m.params.Get("name").Str
		header.Set("Mcp-Name", mcphttp.Encode(name))
		if params, ok := p.byTool.Load(name); ok {
			mcphttp.SetParams(header, params.([]mcphttp.Param), []byte(m.params.Get("arguments").Raw))
		}
	}
}

// listTools learns the tools that the client has not listed through this bridge, in the name of one of its calls.
func (b *bridge) listTools(ctx context.Context, call *message) {
	params := `"_meta":` + call.params.Get("_meta").Raw
	for page, cursor := 0, ""; page < maxListPages; page++ {
		list := parse(`{"jsonrpc":"2.0","id":` + strconv.Itoa(page) + `,"method":"tools/list","params":{` + cursor + params + `}}`)
		cursor = ""
		// If this fails, so does the call, with the host's own words.
		_, _ = b.attempt(ctx, list, nil, func(text string) {
			b.params.learn(text)
			if next := gjson.Get(text, "result.nextCursor"); next.Str != "" {
				cursor = `"cursor":` + next.Raw + ","
			}
		})
		if cursor == "" {
			return
		}
	}
}
