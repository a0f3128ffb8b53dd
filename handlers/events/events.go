// Package events serves /v1/events, the WebSocket on which clients follow cards and plugins.
package events

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"plughost/domain/event"
	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

const (
	subprotocol = "plughost"
	// tokenSubprotocol carries the token of a browser, which cannot set a header.
	tokenSubprotocol = "bearer."
)

// follower is who is at the other end of a stream.
type follower struct {
	token *permission.Token
	// shutOut is nil unless the follower is a page of another origin.
	shutOut <-chan struct{}
}

// Handler streams events. http.Server.Shutdown does not know its connections; Close does.
type Handler struct {
	edge  *edge.Edge
	board *interaction.Board

	stopping context.Context
	stop     context.CancelFunc
	// streams is read-locked by each connection, so that Close can wait for them all.
	streams sync.RWMutex
}

// New returns the handler.
func New(e *edge.Edge, board *interaction.Board) *Handler {
	h := &Handler{edge: e, board: board}
	h.stopping, h.stop = context.WithCancel(context.Background())
	return h
}

// Close sends each client the events that are due and a close frame, and waits for that, for lastWords at most.
func (h *Handler) Close() {
	h.stop()
	h.streams.Lock()
	defer h.streams.Unlock()
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for offered := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if value, found := strings.CutPrefix(strings.TrimSpace(offered), tokenSubprotocol); found {
			r.Header.Set("Authorization", "Bearer "+value)
		}
	}
	token, err := h.edge.Authenticate(r, permission.Owner, permission.Viewer, permission.Card)
	var embedder *permission.AllowedOrigin
	if err == nil {
		embedder, err = h.edge.Embedder(r, token.User)
	}
	if embedder != nil && token.Role == permission.Viewer {
		err = plugin.Errorf(plugin.CodePermissionDenied, "A page of another origin cannot follow events with a viewer token.")
	}
	if err == nil && !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		err = plugin.Errorf(plugin.CodeInvalidRequest, "This route is a WebSocket.")
	}
	if err == nil {
		err = token.Enter(permission.Following)
	}
	if err != nil {
		h.edge.Fail(w, err)
		return
	}
	defer token.Leave(permission.Following)
	peer := follower{token: token}
	if embedder != nil {
		peer.shutOut = embedder.Removed()
	}
	h.streams.RLock()
	defer h.streams.RUnlock()
	// Subscribed first, so that a client whose handshake has ended counts as watching.
	subscription, leave := h.follow(peer, r.URL.Query().Get("session"))
	defer leave()
	conn, err := h.edge.Upgrade(w, r, subprotocol)
	if err != nil {
		return
	}
	(&stream{conn: conn, authority: h.edge.Authority, peer: peer, subscription: subscription, leave: leave}).run(h.stopping)
}

// follow keeps all but the cards from a card token, and from another origin whatever token it holds.
func (h *Handler) follow(peer follower, sessionID string) (subscription *event.Subscription, leave func()) {
	user, viewer := peer.token.User, peer.token.Role == permission.Viewer
	if !viewer && (peer.token.Role == permission.Card || peer.shutOut != nil || sessionID != "") {
		return h.board.FollowCards(user, sessionID)
	}
	subscription = h.board.Follow(user, viewer)
	return subscription, subscription.Close
}
