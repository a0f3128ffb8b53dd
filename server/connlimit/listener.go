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
	// stallTimeout is how long a client may take over a piece of a request or of a reply.
	stallTimeout = 30 * time.Second
	// maxUnsent is how much of large replies may wait for clients before those that have stalled lose their grace.
	maxUnsent = 512 << 20
	// shedShare makes room for many at once, so that a flood does not cost a sort for each connection.
	shedShare = 16
)

// pool is the connections of one server, on all of its listeners.
type pool struct {
	began     time.Time
	stall     time.Duration
	maxUnsent int64
	capacity  func() int
	unsent    atomic.Int64

	mu    sync.Mutex
	conns map[*conn]struct{}
}

type listener struct {
	net.Listener
	*pool
}

// Guard sets the server's limits, and keeps the ConnState that it has by then.
// Each of its listeners must pass through the result, under TLS if there is any.
func Guard(server *http.Server) func(net.Listener) net.Listener {
	return guard(server, &pool{stall: stallTimeout, maxUnsent: maxUnsent, capacity: capacity})
}

// capacity leaves a quarter of the descriptors to the database, plugins and outgoing requests.
func capacity() int { return int(min(maxConnections, descriptorLimit()/4*3)) }

func guard(server *http.Server, p *pool) func(net.Listener) net.Listener {
	p.began, p.conns = time.Now(), map[*conn]struct{}{}
	// net/http lifts this deadline once the body has been read, so a call may wait for longer.
	server.ReadTimeout, server.MaxHeaderBytes = p.stall, maxHeaderBytes
	next := server.ConnState
	server.ConnState = func(c net.Conn, state http.ConnState) {
		p.note(c, state)
		if next != nil {
			next(c, state)
		}
	}
	return func(inner net.Listener) net.Listener { return listener{inner, p} }
}

// now is never zero, which stands for "not".
func (p *pool) now() int64 { return int64(time.Since(p.began)) + 1 }

func (p *pool) note(c net.Conn, state http.ConnState) {
	if secure, is := c.(*tls.Conn); is {
		c = secure.NetConn()
	}
	if own, is := c.(*conn); is && (state == http.StateNew || state == http.StateIdle) {
		own.idleSince.Store(p.now())
	} else if is {
		own.idleSince.Store(0)
	}
}

// Accept makes room at the cost of connections that have no whole request, and hangs up on a newcomer only if all are busy.
func (l listener) Accept() (net.Conn, error) {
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
		c := newConn(inner, l.pool)
		l.mu.Lock()
		l.conns[c] = struct{}{}
		l.mu.Unlock()
		return c, nil
	}
}

func (p *pool) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.conns)
}

func (p *pool) all() []*conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.conns))
}

func (p *pool) forget(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, c)
}

// shedIdle closes those that have been without a whole request for the longest.
func (p *pool) shedIdle(most int) {
	type idler struct {
		conn  *conn
		since int64
	}
	var idle []idler
	for _, c := range p.all() {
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
func (p *pool) shedStalled() {
	for _, c := range p.all() {
		if c.blockedFor() > briefStall {
			_ = c.Close()
		}
	}
}
