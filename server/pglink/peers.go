package pglink

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"plughost/domain/cluster"
)

// namePrefix begins the application_name of a node's connection, which goes on with its name and its address.
// It is short because PostgreSQL keeps 63 bytes, and an IPv6 address with its port takes 47.
const namePrefix = "ph "

// peer is another node, from one meeting until it leaves or is met again.
type peer struct {
	node    cluster.Node
	address string
	ctx     context.Context
	gone    context.CancelFunc
	// The session's mu guards these: the last Settle that need not wait for it, and when its latest heartbeat came.
	settled  int64
	lastBeat time.Time
}

func aliveKey(node cluster.Node) int64 { return keyOf("node", string(node)) }

// Others implements cluster.Link.
func (l *Link) Others() []cluster.Node {
	s := l.session.Load()
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.peerNames)
}

// OnMeet implements cluster.Link.
func (l *Link) OnMeet(listener func(cluster.Node)) { l.onMeet = append(l.onMeet, listener) }

// OnLeave implements cluster.Link.
func (l *Link) OnLeave(listener func(cluster.Node)) { l.onLeave = append(l.onLeave, listener) }

func notify(listeners []func(cluster.Node), node cluster.Node) {
	for _, listener := range listeners {
		listener(node)
	}
}

// peer returns nil for a node that is not known to be alive.
func (l *Link) peer(node cluster.Node) (*session, *peer) {
	s := l.session.Load()
	if s == nil {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s, s.peers[node]
}

// join listens before it reads anything, so that no write and no node falls between the two.
func (s *session) join() error {
	s.mu.Lock()
	s.queueFullReload()
	s.mu.Unlock()
	self := s.link.Self()
	ownPrefix := namePrefix + string(self) + " "
	for _, step := range []struct {
		query string
		args  []any
	}{
		// The server may not have noticed yet that this node gave its last connection up.
		{`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE starts_with(application_name, $1)`, []any{ownPrefix}},
		{`LISTEN ` + writesChannel + `; LISTEN ` + messagesChannel, nil},
		{`SELECT set_config('application_name', $1, false), pg_advisory_lock($2)`, []any{ownPrefix + s.link.direct.address, aliveKey(self)}},
	} {
		if _, err := s.conn.Exec(s.ctx, step.query, step.args...); err != nil {
			return err
		}
	}
	rows, _ := s.conn.Query(s.ctx, `
		SELECT application_name FROM pg_stat_activity
		WHERE datname = current_database() AND starts_with(application_name, $1) AND pid <> pg_backend_pid()`, namePrefix)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joined = true
	s.sayHello()
	s.delivering.Go(func() { s.inOrder.run(s.ctx) })
	s.delivering.Go(func() { s.ahead.run(s.ctx) })
	for _, name := range names {
		if node, address, _ := strings.Cut(strings.TrimPrefix(name, namePrefix), " "); cluster.Node(node) != self {
			s.meet(cluster.Node(node), address)
		}
	}
	return nil
}

// dropEndedPeers finds a node ended if its lock can be had. With no peers it still keeps the connection from idling.
func (s *session) dropEndedPeers() error {
	s.mu.Lock()
	peers := slices.Collect(maps.Values(s.peers))
	s.mu.Unlock()
	keys := make([]int64, len(peers))
	for i, p := range peers {
		keys[i] = aliveKey(p.node)
	}
	free, err := s.keysWhere("pg_try_advisory_xact_lock_shared", keys)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, p := range peers {
		// One that said hello during the query is another peer by now.
		if free[keys[i]] && s.peers[p.node] == p {
			s.drop(p)
			s.wakeLockWaiters()
		}
	}
	return err
}

// The methods below need s.mu.

func (s *session) sayHello() { s.post(envelope{Kind: kindHello, Address: s.link.direct.address}) }

func (s *session) meet(node cluster.Node, address string) {
	if known := s.peers[node]; known != nil {
		s.drop(known)
	}
	p := &peer{node: node, address: address, settled: s.echoed, lastBeat: time.Now()}
	p.ctx, p.gone = context.WithCancel(s.ctx)
	s.peers[node] = p
	s.peerNames = slices.Sorted(maps.Keys(s.peers))
	s.deliver(0, func() {
		s.introduced = append(s.introduced, node)
		notify(s.link.onMeet, node)
	})
}

func (s *session) drop(p *peer) {
	p.gone()
	delete(s.peers, p.node)
	s.peerNames = slices.Sorted(maps.Keys(s.peers))
	s.settled.raise()
	s.deliver(0, func() {
		s.introduced = slices.DeleteFunc(s.introduced, func(node cluster.Node) bool { return node == p.node })
		notify(s.link.onLeave, p.node)
	})
}
