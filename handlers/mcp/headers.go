package mcp

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/call"
	"plughost/handlers/mcphttp"
)

// headerText returns the one value of a header that statelessRevision mirrors from the body.
func headerText(values []string) (value string, ok bool) {
	if len(values) != 1 {
		return "", false
	}
	return mcphttp.Decode(values[0])
}

// checkParamHeaders says what is wrong if a proxy that routes by the headers would see another call than the plugin does.
func (h *Handler) checkParamHeaders(header http.Header, t *tool, in invocation) string {
	if !in.from.stateless || (t != pluginTool && t != ownTool) {
		return ""
	}
	schema := h.gate.Parameters(in.from.caller, in.from.pluginID, in.name)
	if !bytes.Contains(schema, []byte(`"x-mcp-header"`)) {
		return ""
	}
	// The client was shown the schema as it is listed.
	params, _ := mcphttp.Params(inputSchema(&call.NamedTool{Parameters: schema}, h.endpoint == single)) // clients drop a tool with an invalid one
	for _, param := range params {
		if !mirrors(header.Values(param.Header), jsontext.Value(param.In(in.raw).Raw)) {
			return "The header " + param.Header + " does not match its argument."
		}
	}
	return ""
}

func mirrors(values []string, argument jsontext.Value) bool {
	if call.Absent(argument) {
		return len(values) == 0
	}
	value, ok := headerText(values)
	switch argument.Kind() {
	case '"':
		return ok && value == text(argument)
	case '0':
		inHeader, err := strconv.ParseFloat(value, 64)
		inBody, _ := strconv.ParseFloat(string(argument), 64)
		return ok && err == nil && inHeader == inBody
	default:
		return ok && value == string(argument)
	}
}
