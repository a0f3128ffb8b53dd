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
	due map[Node][]M
}

// Send does not block.
func (c *Courier[M]) Send(nodes []Node, message M) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due == nil {
		c.due = map[Node][]M{}
	}
	for _, node := range nodes {
		due, sending := c.due[node]
		if len(due) < c.Backlog {
			c.due[node] = append(due, message)
		}
		if !sending {
			go c.drive(node)
		}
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

func (c *Courier[M]) next(node Node) []M {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := c.due[node]
	count := min(len(due), c.Parcel)
	if c.due[node] = due[count:]; count == 0 {
		delete(c.due, node)
	}
	return due[:count]
}
