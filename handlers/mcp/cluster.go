package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"plughost/domain/cluster"
	"plughost/handlers/edge"
)

// Join lets a client reach any node: the id of a session, and the state of a round, name the node that holds it.
// It comes before Direct and Single.
func (h *Handler) Join(node edge.Node) { h.node, h.rounds.link = node, node }

// toSession serves a request whose session another node holds, and reports whether this one is such.
func (h *Handler) toSession(w http.ResponseWriter, r *http.Request) bool {
	id := r.Header.Get(headerSession)
	holder, alive := cluster.Holder(h.node, id)
	if holder != "" && !alive {
		// As across a restart of a personal install, it carries on: many clients do not begin another after a 404.
		holder = cluster.Heir(h.node, id)
	}
	if holder == "" || r.Header.Get(headerVersion) == statelessRevision {
		return false
	}
	switch _, err := h.edge.AuthenticateMCP(r); {
	case err != nil:
		h.edge.FailMCP(w, r, err)
	case r.Method == http.MethodGet:
		ctx, end := context.WithCancel(r.Context())
		defer end()
		defer h.streams.endOnShutdown(r, end)()
		h.node.Forward(holder, w, r.WithContext(ctx))
	default:
		h.node.Forward(holder, w, r)
	}
	return true
}

// toRound hands on a request that continues a call of another node's. If that has ended, this one knows no such state.
func (h *Handler) toRound(w http.ResponseWriter, r *http.Request, state string, body []byte) bool {
	holder, alive := cluster.Holder(h.node, state)
	if alive {
		r = r.WithContext(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		h.node.Forward(holder, w, r)
	}
	return alive
}
