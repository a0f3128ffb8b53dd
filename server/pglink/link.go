// Package pglink joins the nodes of a host through PostgreSQL. Each has one connection, on which it listens, notifies
// and holds its advisory locks. A node is alive for as long as that connection holds the lock of its name.
package pglink

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"plughost/domain/cluster"
)

const (
	// redial is the time between attempts to get back to the database.
	redial = 200 * time.Millisecond
	// farewell is how long a stopping node has to send what it has still to say.
	farewell = time.Second
)

// Options are what a node needs to join the others.
type Options struct {
	Self     cluster.Node
	Database *pgx.ConnConfig
	// Secret is a key that all nodes derive from the vault key.
	Secret []byte
	// Addr is where the others reach this node. Empty means any port of the address from which it reaches the database.
	Addr string
	Log  *slog.Logger
	// Fail answers a request that could not be forwarded.
	Fail func(http.ResponseWriter, error)
	// Prepare, if set, is given the server that other nodes reach, before it serves.
	Prepare func(*http.Server)
}

// Link implements cluster.Link.
type Link struct {
	options Options
	sealer  sealer
	direct  *direct
	born    time.Time

	// These are set while the host is being wired.
	followers []follower
	listeners map[string][]func(cluster.Node, jsontext.Value)
	answerers map[string]answerer
	onMeet    []func(cluster.Node)
	onLeave   []func(cluster.Node)

	started atomic.Bool
	// session is nil while the database is out of reach.
	session atomic.Pointer[session]
	// changed is raised when the session or its lease has.
	changed signal
	outages atomic.Int64
	// heardUpTo is when the latest heartbeat that has been dealt with was sent, as a time since the link's birth.
	heardUpTo atomic.Int64

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

var _ cluster.Link = (*Link)(nil)

// Open connects. Locks work from here on, and all else after Start. The caller must Close the link.
func Open(ctx context.Context, options Options) (*Link, error) {
	l := &Link{
		options: options, sealer: sealer{options.Secret}, born: time.Now(),
		listeners: map[string][]func(cluster.Node, jsontext.Value){}, answerers: map[string]answerer{},
	}
	l.ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	first, err := l.connect(ctx)
	if err != nil {
		l.stop()
		return nil, fmt.Errorf("connect to the other nodes: %w", err)
	}
	if l.direct, err = listenDirectly(l, first.conn.PgConn().Conn().LocalAddr()); err != nil {
		l.stop()
		first.close()
		return nil, err
	}
	l.session.Store(first)
	l.running.Go(func() { l.stayConnected(first) })
	return l, nil
}

// Start joins the others, and returns once every follower has reloaded. Forwarded requests are served as front serves its own.
func (l *Link) Start(ctx context.Context, front *http.Server) error {
	if l.options.Prepare != nil {
		l.options.Prepare(l.direct.server)
	}
	l.direct.serve(front)
	l.started.Store(true)
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	if err := l.AwaitCurrent(ctx); err != nil {
		return fmt.Errorf("join the other nodes: %w", err)
	}
	return nil
}

// Close leaves the others, and frees every lock.
func (l *Link) Close() {
	ctx, cancel := context.WithTimeout(l.ctx, farewell)
	defer cancel()
	if s := l.session.Load(); s != nil {
		s.flush(ctx)
	}
	l.stop()
	l.direct.close()
	l.running.Wait()
}

// Self implements cluster.Link.
func (l *Link) Self() cluster.Node { return l.options.Self }

func (l *Link) stayConnected(s *session) {
	for s != nil {
		s.end(s.run())
		l.session.Store(nil)
		l.changed.raise()
		s.close()
		if l.ctx.Err() != nil {
			return
		}
		l.outages.Add(1)
		l.options.Log.Warn("lost the database; refusing requests until it is back", "error", context.Cause(s.ctx))
		for _, node := range s.introduced {
			notify(l.onLeave, node)
		}
		if s = l.reconnect(); s != nil {
			l.options.Log.Info("the database is back")
			l.session.Store(s)
			l.changed.raise()
		}
	}
}

// reconnect returns nil once the link is closed.
func (l *Link) reconnect() *session {
	for pause(l.ctx, redial) {
		if s, err := l.connect(l.ctx); err == nil {
			return s
		}
	}
	return nil
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// signal wakes all who wait. They call next before they look at what it is about.
type signal struct {
	mu     sync.Mutex
	raised chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}
