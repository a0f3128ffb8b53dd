package ui

import (
	"sync"
	"time"
)

// coalescer announces a first change at once, and all that follow within gap as one, when the gap ends.
// Its methods, and announce, run under mu.
type coalescer struct {
	mu       *sync.Mutex
	gap      time.Duration
	announce func()

	resting, due bool
}

func (c *coalescer) changed() {
	if c.due = c.resting; c.due {
		return
	}
	c.announce()
	c.resting = true
	time.AfterFunc(c.gap, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.resting = false; c.due {
			c.changed()
		}
	})
}

// cancel drops the announcement that is due.
func (c *coalescer) cancel() { c.due = false }
