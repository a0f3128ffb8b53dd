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

func namesKnownRevision(header http.Header) bool {
	version := header.Get(headerVersion)
	return version == statelessRevision || slices.Contains(handshakeRevisions, version)
}

const (
	methodCall      = "tools/call"
	methodRead      = "resources/read"
	methodPrompt    = "prompts/get"
	methodListen    = "subscriptions/listen"
	noticeCancelled = "notifications/cancelled"
)

// message is a JSON-RPC message, with the parameters of the few methods that are read here.
type message struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name           string                    `json:"name"`
		Arguments      arguments                 `json:"arguments"`
		Meta           meta                      `json:"_meta"`
		RequestID      jsontext.Value            `json:"requestId"`
		ClientInfo     clientInfo                `json:"clientInfo"`
		Capabilities   *capabilities             `json:"capabilities"`
		RequestState   string                    `json:"requestState"`
		InputResponses map[string]jsontext.Value `json:"inputResponses"`
		Other          map[string]jsontext.Value `json:",embed"`
	} `json:"params"`
	Result jsontext.Value            `json:"result"`
	Error  jsontext.Value            `json:"error"`
	Other  map[string]jsontext.Value `json:",embed"`
}

// arguments are read in the one scan of a message: field by field for a fixed tool, and raw for a plugin's.
type arguments struct {
	endpoint endpoint
	// tool points to the name. It is empty if the arguments come first.
	tool  *string
	input call.Input
	raw   jsontext.Value
}

func (a *arguments) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if a.endpoint == fixed || (a.endpoint == direct && fixedTool(*a.tool) != nil) {
		return json.UnmarshalDecode(decoder, &a.input)
	}
	return json.UnmarshalDecode(decoder, &a.raw)
}

type meta struct {
	ProgressToken jsontext.Value            `json:"progressToken"`
	Version       string                    `json:"io.modelcontextprotocol/protocolVersion"`
	Client        clientInfo                `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities  *capabilities             `json:"io.modelcontextprotocol/clientCapabilities"`
	LogLevel      string                    `json:"io.modelcontextprotocol/logLevel"`
	Other         map[string]jsontext.Value `json:",embed"`
}

type clientInfo struct {
	Name string `json:"name"`
}

var errOtherShape = errors.New("valid JSON of another shape")

// decode fails with a *jsonrpc.Error for what no one may act on: broken JSON, and keys that two
// readers could take differently.
func (m *message) decode(body []byte, at endpoint) error {
	m.Params.Arguments.endpoint, m.Params.Arguments.tool = at, &m.Params.Name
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

var envelopeKeys = []string{"jsonrpc", "id", "method", "params", "name", "arguments", "uri", "_meta"}

// isRegular reports whether a request is in order by the rules of its revision. Any other
// goes to the SDK, which words the protocol's errors.
func (m *message) isRegular(header http.Header) bool {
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
		slices.Equal(header["Mcp-Method"], []string{m.Method}) && m.isNamedBy(header)
}

func (m *message) isNamedBy(header http.Header) bool {
	name, ok := headerText(header["Mcp-Name"])
	switch m.Method {
	case methodCall, methodPrompt:
		return ok && name == m.Params.Name
	case methodRead:
		return ok && name == text(m.Params.Other["uri"])
	}
	return true
}

func isID(value jsontext.Value) bool { return value.Kind() == '"' || value.Kind() == '0' }
