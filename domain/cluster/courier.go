package cluster

import (
	"context"
	"sync"
	"time"
)

const courierPatience = 5 * time.Second

// Courier takes to other nodes, in order and at most once, what must not pass through the database.
type Courier[M any] struct {
	// Backlog is how many messages may wait for one node. Further ones are dropped.
	Backlog int
	// Parcel is how many one Deliver gets. A parcel that may have arrived is not sent again.
	Parcel  int
	Deliver func(ctx context.Context, node Node, parcel []M)

	mu sync.Mutex
	// due has an entry for each node to which a goroutine is sending.
	due map[Node]*route[M]
}

type route[M any] struct {
	waiting []M
	done    chan struct{}
}

// Send does not block.
func (c *Courier[M]) Send(nodes []Node, message M) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due == nil {
		c.due = map[Node]*route[M]{}
	}
	for _, node := range nodes {
		if c.due[node] == nil {
			c.due[node] = &route[M]{done: make(chan struct{})}
			go c.drive(node)
		}
		if r := c.due[node]; len(r.waiting) < c.Backlog {
			r.waiting = append(r.waiting, message)
		}
	}
}

// Flush waits a while until nothing is due for the node.
func (c *Courier[M]) Flush(ctx context.Context, node Node) {
	c.mu.Lock()
	r := c.due[node]
	c.mu.Unlock()
	if r == nil {
		return
	}
	select {
	case <-r.done:
	case <-time.After(courierPatience):
	case <-ctx.Done():
	}
}

// drive ends when nothing is due.
func (c *Courier[M]) drive(node Node) {
	for parcel := c.next(node); len(parcel) > 0; parcel = c.next(node) {
		ctx, cancel := context.WithTimeout(context.Background(), courierPatience)
		c.Deliver(ctx, node, parcel)
		cancel()
	}
}

func (c *Courier[M]) next(node Node) (parcel []M) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.due[node]
	count := min(len(r.waiting), c.Parcel)
	if parcel, r.waiting = r.waiting[:count], r.waiting[count:]; count == 0 {
		delete(c.due, node)
		close(r.done)
	}
	return parcel
}
