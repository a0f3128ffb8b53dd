package engine

import (
	"sync"

	"plughost/server/engine/wire"
	"plughost/server/quickpipe"
)

const (
	// maxQueued is how much may wait for a worker that is not reading. One more frame of any size
	// is let in while there is less, so no frame is too large to queue.
	maxQueued = 4 << 20
	// keptBuffer is the most that a buffer keeps between writes, so one large payload costs nothing later.
	keptBuffer = 1 << 20
)

// outbox gathers frames for a worker, so that one write carries all that came during the last.
type outbox struct {
	ready chan struct{}

	mu     sync.Mutex
	queued []byte
	frames uint64
	// wake is a flag, not a frame, so that it needs no room and cannot pile up.
	wake bool
	// writing is set from a swap until its batch is in the pipe.
	writing bool
	// drained is made when someone needs room, and closed when there is some.
	drained chan struct{}
}

func newOutbox() *outbox { return &outbox{ready: make(chan struct{}, 1)} }

// offer queues the frame and returns nil, or returns a channel that closes when it may try again.
func (o *outbox) offer(frame wire.Frame) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queued) < maxQueued {
		o.add(frame)
		return nil
	}
	if o.drained == nil {
		o.drained = make(chan struct{})
	}
	return o.drained
}

// put waits for room, and reports whether it queued the frame before either channel closed.
func (o *outbox) put(frame wire.Frame, cancelled, ended <-chan struct{}) bool {
	for {
		drained := o.offer(frame)
		if drained == nil {
			return true
		}
		select {
		case <-drained:
		case <-cancelled:
			return false
		case <-ended:
			return false
		}
	}
}

// force queues frames whether or not there is room.
func (o *outbox) force(frames ...wire.Frame) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, frame := range frames {
		o.add(frame)
	}
}

func (o *outbox) requestWake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.wake = true
	signal(o.ready)
}

func (o *outbox) add(frame wire.Frame) {
	o.queued = frame.Append(o.queued)
	o.frames++
	signal(o.ready)
}

// swap trades an empty buffer for what is queued. It also returns the count of all frames so far.
func (o *outbox) swap(empty []byte) (batch []byte, frames uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch, o.queued = o.queued, empty
	if o.wake {
		o.wake = false
		batch = wire.Frame{Kind: wire.Wake}.Append(batch)
		o.frames++
	}
	if o.drained != nil {
		close(o.drained)
		o.drained = nil
	}
	o.writing = len(batch) > 0
	return batch, o.frames
}

func (o *outbox) written() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writing = false
}

// sendToIdle hands a frame straight to a worker that has nothing else to do, which saves waking the
// writer, and reports whether it did. What the pipe does not take at once is queued.
func (p *process) sendToIdle(frame wire.Frame) bool {
	o := p.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writing || len(o.queued) > 0 || p.watchdog.finished.Load() != o.frames {
		return false
	}
	encoded := frame.Append(o.queued)
	o.frames++
	p.watchdog.expect(o.frames)
	p.child.fit(len(encoded))
	if rest := quickpipe.WriteWhatFits(p.child.in, encoded); len(rest) > 0 {
		o.queued = encoded[:copy(encoded, rest)]
		signal(o.ready)
	} else {
		o.queued = encoded[:0]
	}
	return true
}

// write is the only goroutine that a full pipe can block.
func (p *process) write() {
	var batch []byte
	for {
		select {
		case <-p.outbox.ready:
		case <-p.ctx.Done():
			return
		}
		var frames uint64
		if batch, frames = p.outbox.swap(batch[:0]); len(batch) == 0 {
			continue
		}
		p.watchdog.expect(frames)
		p.child.fit(len(batch))
		if _, err := p.child.in.Write(batch); err != nil {
			return // the reader finds out why, or the watchdog does
		}
		p.outbox.written()
		if cap(batch) > keptBuffer {
			batch = nil
		}
	}
}
