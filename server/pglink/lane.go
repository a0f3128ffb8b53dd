package pglink

import (
	"context"
	"sync"
)

const (
	// maxBacklog bounds the bytes that a node has heard and not dealt with. Past it, starting afresh is quicker.
	maxBacklog = 256 << 20
	// overhead is about what an entry of a queue costs beside its content.
	overhead = 256
)

// lane runs jobs one at a time, in order.
type lane struct {
	mu     sync.Mutex
	jobs   []func()
	bytes  int
	filled signal
}

// push never blocks. It reports whether there was room.
func (l *lane) push(size int, job func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bytes > maxBacklog {
		return false
	}
	l.jobs, l.bytes = append(l.jobs, job), l.bytes+size+overhead
	l.filled.raise()
	return true
}

func (l *lane) run(ctx context.Context) {
	for {
		filled := l.filled.next()
		l.mu.Lock()
		jobs := l.jobs
		l.jobs, l.bytes = nil, 0
		l.mu.Unlock()
		for _, job := range jobs {
			if ctx.Err() != nil {
				return
			}
			job()
		}
		select {
		case <-filled:
		case <-ctx.Done():
			return
		}
	}
}
