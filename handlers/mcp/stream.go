package mcp

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

const (
	noticePromptsChanged   = "notifications/prompts/list_changed"
	noticeResourcesChanged = "notifications/resources/list_changed"

	// maxStreams is for one token, and leaves room for many clients of many plugins.
	maxStreams = 1000
	// lastWords is how long a stream that is over may take to say so to a client that is not reading.
	lastWords = time.Second
)

// streams knows the streams that belong to no call, which would otherwise hold up the host's shutdown.
type streams struct {
	// hooked holds the servers that end them: a node has a second, for the requests of other nodes.
	hooked   sync.Map
	life     context.Context
	shutDown context.CancelFunc

	mu      sync.Mutex
	byToken map[string]int
}

func newStreams() *streams {
	s := &streams{byToken: map[string]int{}}
	s.life, s.shutDown = context.WithCancel(context.Background())
	return s
}

func (s *streams) count(tokenID string, change int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byToken[tokenID]+change > maxStreams {
		return false
	}
	if s.byToken[tokenID] += change; s.byToken[tokenID] == 0 {
		delete(s.byToken, tokenID)
	}
	return true
}

func (s *streams) endOnShutdown(r *http.Request, end func()) (stop func() bool) {
	server := r.Context().Value(http.ServerContextKey).(*http.Server)
	if _, known := s.hooked.LoadOrStore(server, true); !known {
		server.RegisterOnShutdown(s.shutDown)
	}
	return context.AfterFunc(s.life, end)
}

// stream is the life of one.
type stream struct {
	ctx context.Context
	end context.CancelFunc
}

// serveStream runs begin, which starts the flow of notifications, and returns the reply once the stream is over. It is nil if none was opened.
func (h *Handler) serveStream(w http.ResponseWriter, r *http.Request, from client, begin func(*stream, *reply)) *reply {
	token := from.caller.Token
	if !h.streams.count(token.ID, 1) {
		h.edge.Fail(w, plugin.Errorf(plugin.CodeRateLimited, "This token has %d streams open.", maxStreams))
		return nil
	}
	defer h.streams.count(token.ID, -1)

	ctx, end := context.WithCancel(r.Context())
	defer end()
	defer h.streams.endOnShutdown(r, end)()
	reply := newReply(w, nil)
	begin(&stream{ctx, end}, reply)
	select {
	case <-ctx.Done():
	case <-token.Revoked():
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(lastWords))
	reply.close()
	return reply
}

// listen is Gate.Listen. The other lists of a server that is unknown or switched off are empty, and so change with its tools.
func (h *Handler) listen(ctx context.Context, from client, hear func(method string, params jsontext.Value)) {
	allLists := false
	if h.endpoint == single {
		offering, err := h.gate.Offer(ctx, from.caller, from.pluginID)
		allLists = err != nil || offering.Unknown != nil
	}
	h.gate.Listen(ctx, from.caller, from.pluginID, func(method string, params jsontext.Value) {
		if hear(method, params); allLists && method == plugin.NoticeToolsChanged {
			hear(noticePromptsChanged, nil)
			hear(noticeResourcesChanged, nil)
		}
	})
}

// streamToSession serves the GET of the older revisions.
func (h *Handler) streamToSession(w http.ResponseWriter, r *http.Request, from client) {
	s := from.session
	var current *stream
	h.serveStream(w, r, from, func(opened *stream, reply *reply) {
		current = opened
		s.attach(opened)
		h.listen(opened.ctx, from, func(method string, params jsontext.Value) {
			switch able, level := s.wants(); method {
			case plugin.NoticeToolsChanged, noticePromptsChanged, noticeResourcesChanged:
				reply.notifyOnce(outgoing(nil, method, nil))
			case plugin.NoticeResourceUpdated:
				if s.follows(from.pluginID, text(members(params)["uri"])) {
					reply.notifyOnce(outgoing(nil, method, params))
				}
			case plugin.NoticeLog:
				if wantsLog(level, params) {
					reply.notify(outgoing(nil, method, params))
				}
			case noticeElicited:
				if able&canShowLink != 0 {
					reply.notify(outgoing(nil, method, params))
				}
			}
		})
		reply.beat()
	})
	s.detach(current)
}

// attach ends the stream before, since a notification may go to only one, and that one is most likely dead.
func (s *session) attach(opened *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stream != nil {
		s.stream.end()
	}
	if s.stream = opened; s.ended {
		opened.end()
	}
}

func (s *session) detach(ended *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stream == ended {
		s.stream = nil
		s.awaitStream()
	}
}
