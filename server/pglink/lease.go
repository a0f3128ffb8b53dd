package pglink

import (
	"context"
	"time"

	"plughost/domain/cluster"
)

const (
	// lease runs from the sending of a heartbeat. Notifications arrive in the order of their commits, so a node
	// that has dealt with everything up to its own heartbeat knows of every write that was committed before it was sent.
	lease = time.Second
	// catchUp is how long a request waits on a node that has the database but is behind.
	catchUp = 5 * time.Second
)

// age is a monotonic clock.
func (l *Link) age() time.Duration { return time.Since(l.born) }

// Lag is the age of the oldest write that the node may not have heard of.
func (l *Link) Lag() time.Duration { return l.age() - time.Duration(l.heardUpTo.Load()) }

// Outages counts the times that the node has lost the database.
func (l *Link) Outages() int { return int(l.outages.Load()) }

// IsCurrent implements cluster.Link.
func (l *Link) IsCurrent() bool {
	s := l.session.Load()
	return s != nil && int64(l.age()) < s.leasedUntil.Load()
}

// Current implements cluster.Link.
func (l *Link) Current(ctx context.Context) error {
	if l.IsCurrent() {
		return nil
	}
	patience := time.After(catchUp)
	for {
		changed := l.changed.next()
		if l.IsCurrent() {
			return nil
		}
		if l.session.Load() == nil {
			return cluster.ErrOutOfTouch
		}
		select {
		case <-changed:
		case <-patience:
			return cluster.ErrOutOfTouch
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// AwaitCurrent implements cluster.Link.
func (l *Link) AwaitCurrent(ctx context.Context) error {
	for {
		changed := l.changed.next()
		if l.IsCurrent() {
			return nil
		}
		select {
		case <-changed:
		case <-l.ctx.Done():
			return cluster.ErrOutOfTouch
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *session) renewLease(beatSent time.Duration) {
	s.leasedUntil.Store(int64(beatSent + lease))
	s.link.heardUpTo.Store(int64(beatSent))
	s.link.changed.raise()
}

// Settle implements cluster.Link. It waits for one lease at most: by then a node has caught up, or is not Current.
func (l *Link) Settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	s := l.session.Load()
	if s == nil {
		<-ctx.Done()
		return
	}
	s.settle(ctx)
}

// flush lets a node that stops be heard out.
func (s *session) flush(ctx context.Context) {
	s.mu.Lock()
	heard := len(s.peers) > 0
	s.mu.Unlock()
	if heard {
		s.settle(ctx)
	}
}

// settle waits for its own echo too, since only that shows which nodes had joined by then.
func (s *session) settle(ctx context.Context) {
	id := s.askToSettle()
	for {
		settled := s.settled.next()
		if s.hasSettled(id) {
			return
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return
		}
	}
}

// askToSettle shares a request that has not left yet, since one event may wake a thousand sockets.
func (s *session) askToSettle() (id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if outbox := s.work.outbox; len(outbox) > 0 && outbox[len(outbox)-1].Kind == kindSettle {
		return outbox[len(outbox)-1].ID
	}
	s.lastID++
	s.post(envelope{Kind: kindSettle, ID: s.lastID})
	return s.lastID
}

func (s *session) noteEcho(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.echoed = id
	s.settled.raise()
}

// hasSettled passes over a node whose lease has run out: only a heartbeat that follows the echo can renew that.
func (s *session) hasSettled(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		if p.settled < id && time.Since(p.lastBeat) < lease {
			return false
		}
	}
	return s.echoed >= id
}
