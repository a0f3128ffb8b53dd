// Package mcp serves /mcp and /mcp/tools. The SDK answers the protocol's lifecycle and discovery; a tool
// call takes a lean route in front of it, which scans the message once and passes payloads on raw.
package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
	"plughost/domain/models"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// Header names, in the canonical form that net/http keeps.
const (
	headerSession    = "Mcp-Session-Id"
	headerVersion    = "Mcp-Protocol-Version"
	headerOurSession = "Plughost-Session"
)

// Handler serves every revision on one URL.
type Handler struct {
	edge    *edge.Edge
	gate    *call.Gate
	models  *models.Service
	version string
	// hold, if set, is how long every client is held for the user.
	hold     time.Duration
	sdk      http.Handler
	sessions *sessions
	// direct also lists the plugins' tools, each under a name of its own.
	direct bool
}

// New returns the handler. A zero hold lets each client's known limits decide.
func New(e *edge.Edge, gate *call.Gate, models *models.Service, version string, hold time.Duration) *Handler {
	h := &Handler{edge: e, gate: gate, models: models, hold: hold, version: version, sessions: &sessions{}}
	return h.withSDK()
}

// Direct returns a handler that has the plugins' tools besides.
func (h *Handler) Direct() *Handler {
	direct := *h
	direct.direct = true
	return direct.withSDK()
}

func (h *Handler) withSDK() *Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "plughost", Version: h.version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		// What can be cached holds the roster, which is one token's. The protocol's default is "public".
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = sdk.Cacheable{CacheScope: "private"} },
	})
	server.AddReceivingMiddleware(h.addRoster)
	if h.direct {
		server.AddReceivingMiddleware(h.addPluginTools)
	}
	for _, t := range tools {
		server.AddTool(t.definition(), h.callThroughSDK)
	}
	// Stateless, because sessions are kept here: they are little more than a name, and so outlive a restart.
	h.sdk = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: edge.MaxCallBytes,
		DisableLocalhostProtection: true, // the edge has checked Host
	})
	return h
}

// client is who sent a request.
type client struct {
	caller permission.Caller
	// session is nil for a client that has none.
	session *session
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from, err := h.identify(r)
	switch {
	case err != nil:
		h.edge.Fail(w, err)
	case r.Method == http.MethodPost:
		h.post(w, r, from)
	case r.Method == http.MethodDelete && from.session != nil:
		from.session.end()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", "POST, DELETE")
		h.edge.Fail(w, plugin.Errorf(plugin.CodeMethodNotAllowed, "This endpoint takes POST, and DELETE with a session. It has no event stream of its own."))
	}
}

func (h *Handler) identify(r *http.Request) (from client, err error) {
	if from.caller.Token, err = h.edge.Authenticate(r, permission.Agent, permission.Owner); err != nil {
		return from, err
	}
	from.caller.SessionID = r.Header.Get(headerOurSession)
	if id := r.Header.Get(headerSession); id != "" {
		from.caller.Channel = id
		from.session, err = h.sessions.find(from.caller.Token.ID, id)
	}
	return from, err
}

func (h *Handler) post(w http.ResponseWriter, r *http.Request, from client) {
	body, err := edge.ReadText(w, r, edge.MaxCallBytes)
	if err != nil {
		h.edge.Fail(w, err)
		return
	}
	var m message
	err = m.decode(body.Bytes(), h.direct)
	if fault, ok := errors.AsType[*jsonrpc.Error](err); ok {
		h.edge.JSON(w, http.StatusBadRequest, map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault})
		return
	}
	switch t := h.findTool(m.Params.Name); {
	case err != nil:
		// A batch, or another method's parameters: the SDK's to read.
	case m.Method == "tools/call" && t != nil && m.isRegularCall(r.Header):
		edge.Recycle(body)
		h.call(w, r, from, t, &m)
		return
	case m.Method == "notifications/cancelled" && from.session != nil:
		from.session.cancel(m.Params.RequestID)
	case m.Method == "initialize":
		from.caller.Channel = newSessionID(m.Params.ClientInfo.Name)
		w.Header().Set(headerSession, from.caller.Channel)
	}
	r = r.WithContext(context.WithValue(r.Context(), originKey{}, origin{r.Context(), from}))
	r.Body = io.NopCloser(bytes.NewReader(body.Bytes()))
	h.sdk.ServeHTTP(w, r)
}

// origin carries the HTTP request's own context past the SDK, which detaches its handlers from it.
type origin struct {
	ctx  context.Context
	from client
}

type originKey struct{}

// callThroughSDK serves the calls that the lean route leaves to the SDK and that it accepts: those in a batch.
func (h *Handler) callThroughSDK(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	source := ctx.Value(originKey{}).(origin)
	ctx, finish := source.from.track(source.ctx, nil)
	defer finish()
	result := h.use(ctx, h.findTool(request.Params.Name), invocation{
		caller: source.from.caller, name: request.Params.Name, arguments: &arguments{raw: []byte(request.Params.Arguments)}, hold: h.holdFor(false),
	}, nil)
	content := []sdk.Content{&sdk.TextContent{Text: string(result.envelope)}}
	if result.image != nil {
		content = append(content, result.image)
	}
	return &sdk.CallToolResult{Content: content, IsError: result.failed}, nil
}
