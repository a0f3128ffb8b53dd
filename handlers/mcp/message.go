package mcp

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"plughost/domain/call"
	"plughost/handlers/edge"
)

// statelessRevision has no handshake: each request describes itself in _meta and in headers.
const statelessRevision = "2026-07-28"

// handshakeRevisions are the older ones. A request without the version header is of one of them.
var handshakeRevisions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

// message is a JSON-RPC message, with the parameters of the few methods that are read here.
type message struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name       string                    `json:"name"`
		Arguments  arguments                 `json:"arguments"`
		Meta       meta                      `json:"_meta"`
		RequestID  jsontext.Value            `json:"requestId"`
		ClientInfo clientInfo                `json:"clientInfo"`
		Other      map[string]jsontext.Value `json:",embed"`
	} `json:"params"`
	Other map[string]jsontext.Value `json:",embed"`
}

// arguments are read in the one scan of a message: field by field for a fixed tool, and raw for a plugin's.
type arguments struct {
	// tool points to the name, where that can be a plugin's tool. It is empty if the arguments come first.
	tool  *string
	input call.Input
	raw   jsontext.Value
}

func (a *arguments) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if a.tool == nil || fixedTool(*a.tool) != nil {
		return json.UnmarshalDecode(decoder, &a.input)
	}
	return json.UnmarshalDecode(decoder, &a.raw)
}

type meta struct {
	ProgressToken jsontext.Value `json:"progressToken"`
	Version       string         `json:"io.modelcontextprotocol/protocolVersion"`
	Client        clientInfo     `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities  *struct{}      `json:"io.modelcontextprotocol/clientCapabilities"`
}

type clientInfo struct {
	Name string `json:"name"`
}

var errOtherShape = errors.New("valid JSON of another shape")

// decode fails with a *jsonrpc.Error for what no one may act on: broken JSON, and keys that two
// readers could take differently.
func (m *message) decode(body []byte, direct bool) error {
	if direct {
		m.Params.Arguments.tool = &m.Params.Name
	}
	err := json.Unmarshal(body, m, jsontext.AllowInvalidUTF8(true))
	if _, semantic := errors.AsType[*json.SemanticError](err); semantic {
		if err = edge.Decode(body, new(jsontext.Value)); err == nil {
			return errOtherShape
		}
	}
	if err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: edge.Decode(body, new(jsontext.Value)).Error()}
	}
	for _, other := range [...]map[string]jsontext.Value{m.Other, m.Params.Other} {
		for key := range other {
			if slices.ContainsFunc(envelopeKeys, func(known string) bool { return key != known && strings.EqualFold(key, known) }) {
				return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "The key " + key + " must be lower-case."}
			}
		}
	}
	return nil
}

var envelopeKeys = []string{"jsonrpc", "id", "method", "params", "name", "arguments", "_meta"}

// isRegularCall reports whether a tools/call is in order by the rules of its revision. Any other
// goes to the SDK, which words the protocol's errors.
func (m *message) isRegularCall(header http.Header) bool {
	accept := strings.Join(header["Accept"], ",")
	if m.JSONRPC != "2.0" || !isID(m.ID) || len(header[headerVersion]) > 1 ||
		!strings.HasPrefix(header.Get("Content-Type"), "application/json") ||
		!strings.Contains(accept, "application/json") || !strings.Contains(accept, "text/event-stream") {
		return false
	}
	if version := header.Get(headerVersion); version != statelessRevision {
		return slices.Contains(handshakeRevisions, version) && m.Params.Meta.Version == ""
	}
	return m.Params.Meta.Version == statelessRevision && m.Params.Meta.Capabilities != nil &&
		slices.Equal(header["Mcp-Method"], []string{m.Method}) && slices.Equal(header["Mcp-Name"], []string{m.Params.Name})
}

func isID(value jsontext.Value) bool { return value.Kind() == '"' || value.Kind() == '0' }
