package pglink

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"

	"plughost/domain/cluster"
)

const (
	// messagesChannel is where nodes speak. Being one channel on one connection, it keeps their order among the writes.
	messagesChannel = "plughost_messages"
	// maxOutbox bounds the bytes that wait for the database.
	maxOutbox = 32 << 20
)

type kind string

const (
	kindHello    kind = "hello"
	kindBeat     kind = "beat"
	kindSettle   kind = "settle"
	kindSettled  kind = "settled"
	kindFreed    kind = "freed"
	kindTell     kind = "tell"
	kindQuestion kind = "question"
	kindAnswer   kind = "answer"
)

type envelope struct {
	Kind kind `json:"kind"`
	// To is empty for all.
	To cluster.Node `json:"to,omitzero"`
	// ID is the number of a question or a Settle, the time of a heartbeat, or the key of a lock.
	ID      int64  `json:"id,omitzero"`
	Address string `json:"address,omitzero"`
	Topic   string `json:"topic,omitzero"`
	Body    []byte `json:"body,omitzero"`
	Fault   *fault `json:"fault,omitzero"`
}

// Tell implements cluster.Link.
func (l *Link) Tell(topic string, message jsontext.Value) {
	if s := l.session.Load(); s != nil {
		s.send(envelope{Kind: kindTell, Topic: topic, Body: message})
	}
}

// Hear implements cluster.Link.
func (l *Link) Hear(topic string, listener func(from cluster.Node, message jsontext.Value)) {
	l.listeners[topic] = append(l.listeners[topic], listener)
}

func (s *session) send(e envelope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A node that comes later is told everything when it is met.
	if e.Kind != kindTell || len(s.peers) > 0 {
		s.post(e)
	}
}

// post needs s.mu.
func (s *session) post(e envelope) {
	if !s.joined {
		return
	}
	if s.work.outboxBytes > maxOutbox {
		s.link.options.Log.Warn("dropped messages that the database did not take in time; meeting the other nodes again")
		s.work.outbox, s.work.outboxBytes = nil, 0
		s.sayHello()
		for _, p := range slices.Collect(maps.Values(s.peers)) {
			s.meet(p.node, p.address)
		}
	}
	s.work.outbox = append(s.work.outbox, e)
	s.work.outboxBytes += len(e.Body) + overhead
	s.interrupt()
}

// notify sends a batch in one transaction, so that its fragments arrive together, in order, or not at all.
func (s *session) notify(batch []envelope) error {
	if len(batch) == 0 {
		return nil
	}
	payloads, err := s.link.sealer.seal(s.link.Self(), batch)
	if err == nil {
		_, err = s.conn.Exec(s.ctx, `SELECT count(pg_notify($1, payload)) FROM unnest($2::text[]) AS payload`, messagesChannel, payloads)
	}
	return err
}

// receive runs inside the connection's reads, so it only queues.
func (s *session) receive(n *pgconn.Notification) {
	if n.Channel == writesChannel {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.receiveWrite(n.Payload)
		return
	}
	sender, rest, _ := strings.Cut(n.Payload, " ")
	if fragment, more := strings.CutPrefix(rest, markMore); more {
		s.fragments = append(s.fragments, fragment...)
		return
	}
	batch, err := s.link.sealer.open(cluster.Node(sender), append(s.fragments, strings.TrimPrefix(rest, markLast)...))
	s.fragments = nil
	if err != nil {
		s.link.options.Log.Warn("ignored a notification that no node of this host sent")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range batch {
		if e.To == "" || e.To == s.link.Self() {
			s.receiveEnvelope(cluster.Node(sender), e)
		}
	}
}

// receiveEnvelope needs s.mu.
func (s *session) receiveEnvelope(from cluster.Node, e envelope) {
	switch own := from == s.link.Self(); {
	case e.Kind == kindFreed:
		s.wakeWaitersOf(e.ID)
	case own && e.Kind == kindBeat:
		s.deliver(0, func() { s.renewLease(time.Duration(e.ID)) })
	case own && e.Kind == kindSettle:
		s.deliver(0, func() { s.noteEcho(e.ID) })
	case own:
	case e.Kind == kindHello:
		s.meet(from, e.Address)
	case s.peers[from] != nil:
		s.receiveFromPeer(s.peers[from], e)
	}
}

func (s *session) receiveFromPeer(from *peer, e envelope) {
	switch e.Kind {
	case kindBeat:
		from.lastBeat = time.Now()
	case kindSettle:
		s.deliver(0, func() { s.sendTo(from, envelope{Kind: kindSettled, ID: e.ID}) })
	case kindSettled:
		from.settled = max(from.settled, e.ID)
		s.settled.raise()
	case kindTell:
		s.deliver(len(e.Body), func() {
			for _, listener := range s.link.listeners[e.Topic] {
				listener(from.node, e.Body)
			}
		})
	case kindQuestion:
		s.deliver(len(e.Body), func() { s.link.running.Go(func() { s.answer(from, e) }) })
	case kindAnswer:
		if asker := s.asking[e.ID]; asker != nil {
			delete(s.asking, e.ID)
			s.deliver(len(e.Body), func() { asker <- reply{Body: e.Body, Fault: e.Fault} })
		}
	default:
	}
}

// sendTo says nothing to a peer that has been met again since: it would be an answer to nothing that it has asked.
func (s *session) sendTo(p *peer, e envelope) {
	if e.To = p.node; p.ctx.Err() == nil {
		s.send(e)
	}
}
