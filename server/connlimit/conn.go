package connlimit

import (
	"cmp"
	"errors"
	"net"
	"sync/atomic"
	"time"
)

const (
	// piece is what a client must send or take within the stall timeout: under 9 KiB a second.
	piece = 256 << 10
	// briefStall replaces the stall timeout while more than maxUnsent waits.
	briefStall = time.Second
)

// conn ends when its client stalls. It has a timer of its own because write deadlines are the handlers' to set.
// Like net/http, it writes from one goroutine at a time.
type conn struct {
	net.Conn
	owner *pool
	// Each is a pool.now, or zero.
	idleSince, receivingSince, writingSince atomic.Int64
	// received counts the bytes since receivingSince.
	received atomic.Int64
	// watched is set while the timer runs, so that a busy connection sets it once in a stall timeout and an idle one never.
	watched atomic.Bool
	timer   *time.Timer
}

func newConn(inner net.Conn, owner *pool) *conn {
	c := &conn{Conn: inner, owner: owner}
	c.timer = time.AfterFunc(time.Hour, c.check)
	c.timer.Stop()
	return c
}

// Read gives a request that is still arriving a new stall timeout for each piece of it.
func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.receivingSince.Load() != 0 && c.received.Add(int64(n)) >= piece {
		c.receivingSince.Store(0)
		_ = c.SetReadDeadline(time.Now().Add(c.owner.stall))
	}
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	if size := int64(len(p)); size > piece {
		defer c.owner.unsent.Add(-size)
		if c.owner.unsent.Add(size) > c.owner.maxUnsent {
			c.owner.shedStalled()
		}
	}
	defer c.writingSince.Store(0)
	for written < len(p) && err == nil {
		c.writingSince.Store(c.owner.now())
		c.watch(c.owner.stall)
		var n int
		n, err = c.Conn.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	return written, err
}

func (c *conn) watch(wait time.Duration) {
	if !c.watched.Swap(true) {
		c.timer.Reset(wait)
	}
}

func (c *conn) blockedFor() time.Duration {
	if since := c.writingSince.Load(); since != 0 {
		return time.Duration(c.owner.now()-since) + 1
	}
	return 0
}

func (c *conn) check() {
	c.watched.Store(false)
	if blocked := c.blockedFor(); blocked >= c.owner.stall {
		_ = c.Close()
	} else if blocked > 0 {
		c.watch(c.owner.stall - blocked)
	}
}

// SetReadDeadline tells whether the server waits for the client: net/http has a deadline until a request has arrived whole.
func (c *conn) SetReadDeadline(deadline time.Time) error {
	if deadline.IsZero() {
		c.receivingSince.Store(0)
	} else if c.receivingSince.Load() == 0 {
		c.receivingSince.Store(c.owner.now())
		c.received.Store(0)
	}
	return c.Conn.SetReadDeadline(deadline)
}

func (c *conn) SetDeadline(deadline time.Time) error {
	return errors.Join(c.SetReadDeadline(deadline), c.SetWriteDeadline(deadline))
}

// unusedSince is zero while the connection has a whole request, or is a stream.
func (c *conn) unusedSince() int64 { return cmp.Or(c.idleSince.Load(), c.receivingSince.Load()) }

func (c *conn) Close() error {
	c.timer.Stop()
	c.owner.forget(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *conn) CloseWrite() error {
	if tcp, is := c.Conn.(*net.TCPConn); is {
		return tcp.CloseWrite()
	}
	return nil
}
