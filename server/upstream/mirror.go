package upstream

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"plughost/handlers/mcphttp"
)

// mirror repeats in headers what the newest revision wants proxies to see.
func mirror(header http.Header, x *exchange) {
	header.Set("Mcp-Method", x.method)
	switch x.method {
	case methodCallTool:
		header.Set("Mcp-Name", mcphttp.Encode(x.tool))
		params, _ := mcphttp.Params(member(x.definition, "inputSchema")) // a tool with a bad one was not listed
		mcphttp.SetParams(header, params, x.params)
	case "prompts/get":
		header.Set("Mcp-Name", mcphttp.Encode(gjson.GetBytes(x.params, "name").Str))
	case "resources/read":
		header.Set("Mcp-Name", mcphttp.Encode(gjson.GetBytes(x.params, "uri").Str))
	}
}

// withoutBadHeaders leaves out of a list the tools whose arguments cannot be mirrored as they ask.
func (c *connection) withoutBadHeaders(list jsontext.Value) jsontext.Value {
	kept := []jsontext.Value{}
	tools := gjson.GetBytes(list, "tools").Array()
	for _, tool := range tools {
		if _, err := mcphttp.Params([]byte(tool.Get("inputSchema").Raw)); err != nil {
			c.log("warn", "The tool "+clip(tool.Get("name").Str, maxLastLine)+" is left out: "+err.Error())
		} else {
			kept = append(kept, jsontext.Value(tool.Raw))
		}
	}
	if len(kept) == len(tools) {
		return list
	}
	others := appendMembers([]byte("{"), list, func(name string) bool { return name != "tools" })
	return append(others, object(map[string]any{"tools": kept})[1:]...)
}
