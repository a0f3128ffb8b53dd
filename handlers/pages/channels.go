package pages

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/handlers/edge"
)

const (
	channelsPath = hostPrefix + "channels"
	// maxMessage is several times the largest request to an endpoint. The injected script knows it too.
	maxMessage = 256 << 10
	// A page that posts faster than this is read more slowly, so that it cannot keep the script from its calls.
	messagesPerSecond = 200
	// maxListeners is more pages of one plugin than a person has open.
	maxListeners = 16
	// Past these, a page that is not reading misses messages.
	maxQueuedMessages = 1024
	maxQueuedBytes    = 4 << 20
)

// channels holds the sockets that join pages' BroadcastChannels to the entry script's. Pages hear one another
// through the browser alone. A message may hold a credential, so none is logged or kept.
type channels struct {
	// open knows the nodes on which a site has pages, and courier takes the script's messages there.
	open    cluster.Presence[site]
	courier cluster.Courier[broadcast]

	mu        sync.Mutex
	listeners map[site][]*listener
}

type site struct {
	User         plugin.UserID
	Installation string
}

func siteOf(scope setup.Scope) site { return site{scope.User, scope.Plugin.Installation} }

type listener struct {
	queue  chan jsontext.Value
	queued atomic.Int64 // in bytes
}

func (c *channels) join(at site) (*listener, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.listeners[at]) >= maxListeners {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "%d pages of this plugin are open already.", maxListeners)
	}
	if c.listeners == nil {
		c.listeners = map[site][]*listener{}
	}
	l := &listener{queue: make(chan jsontext.Value, maxQueuedMessages)}
	c.listeners[at] = append(c.listeners[at], l)
	c.open.Enter(at)
	return l, nil
}

func (c *channels) leave(at site, l *listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open.Leave(at)
	c.listeners[at] = slices.DeleteFunc(c.listeners[at], func(other *listener) bool { return other == l })
	if len(c.listeners[at]) == 0 {
		delete(c.listeners, at)
	}
}

// ToPages implements broker.Channels.
func (s *Sites) ToPages(scope setup.Scope, message jsontext.Value) {
	if size := len(message); size > maxMessage {
		s.edge.Log.Debug("dropped a broadcast past the size limit", "plugin", scope.Plugin.ID, "bytes", size)
		return
	}
	b := broadcast{siteOf(scope), message}
	s.channels.deliver(b)
	s.channels.courier.Send(s.channels.open.Elsewhere(b.To), b)
}

func (c *channels) deliver(b broadcast) {
	size := int64(len(b.Message))
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.listeners[b.To] {
		if len(l.queue) < cap(l.queue) && l.queued.Load()+size <= maxQueuedBytes {
			l.queued.Add(size)
			l.queue <- b.Message
		}
	}
}

// serveSocket counts a page among the open ones of its plugin for as long as serve runs.
func (s *Sites) serveSocket(w http.ResponseWriter, v visit, readLimit int64, serve func(*websocket.Conn, *listener)) {
	if !strings.EqualFold(v.Header.Get("Upgrade"), "websocket") {
		s.edge.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "This route is a WebSocket."))
		return
	}
	// Joined first, so that a page whose handshake has ended misses nothing.
	l, err := s.channels.join(siteOf(v.scope))
	if err != nil {
		s.edge.Fail(w, err)
		return
	}
	defer s.channels.leave(siteOf(v.scope), l)
	if s.node != nil {
		s.node.Settle(v.Context())
	}
	conn, err := s.edge.Upgrade(w, v.Request)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(readLimit)
	serve(conn, l)
}

// serveChannels serves one page's BroadcastChannels until either end closes the socket, or its capability ends.
func (s *Sites) serveChannels(w http.ResponseWriter, v visit) {
	s.serveSocket(w, v, maxMessage, func(conn *websocket.Conn, l *listener) {
		var writer sync.WaitGroup
		defer writer.Wait()
		ctx, cancel := context.WithCancel(v.lease.life)
		defer cancel()
		writer.Go(func() {
			defer cancel()
			l.toPage(ctx, conn)
		})
		s.toScript(ctx, conn, v.lease)
	})
}

func (l *listener) toPage(ctx context.Context, conn *websocket.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case message := <-l.queue:
			l.queued.Add(-int64(len(message)))
			if conn.Write(ctx, websocket.MessageText, message) != nil {
				return
			}
		}
	}
}

func (s *Sites) toScript(ctx context.Context, conn *websocket.Conn, l *lease) {
	pace := rate.NewLimiter(messagesPerSecond, messagesPerSecond)
	for pace.Wait(ctx) == nil {
		kind, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var posted struct {
			Channel *string `json:"channel"`
		}
		if kind != websocket.MessageText || !utf8.Valid(message) || edge.Decode(message, &posted) != nil || posted.Channel == nil {
			_ = conn.Close(websocket.StatusUnsupportedData, "a message is a JSON object with a channel and data")
			return
		}
		// As in a browser, the sender does not learn whether anyone heard it.
		if instance, err := s.instanceFor(ctx, l); err == nil {
			instance.Send("broadcast", message)
			instance.Release()
		}
	}
}
