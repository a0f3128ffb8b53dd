package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// relayedMethod is a request, other than for tools, that /mcp/plugins/{id} takes for its server.
type relayedMethod struct {
	// empty is the result while there is no server to ask. A method that has one never waits for the user.
	empty     string
	cacheable bool
	hasRounds bool
	// inSession, if set, serves a method that only the older revisions have, and whose effect lasts.
	inSession func(ctx context.Context, h *Handler, from client, params map[string]jsontext.Value) error
}

var relayed = map[string]*relayedMethod{
	"resources/list":           {empty: `{"resources":[]}`, cacheable: true},
	"resources/templates/list": {empty: `{"resourceTemplates":[]}`, cacheable: true},
	"prompts/list":             {empty: `{"prompts":[]}`, cacheable: true},
	"completion/complete":      {empty: `{"completion":{"values":[]}}`},
	methodRead:                 {hasRounds: true, cacheable: true},
	methodPrompt:               {hasRounds: true},
	"resources/subscribe":      {inSession: subscribe},
	"resources/unsubscribe":    {inSession: unsubscribe},
	"logging/setLevel":         {inSession: setLevel},
}

func (m *relayedMethod) exists(from client) bool { return m.inSession == nil || !from.stateless }

// relay sends a request down the lean route as a call of relayTool, whose name is the method and whose arguments are the params.
func (h *Handler) relay(w http.ResponseWriter, r *http.Request, from client, m *message, body []byte) {
	m.Params.Name, m.Params.Arguments.raw = m.Method, forServer(members(body)["params"])
	h.call(w, r, from, relayTool, m)
}

// forServer leaves out the params that are between the client and the host.
func forServer(params jsontext.Value) jsontext.Value {
	own := members(params)
	for _, name := range []string{"_meta", "inputResponses", "requestState"} {
		delete(own, name)
	}
	return encode(own)
}

var relayTool = &tool{raw: true, run: func(h *Handler, ctx context.Context, in invocation, _ []byte) (answer, error) {
	method, result := relayed[in.name], jsontext.Value("{}")
	var err error
	if method.inSession == nil {
		result, err = h.ask(ctx, method, in)
	} else if err = errNoSession; in.from.session != nil {
		err = method.inSession(ctx, h, in.from, members(in.raw))
	}
	if err != nil {
		failure := edge.Describe(ctx, h.edge.Log, err)
		return answer{fault: faultOf(failure, in.from.stateless), cardURL: cardURL(failure)}, nil
	}
	if method.cacheable && in.from.stateless {
		// The gate may close at any moment, and what it lets through is one user's.
		marked := members(result)
		marked["ttlMs"], marked["cacheScope"] = encode(0), encode("private")
		result = encode(marked)
	}
	return answer{whole: result}, nil
}}

var errNoSession error = plugin.Errorf(plugin.CodeInvalidRequest, "This request needs the Mcp-Session-Id that initialize gave.")

// withoutServer holds the reasons for which a listing is empty rather than an error, which would stop some clients from connecting.
var withoutServer = []plugin.Code{
	plugin.CodeSetupRequired, plugin.CodeUnsupported, plugin.CodeGhostAsleep, plugin.CodeDisabledInPlan, plugin.CodeDisabledInWorkdir,
}

func (h *Handler) ask(ctx context.Context, method *relayedMethod, in invocation) (jsontext.Value, error) {
	request := in.complete(call.Request{PluginID: in.from.pluginID, Method: plugin.Method(in.name), Args: in.raw, Unattended: method.empty != ""})
	if in.exchange == nil {
		request.Args = forServer(in.raw)
	}
	outcome, err := h.gate.Call(ctx, request)
	if failure, ok := errors.AsType[*plugin.Error](err); ok && request.Unattended &&
		(slices.Contains(withoutServer, failure.Code) || (failure.RPC != nil && failure.RPC.Code == jsonrpc.CodeMethodNotFound)) {
		return jsontext.Value(method.empty), nil
	}
	return outcome.Result, err
}

// codeOldNotFound is for a resource that does not exist, before statelessRevision.
const codeOldNotFound = -32002

// faultOf gives a server's JSON-RPC error as it is, and the host's failure as one with the envelope for its data.
func faultOf(failure *edge.Failure, stateless bool) *plugin.RPCError {
	if failure.RPC != nil {
		fault := *failure.RPC
		switch {
		case fault.Code == codeOldNotFound && stateless:
			fault.Code = jsonrpc.CodeInvalidParams
		case fault.Code == sdk.CodeHeaderMismatch, fault.Code == sdk.CodeUnsupportedProtocolVersion:
			// They are about the host's request, and would make the client change its own.
			fault.Code = jsonrpc.CodeInternalError
		}
		return &fault
	}
	code := jsonrpc.CodeInternalError
	switch failure.Code {
	case plugin.CodeUnsupported:
		code = jsonrpc.CodeMethodNotFound
	case plugin.CodeInvalidRequest, plugin.CodeGhostNotFound:
		code = jsonrpc.CodeInvalidParams
	default:
	}
	return &plugin.RPCError{Code: code, Message: failure.Message, Data: encode(failure)}
}

func setLevel(_ context.Context, _ *Handler, from client, params map[string]jsontext.Value) error {
	level := text(params["level"])
	if !slices.Contains(plugin.LogLevels, level) {
		return plugin.Errorf(plugin.CodeInvalidRequest, "level must be one of %v.", plugin.LogLevels)
	}
	from.session.mu.Lock()
	defer from.session.mu.Unlock()
	from.session.level = level
	return nil
}
