package mcp

import (
	"bytes"
	"encoding/base64"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
	"plughost/domain/jsonquote"
	"plughost/domain/plugin"
)

// answer is what a request comes to: the host's envelope, a whole result, or a JSON-RPC error.
type answer struct {
	envelope []byte
	image    *sdk.ImageContent
	failed   bool
	// cardURL is set for a failure that the user can put right on a card.
	cardURL string

	// whole is an object. interim marks one that asks for input, and so has its resultType.
	whole   jsontext.Value
	interim bool

	fault *plugin.RPCError
}

func answerOf(outcome call.Outcome, envelope []byte) answer {
	if outcome.Whole {
		return answer{whole: outcome.Result}
	}
	return answer{envelope: outcome.Append(envelope)}
}

func refusal(code int, message string) answer {
	return answer{fault: &plugin.RPCError{Code: code, Message: message}}
}

// size is about the length of the result.
func (a *answer) size() int { return len(a.whole) + len(a.envelope) + len(a.envelope)/4 + 256 }

// status is the HTTP status that statelessRevision gives some errors.
func (a *answer) status(stateless bool) int {
	if a.fault != nil && stateless {
		switch a.fault.Code {
		case jsonrpc.CodeMethodNotFound:
			return http.StatusNotFound
		case jsonrpc.CodeInvalidParams, sdk.CodeHeaderMismatch, sdk.CodeMissingRequiredClientCapabilities:
			return http.StatusBadRequest
		}
	}
	return http.StatusOK
}

func (a *answer) appendResponse(frame []byte, id jsontext.Value, typed bool) []byte {
	frame = append(append(frame, `{"jsonrpc":"2.0","id":`...), id...)
	if a.fault != nil {
		return append(append(append(frame, `,"error":`...), encode(a.fault)...), '}')
	}
	return append(a.appendResult(append(frame, `,"result":`...), typed), '}')
}

func (a *answer) appendResult(frame []byte, typed bool) []byte {
	if a.whole == nil {
		frame = a.appendContent(frame)
	} else {
		frame = append(frame, bytes.TrimSpace(a.whole)...)
		frame = bytes.TrimSpace(frame[:len(frame)-1])
	}
	if typed && !a.interim {
		if frame[len(frame)-1] != '{' {
			frame = append(frame, ',')
		}
		frame = append(frame, `"resultType":"complete"`...)
	}
	return append(frame, '}')
}

// appendContent appends, less its closing brace, the result whose first block is the envelope. It has no
// structuredContent, which a client would hold to the tool's output schema even in a failure.
func (a *answer) appendContent(frame []byte) []byte {
	frame = append(frame, `{"content":[{"type":"text","text":`...)
	frame = jsonquote.Append(frame, a.envelope)
	if image := a.image; image != nil {
		frame = append(frame, `},{"type":"image","mimeType":`...)
		frame = jsonquote.Append(frame, []byte(image.MIMEType))
		frame = append(frame, `,"data":"`...)
		frame = append(base64.StdEncoding.AppendEncode(frame, image.Data), '"')
	}
	frame = append(frame, `}]`...)
	if a.failed {
		frame = append(frame, `,"isError":true`...)
	}
	return frame
}

// lenient reads and writes again whatever a server's or a client's message has been found to hold.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true), json.Deterministic(true))

// object is JSON that is built here.
type object = map[string]any

// encode is for values made of strings, finite numbers and JSON that has been read, which always encode.
func encode(value any) jsontext.Value {
	encoded, _ := json.Marshal(value, lenient)
	return encoded
}

// members reads an object one level deep. Anything else has none.
func members(value jsontext.Value) map[string]jsontext.Value {
	var read map[string]jsontext.Value
	if json.Unmarshal(value, &read, lenient) != nil || read == nil {
		return map[string]jsontext.Value{}
	}
	return read
}

// text reads a string. Anything else is empty.
func text(value jsontext.Value) string {
	unquoted, _ := jsontext.AppendUnquote(nil, value)
	return string(unquoted)
}

// outgoing is a notification or, with an id, a request.
func outgoing(id jsontext.Value, method string, params jsontext.Value) []byte {
	return encode(struct {
		JSONRPC string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id,omitzero"`
		Method  string         `json:"method"`
		Params  jsontext.Value `json:"params,omitzero"`
	}{"2.0", id, method, params})
}
