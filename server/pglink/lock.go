package pglink

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"plughost/domain/cluster"
)

const (
	// lockRetry finds a lock whose release nobody announced, such as one of a node that ended before it had joined.
	lockRetry = time.Second
	// contest gives a node whose database has gone silent a second to stop what it had locked.
	contest = maxSilence + time.Second
)

// keyOf hashes a name into the key of an advisory lock. Two names that collide would only wait for each other.
func keyOf(space string, name ...string) int64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", space, name))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

type attempt struct {
	key  int64
	done chan struct{}
	got  bool
	err  error
}

type lock struct {
	session  *session
	key      int64
	released sync.Once
}

func (l *lock) Lost() <-chan struct{} { return l.session.ctx.Done() }

func (l *lock) Contested() time.Duration {
	return time.Duration(l.session.contestedUntil.Load()) - l.session.link.age()
}

// Uncontested is for a node that has found at its start that no other can have had a lock to keep.
func (l *Link) Uncontested() {
	if s := l.session.Load(); s != nil && l.Outages() == 0 {
		s.contestedUntil.Store(0)
	}
}

// findContest goes by the oldest connection of a node: any database before this one ended before that was made.
func (s *session) findContest(ctx context.Context) error {
	var oldest time.Duration
	err := s.conn.QueryRow(ctx, `
		SELECT coalesce(max(now() - backend_start), '0') FROM pg_stat_activity
		WHERE datname = current_database() AND starts_with(application_name, $1)`, namePrefix).Scan(&oldest)
	s.contestedUntil.Store(int64(s.link.age() + contest - oldest))
	return err
}

func (l *lock) Release() {
	l.released.Do(func() {
		s := l.session
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.claimed, l.key)
		s.work.releases = append(s.work.releases, l.key)
		// This node's own waiters hear of it with the others, so that none of them always comes first.
		s.post(envelope{Kind: kindFreed, ID: l.key})
		s.interrupt()
	})
}

// TryLock implements cluster.Link.
func (l *Link) TryLock(ctx context.Context, name ...string) (cluster.Lock, error) {
	s := l.session.Load()
	if s == nil {
		return nil, cluster.ErrOutOfTouch
	}
	return s.tryLock(ctx, keyOf("lock", name...))
}

// Lock implements cluster.Link. It waits through an outage of the database.
func (l *Link) Lock(ctx context.Context, name ...string) (cluster.Lock, error) {
	key := keyOf("lock", name...)
	for {
		var lost <-chan struct{}
		again := l.changed.next()
		if s := l.session.Load(); s != nil && s.ctx.Err() == nil {
			again, lost = s.freed(key), s.ctx.Done()
			if held, err := s.tryLock(ctx, key); held != nil || (err != nil && !errors.Is(err, cluster.ErrOutOfTouch)) {
				return held, err
			}
		}
		select {
		case <-again:
		case <-lost:
		case <-l.ctx.Done():
			return nil, cluster.ErrOutOfTouch
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryLock keeps the node's own callers apart itself, since PostgreSQL gives a connection the same lock again.
func (s *session) tryLock(ctx context.Context, key int64) (cluster.Lock, error) {
	s.mu.Lock()
	if s.claimed[key] {
		s.mu.Unlock()
		return nil, nil
	}
	a := &attempt{key: key, done: make(chan struct{})}
	s.claimed[key], s.work.attempts = true, append(s.work.attempts, a)
	s.interrupt()
	s.mu.Unlock()
	held, err := s.outcome(ctx, a)
	if err != nil && errors.Is(err, ctx.Err()) {
		go func() {
			if unwanted, _ := s.outcome(context.Background(), a); unwanted != nil {
				unwanted.Release()
			}
		}()
	}
	return held, err
}

func (s *session) outcome(ctx context.Context, a *attempt) (cluster.Lock, error) {
	select {
	case <-a.done:
		if !a.got {
			return nil, a.err
		}
		return &lock{session: s, key: a.key}, nil
	case <-s.ctx.Done():
		return nil, cluster.ErrOutOfTouch
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) tryLocks(attempts []*attempt) error {
	if len(attempts) == 0 {
		return nil
	}
	keys := make([]int64, len(attempts))
	for i, a := range attempts {
		keys[i] = a.key
	}
	got, refusal := s.keysWhere("pg_try_advisory_lock", keys)
	if refusal != nil {
		if s.conn.IsClosed() {
			return refusal
		}
		// The server's table of locks may be full. Those that the statement took before it failed outlast it.
		if err := s.unlock(keys); err != nil {
			return err
		}
		got, refusal = nil, fmt.Errorf("take an advisory lock (max_locks_per_transaction may be too low): %w", refusal)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range attempts {
		if a.got, a.err = got[a.key], refusal; !a.got {
			delete(s.claimed, a.key)
		}
		close(a.done)
	}
	return nil
}

func (s *session) unlock(keys []int64) (err error) {
	if len(keys) > 0 {
		_, err = s.keysWhere("pg_advisory_unlock", keys)
	}
	return err
}

// freed is closed when the lock is worth another try.
func (s *session) freed(key int64) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.awaited[key] == nil {
		s.awaited[key] = make(chan struct{})
	}
	return s.awaited[key]
}

func (s *session) retryLocks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wakeLockWaiters()
}

// The methods below need s.mu.

func (s *session) wakeLockWaiters() {
	for key := range s.awaited {
		s.wakeWaitersOf(key)
	}
}

func (s *session) wakeWaitersOf(key int64) {
	if freed := s.awaited[key]; freed != nil {
		close(freed)
		delete(s.awaited, key)
	}
}
