package harness

import (
	"context"
	"net"
	"sync"
	"testing"
)

// Cable passes TCP connections on to one address, until the test breaks it.
type Cable struct {
	Addr string

	mu sync.Mutex
	// whole ends when the cable is cut, and flowing is open while it is stalled.
	whole   context.Context
	cut     context.CancelFunc
	flowing chan struct{}
}

// NewCable listens on loopback until the test ends.
func NewCable(t testing.TB, to string) *Cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	c := &Cable{Addr: listener.Addr().String(), flowing: make(chan struct{})}
	c.Mend()
	t.Cleanup(func() {
		_ = listener.Close()
		c.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.carry(near, to)
		}
	}()
	return c
}

// Cut closes every connection, and each new one.
func (c *Cable) Cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut()
}

// Stall lets nothing through, and tells neither end.
func (c *Cable) Stall() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flowing = make(chan struct{})
}

// Mend undoes Cut and Stall.
func (c *Cable) Mend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.whole == nil || c.whole.Err() != nil {
		c.whole, c.cut = context.WithCancel(context.Background())
	}
	select {
	case <-c.flowing:
	default:
		close(c.flowing)
	}
}

func (c *Cable) state() (context.Context, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.whole, c.flowing
}

func (c *Cable) carry(near net.Conn, to string) {
	defer near.Close()
	whole, _ := c.state()
	ctx, end := context.WithCancel(whole)
	defer end()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", to)
	if err != nil {
		return
	}
	defer far.Close()
	pass := func(from, to net.Conn) {
		defer end()
		buffer := make([]byte, 32<<10)
		for {
			n, ended := from.Read(buffer)
			_, flowing := c.state()
			select {
			case <-flowing:
			case <-ctx.Done():
			}
			if ctx.Err() != nil || ended != nil {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go pass(near, far)
	go pass(far, near)
	<-ctx.Done()
}
