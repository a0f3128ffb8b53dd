// Package connlimit bounds what clients can hold of an HTTP server before, or apart from, any handler:
// connections, headers, the time for a request to arrive, and replies that nobody reads.
package connlimit

import (
	"cmp"
	"crypto/tls"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections leaves room for others beside a token that holds all it may.
	maxConnections = 30_000
	// maxHeaderBytes is far above the cookies that a browser gathers for localhost.
	maxHeaderBytes = 128 << 10
	// stallTimeout is how long a request may take to arrive, unless its handler allows more, and a client to take a piece of a reply.
	stallTimeout = 30 * time.Second
	// maxUnsent is how much of large replies may wait for clients before those that have stalled lose their grace.
	maxUnsent = 512 << 20
	// shedShare makes room for many at once, so that a flood does not cost a sort for each connection.
	shedShare = 16
)

type listener struct {
	net.Listener
	began     time.Time
	stall     time.Duration
	maxUnsent int64
	capacity  func() int
	unsent    atomic.Int64

	mu    sync.Mutex
	conns map[*conn]struct{}
}

// Guard sets the server's limits and returns the listener to serve on, under TLS if there is any.
// It keeps the ConnState that the server has by then.
func Guard(server *http.Server, inner net.Listener) net.Listener {
	return guard(server, &listener{Listener: inner, stall: stallTimeout, maxUnsent: maxUnsent, capacity: capacity})
}

// capacity leaves a quarter of the descriptors to the database, plugins and outgoing requests.
func capacity() int { return int(min(maxConnections, descriptorLimit()/4*3)) }

func guard(server *http.Server, l *listener) *listener {
	l.began, l.conns = time.Now(), map[*conn]struct{}{}
	// net/http lifts this deadline once the body has been read, so a call may wait for longer.
	server.ReadTimeout, server.MaxHeaderBytes = l.stall, maxHeaderBytes
	next := server.ConnState
	server.ConnState = func(c net.Conn, state http.ConnState) {
		l.note(c, state)
		if next != nil {
			next(c, state)
		}
	}
	return l
}

// now is never zero, which stands for "not".
func (l *listener) now() int64 { return int64(time.Since(l.began)) + 1 }

func (l *listener) note(c net.Conn, state http.ConnState) {
	if secure, is := c.(*tls.Conn); is {
		c = secure.NetConn()
	}
	if own, is := c.(*conn); is && (state == http.StateNew || state == http.StateIdle) {
		own.idleSince.Store(l.now())
	} else if is {
		own.idleSince.Store(0)
	}
}

// Accept makes room at the cost of connections that have no whole request, and hangs up on a newcomer only if all are busy.
func (l *listener) Accept() (net.Conn, error) {
	for {
		inner, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		limit := l.capacity()
		if l.count() >= limit {
			l.shedIdle(limit/shedShare + 1)
		}
		if l.count() >= limit {
			_ = inner.Close()
			continue
		}
		c := newConn(inner, l)
		l.mu.Lock()
		l.conns[c] = struct{}{}
		l.mu.Unlock()
		return c, nil
	}
}

func (l *listener) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

func (l *listener) all() []*conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.conns))
}

func (l *listener) forget(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, c)
}

// shedIdle closes those that have been without a whole request for the longest.
func (l *listener) shedIdle(most int) {
	type idler struct {
		conn  *conn
		since int64
	}
	var idle []idler
	for _, c := range l.all() {
		if since := c.unusedSince(); since != 0 {
			idle = append(idle, idler{c, since})
		}
	}
	slices.SortFunc(idle, func(x, y idler) int { return cmp.Compare(x.since, y.since) })
	for _, oldest := range idle[:min(most, len(idle))] {
		if oldest.conn.unusedSince() == oldest.since {
			_ = oldest.conn.Close()
		}
	}
}

// shedStalled closes those whose client has taken nothing for a moment.
func (l *listener) shedStalled() {
	for _, c := range l.all() {
		if c.blockedFor() > briefStall {
			_ = c.Close()
		}
	}
}
