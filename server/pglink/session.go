package pglink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"plughost/domain/cluster"
)

const (
	// beatInterval is how often a node renews its lease and looks whether the others still hold their locks.
	beatInterval = 250 * time.Millisecond
	// maxSilence is how long a node goes without an answer before it gives up its connection, and its locks with it.
	maxSilence = 10 * time.Second
	// serverPatience is when PostgreSQL ends a silent connection. It is later, so that a lock is lost before it is free.
	serverPatience = 15 * time.Second
)

var errSilent = errors.New("the database has not answered for " + maxSilence.String())

// session is one connection and all that ends with it. Only run uses the connection.
type session struct {
	link *Link
	conn *pgx.Conn
	ctx  context.Context
	end  context.CancelCauseFunc

	// leasedUntil and contestedUntil are times since the link's birth.
	leasedUntil, contestedUntil atomic.Int64
	// inOrder takes everything that is heard, and ahead the revocations.
	inOrder, ahead lane
	delivering     sync.WaitGroup
	// introduced belongs to inOrder: the nodes that listeners have met, and not seen leave.
	introduced []cluster.Node
	// fragments belongs to run: the part of a batch that has arrived.
	fragments []byte
	// settled is raised when a Settle may have less to wait for.
	settled signal

	mu sync.Mutex
	// interrupt ends run's wait for notifications.
	interrupt context.CancelFunc
	joined    bool
	work      work
	peers     map[cluster.Node]*peer
	// peerNames are the keys of peers, in order, which every call asks for.
	peerNames []cluster.Node
	// lastID numbers questions and Settles. echoed is the last Settle that has come back from the database.
	lastID, echoed int64
	asking         map[int64]chan reply
	// queued are the reloads that have not begun, and queuedFor counts them by their whole.
	queued    map[queuedWrite]bool
	queuedFor map[queuedWrite]int
	// claimed are the locks that are held or being tried, and awaited those that somebody waits for.
	claimed map[int64]bool
	awaited map[int64]chan struct{}
}

// work is what waits for the connection.
type work struct {
	releases    []int64
	attempts    []*attempt
	outbox      []envelope
	outboxBytes int
}

func (l *Link) connect(ctx context.Context) (*session, error) {
	s := &session{
		link: l, interrupt: func() {}, peers: map[cluster.Node]*peer{}, asking: map[int64]chan reply{},
		queued: map[queuedWrite]bool{}, queuedFor: map[queuedWrite]int{},
		claimed: map[int64]bool{}, awaited: map[int64]chan struct{}{},
	}
	config := l.options.Database.Copy()
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { s.receive(n) }
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	// Nothing that this connection commits is stored, so it need not wait for the disk.
	_, err = conn.Exec(ctx, fmt.Sprintf(`SET idle_session_timeout = %d; SET tcp_user_timeout = %[1]d; SET synchronous_commit = off`,
		serverPatience.Milliseconds()))
	if s.conn = conn; err == nil {
		err = s.findContest(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	s.ctx, s.end = context.WithCancelCause(l.ctx)
	return s, nil
}

// close follows the end of ctx.
func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	_ = s.conn.Close(ctx)
	s.delivering.Wait()
}

// run returns why the connection is no longer of use.
func (s *session) run() error {
	watchdog := time.AfterFunc(maxSilence, func() { s.end(errSilent) })
	defer watchdog.Stop()
	var nextBeat, nextRetry time.Time
	for {
		now := time.Now()
		if !now.Before(nextRetry) {
			nextRetry = now.Add(lockRetry)
			s.retryLocks()
		}
		if !s.joined && s.link.started.Load() {
			if err := s.join(); err != nil {
				return err
			}
			nextBeat = now
		}
		if !now.Before(nextBeat) {
			nextBeat = now.Add(beatInterval)
			s.send(envelope{Kind: kindBeat, ID: int64(s.link.age())})
			if err := s.dropEndedPeers(); err != nil {
				return err
			}
			// The server's own clock began after now.
			watchdog.Reset(maxSilence - time.Since(now))
		}
		if err := s.doWork(); err != nil {
			return err
		}
		if err := s.listenUntil(nextBeat); err != nil {
			return err
		}
	}
}

func (s *session) doWork() error {
	s.mu.Lock()
	work := s.work
	s.work.releases, s.work.attempts, s.work.outbox, s.work.outboxBytes = nil, nil, nil, 0
	s.mu.Unlock()
	if err := s.unlock(work.releases); err != nil {
		return err
	}
	if err := s.tryLocks(work.attempts); err != nil {
		return err
	}
	return s.notify(work.outbox)
}

// listenUntil returns sooner if there is work. Notifications also arrive during every query.
func (s *session) listenUntil(deadline time.Time) error {
	ctx, cancel := context.WithDeadline(s.ctx, deadline)
	defer cancel()
	s.mu.Lock()
	s.interrupt = cancel
	if len(s.work.releases)+len(s.work.attempts)+len(s.work.outbox) > 0 {
		cancel()
	}
	s.mu.Unlock()
	for {
		// pgx ends this wait with a read deadline, and keeps the connection and any half-read message.
		if err := s.conn.PgConn().WaitForNotification(ctx); err != nil {
			if ctx.Err() == nil || s.conn.IsClosed() {
				return err
			}
			return s.ctx.Err()
		}
	}
}

// keysWhere returns those of the advisory locks' keys for which the function is true.
func (s *session) keysWhere(function string, keys []int64) (map[int64]bool, error) {
	rows, _ := s.conn.Query(s.ctx, `SELECT key FROM unnest($1::bigint[]) AS key WHERE `+function+`(key)`, keys)
	var key int64
	found := map[int64]bool{}
	_, err := pgx.ForEachRow(rows, []any{&key}, func() error {
		found[key] = true
		return nil
	})
	return found, err
}
