package broker

import (
	"context"
	"strings"
)

// largeReply is the size from which one process's replies are built one at a time, so that a
// script cannot fill the host's memory by asking for many at once.
const largeReply = 1 << 20

// replyText collects the text of a reply.
type replyText struct {
	text strings.Builder
	// turn is the process's one place for a large reply. It is held until request ends, which is
	// when the reply has been handed over. wait bounds the wait for it.
	turn          chan struct{}
	request, wait context.Context
	holding       bool
}

func (h *host) newReplyText(request, wait context.Context) *replyText {
	return &replyText{turn: h.largeReply, request: request, wait: wait}
}

func (r *replyText) Write(p []byte) (int, error) {
	if err := r.reserve(r.text.Len() + len(p)); err != nil {
		return 0, err
	}
	// Grow doubles the room. Write alone adds a quarter, and so copies a large reply five times over.
	r.text.Grow(len(p))
	return r.text.Write(p)
}

// reserve waits for the turn, if a reply of that size needs it.
func (r *replyText) reserve(size int) error {
	if !r.holding && size > largeReply {
		select {
		case r.turn <- struct{}{}:
			r.holding = true
			turn := r.turn
			context.AfterFunc(r.request, func() { <-turn })
		case <-r.wait.Done():
			return context.Cause(r.wait)
		}
	}
	return nil
}
