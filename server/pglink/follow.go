package pglink

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// writesChannel is where the database's triggers announce.
	writesChannel = "plughost_writes"
	// reloadTimeout is far above the fetching of the largest package, and frees a reload whose connection hangs.
	reloadTimeout = 2 * time.Minute
	// reloadRetry is the time between attempts after a reload has failed.
	reloadRetry = 500 * time.Millisecond
	// maxKeysQueued is for one user and subject. Past it, one reload of them all replaces thousands of one each.
	maxKeysQueued = 32
)

var errBacklog = errors.New("this node has fallen too far behind the others")

type follower struct {
	subject cluster.Subject
	reload  func(context.Context, cluster.Write) error
	ahead   bool
}

// queuedWrite is a reload that has not begun, and so will also see what the next like it announces.
type queuedWrite struct {
	follower int
	write    cluster.Write
}

// whole is the reload of all that the user has of the subject.
func (q queuedWrite) whole() queuedWrite {
	return queuedWrite{q.follower, cluster.Write{User: q.write.User}}
}

// Follow implements cluster.Link.
func (l *Link) Follow(subject cluster.Subject, reload func(context.Context, cluster.Write) error) {
	l.followers = append(l.followers, follower{subject: subject, reload: reload})
}

// FollowAhead implements cluster.Link.
func (l *Link) FollowAhead(subject cluster.Subject, reload func(context.Context, cluster.Write) error) {
	l.followers = append(l.followers, follower{subject: subject, reload: reload, ahead: true})
}

// Doubt is for a write of this node's whose commit was not acknowledged: if it was stored, memory has missed it.
// Everything is read again at once, and when a commit that was still on its way has surely ended.
func (l *Link) Doubt() {
	reloadAll := func() {
		if s := l.session.Load(); s != nil && l.started.Load() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.queueFullReload()
		}
	}
	reloadAll()
	time.AfterFunc(serverPatience, reloadAll)
}

// The methods below need s.mu, but for reload.

func (s *session) queueFullReload() {
	for i := range s.link.followers {
		s.queueReload(queuedWrite{follower: i})
	}
}

// deliver runs job once all that was heard before it has been dealt with.
func (s *session) deliver(size int, job func()) {
	if !s.inOrder.push(size, job) {
		s.end(errBacklog)
	}
}

func (s *session) receiveWrite(payload string) {
	var announced struct {
		Origin  cluster.Node    `json:"origin"`
		Subject cluster.Subject `json:"subject"`
		User    plugin.UserID   `json:"user"`
		Key     string          `json:"key"`
	}
	if json.Unmarshal([]byte(payload), &announced) != nil || announced.Origin == s.link.Self() {
		return
	}
	for i, f := range s.link.followers {
		if f.subject == announced.Subject {
			s.queueReload(queuedWrite{i, cluster.Write{User: announced.User, Key: announced.Key}})
		}
	}
}

func (s *session) queueReload(q queuedWrite) {
	whole := q.whole()
	if s.queuedFor[whole] >= maxKeysQueued {
		q = whole
	}
	if s.queued[q] {
		return
	}
	s.queued[q] = true
	s.queuedFor[whole]++
	if !s.link.followers[q.follower].ahead {
		s.deliver(0, func() { s.reload(q) })
		return
	}
	done := make(chan struct{})
	// If it is full, so is the other, which waits for it.
	s.ahead.push(0, func() {
		defer close(done)
		s.reload(q)
	})
	s.deliver(0, func() {
		select {
		case <-done:
		case <-s.ctx.Done():
		}
	})
}

// reload keeps its lane, and with it the next heartbeat, until it has succeeded.
func (s *session) reload(q queuedWrite) {
	s.mu.Lock()
	delete(s.queued, q)
	whole := q.whole()
	if s.queuedFor[whole]--; s.queuedFor[whole] == 0 {
		delete(s.queuedFor, whole)
	}
	s.mu.Unlock()
	f := s.link.followers[q.follower]
	for write := q.write; ; write = (cluster.Write{}) {
		ctx, cancel := context.WithTimeout(s.ctx, reloadTimeout)
		err := f.reload(ctx, write)
		cancel()
		if err == nil || s.ctx.Err() != nil {
			return
		}
		s.leasedUntil.Store(0)
		s.link.options.Log.Warn("could not read what another node changed; refusing requests until it can", "subject", f.subject, "error", err)
		if !pause(s.ctx, reloadRetry) {
			return
		}
	}
}
