// Package mcp serves /mcp, /mcp/tools and /mcp/plugins/{id}. The SDK answers the protocol's lifecycle and discovery;
// whatever reaches a plugin takes a lean route in front of it, which scans the message once and passes payloads on raw.
package mcp

import (
	"errors"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"plughost/domain/call"
	"plughost/domain/cluster"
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
	headerOpensLinks = "Plughost-Opens-Links"
)

// endpoint says which tools a Handler has.
type endpoint int

const (
	// fixed has the host's own tools.
	fixed endpoint = iota
	// direct has those and the plugins', each under a name of its own.
	direct
	// single has the tools of the plugin that the path names, and whatever else its server offers.
	single
)

// Handler serves every revision on one URL.
type Handler struct {
	edge    *edge.Edge
	gate    *call.Gate
	models  *models.Service
	version string
	// hold, if set, is how long every client is held for the user.
	hold     time.Duration
	sessions *sessions
	rounds   *rounds
	streams  *streams
	// node is nil on a host of one node.
	node edge.Node

	endpoint endpoint
	sdk      http.Handler
}

// New returns the handler. A zero hold lets each client's known limits decide.
func New(e *edge.Edge, gate *call.Gate, models *models.Service, version string, hold time.Duration) *Handler {
	h := Handler{edge: e, gate: gate, models: models, hold: hold, version: version, sessions: &sessions{}, rounds: &rounds{}, streams: newStreams()}
	return h.at(fixed)
}

// Direct returns a handler that has the plugins' tools besides.
func (h *Handler) Direct() *Handler { return h.at(direct) }

// Single returns a handler for the one plugin that the route's {id} names.
func (h *Handler) Single() *Handler { return h.at(single) }

func (h *Handler) at(e endpoint) *Handler {
	other := *h
	other.endpoint = e
	other.sdk = other.newSDK()
	return &other
}

// client is who sent a request.
type client struct {
	caller permission.Caller
	// session is nil for a client that has none.
	session *session
	// pluginID is set on /mcp/plugins/{id}.
	pluginID string
	// stateless is set under statelessRevision.
	stateless bool
	// opensLinks is set by the stdio bridge where it can open a browser.
	opensLinks bool
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.node != nil && h.toSession(w, r) {
		return
	}
	from, err := h.identify(r)
	// A token that is at its limit can still end a session, and with it its calls.
	if err == nil && r.Method != http.MethodDelete {
		var admission edge.Admission
		admission, err = edge.Admit(r, from.caller.Token, permission.Calls, edge.MaxCallBytes)
		defer admission.Leave()
	}
	switch {
	case err != nil:
		h.edge.FailMCP(w, r, err)
	case r.Method == http.MethodPost:
		h.post(w, r, from)
	case !namesKnownRevision(r.Header):
		h.edge.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "%s names a revision that this host does not speak.", headerVersion))
	case r.Method == http.MethodDelete && from.session != nil:
		from.session.end()
		h.gate.Grants.EndChannel(from.caller)
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodGet && from.session != nil && h.endpoint != fixed:
		h.streamToSession(w, r, from)
	default:
		w.Header().Set("Allow", "POST, DELETE")
		h.edge.Fail(w, plugin.Errorf(plugin.CodeMethodNotAllowed,
			"This endpoint takes POST. With a session it takes DELETE and, but for /mcp, whose tools never change, GET."))
	}
}

func (h *Handler) identify(r *http.Request) (from client, err error) {
	if from.caller.Token, err = h.edge.AuthenticateMCP(r); err != nil {
		return from, err
	}
	from.caller.SessionID = r.Header.Get(headerOurSession)
	from.stateless, from.opensLinks = r.Header.Get(headerVersion) == statelessRevision, r.Header.Get(headerOpensLinks) == "1"
	if h.endpoint == single {
		from.pluginID = chi.URLParam(r, "id")
	}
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
	m := new(message)
	err = m.decode(body.Bytes(), h.endpoint)
	if fault, ok := errors.AsType[*jsonrpc.Error](err); ok {
		h.edge.JSON(w, http.StatusBadRequest, map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault})
		return
	}
	switch t := h.findTool(m.Params.Name); {
	case err != nil:
		// A batch, or another method's parameters: the SDK's to read.
	case from.stateless && m.Params.RequestState != "" && h.toRound(w, r, m.Params.RequestState, body.Bytes()):
		return
	case m.Method == methodCall && t != nil && m.isRegular(r.Header):
		edge.Recycle(body)
		h.call(w, r, from, t, m)
		return
	case h.endpoint == single && relayed[m.Method] != nil && m.isRegular(r.Header) && relayed[m.Method].exists(from):
		h.relay(w, r, from, m, body.Bytes())
		return
	case h.endpoint != fixed && m.Method == methodListen && from.stateless && m.isRegular(r.Header):
		h.streamToListener(w, r, from, m)
		return
	case m.Method == "" && from.session != nil && (m.Result != nil || m.Error != nil) && namesKnownRevision(r.Header):
		from.session.deliver(m)
		w.WriteHeader(http.StatusAccepted)
		return
	case m.Method == noticeCancelled && from.session != nil:
		from.session.cancel(m.Params.RequestID)
	case m.Method == "initialize":
		from.caller.Channel = cluster.Sign(h.node, newSessionID(m.Params.ClientInfo.Name, m.Params.Capabilities.abilities()))
		w.Header().Set(headerSession, from.caller.Channel)
	}
	if err := checkForSDK(body.Bytes()); err != nil {
		h.edge.Fail(w, err)
		return
	}
	h.serveBySDK(w, r, from, body.Bytes())
}
