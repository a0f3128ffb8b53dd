package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"plughost/handlers/edge"
)

func (h *Handler) newSDK() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "plughost", Version: h.version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: h.endpoint != fixed}},
		// What can be cached holds the roster, which is one token's. The protocol's default is "public".
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = sdk.Cacheable{CacheScope: "private"} },
	})
	if h.endpoint == single {
		server.AddReceivingMiddleware(h.describePlugin)
	} else {
		server.AddReceivingMiddleware(h.addRoster)
		for _, t := range tools {
			server.AddTool(t.definition(), nil) // passToGate comes first
		}
	}
	if h.endpoint == direct {
		server.AddReceivingMiddleware(h.addPluginTools)
	}
	server.AddReceivingMiddleware(h.passToGate)
	// Stateless, because sessions are kept here: they are little more than a name, and so outlive a restart.
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: edge.MaxCallBytes,
		DisableLocalhostProtection: true, // the edge has checked Host
	})
}

// origin carries the HTTP request's own context past the SDK, which detaches its handlers from it.
type origin struct {
	ctx  context.Context
	from client
}

type originKey struct{}

func originOf(ctx context.Context) origin { return ctx.Value(originKey{}).(origin) }

func (h *Handler) serveBySDK(w http.ResponseWriter, r *http.Request, from client, body []byte) {
	path := "id"
	if jsontext.Value(body).Kind() == '[' {
		path = "#.id"
	}
	ctx, finish := from.track(r.Context(), jsontext.Value(gjson.GetBytes(body, path).Raw))
	defer finish()
	r = r.WithContext(context.WithValue(r.Context(), originKey{}, origin{ctx, from}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	h.sdk.ServeHTTP(w, r)
}

// passToGate serves the requests that the lean route leaves to the SDK and that it accepts: those in a batch,
// or with an Accept header of wildcards. They have no stream, so nothing but the answer reaches their client.
func (h *Handler) passToGate(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		source := originOf(ctx)
		in := invocation{from: source.from, hold: h.holdFor(false)}
		var t *tool
		if toolCall, isCall := request.(*sdk.CallToolRequest); isCall {
			t, in.name, in.arguments = h.findTool(toolCall.Params.Name), toolCall.Params.Name, &arguments{raw: []byte(toolCall.Params.Arguments)}
		} else if h.endpoint == single && relayed[method] != nil {
			// What the SDK decoded encodes.
			params, _ := json.Marshal(request.GetParams())
			t, in.name, in.arguments = relayTool, method, &arguments{raw: params}
		} else if method == methodListen && h.endpoint != fixed {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "Accept must name application/json and text/event-stream."}
		}
		if t == nil {
			return next(ctx, method, request)
		}
		result := h.use(source.ctx, t, in, nil)
		if fault := result.fault; fault != nil {
			return nil, &jsonrpc.Error{Code: int64(fault.Code), Message: fault.Message, Data: json.RawMessage(fault.Data)}
		}
		return &encodedResult{encoded: result.appendResult(nil, in.from.stateless)}, nil
	}
}

// encodedResult takes a result through the SDK unchanged.
type encodedResult struct {
	sdk.ResultBase
	encoded []byte
}

func (r *encodedResult) MarshalJSON() ([]byte, error) { return r.encoded, nil }
