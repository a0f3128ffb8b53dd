package upstream

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"plughost/server/jsonrpc"
	"plughost/server/sse"
)

// eventSource is the transport of 2024-11-05. A session is one stream, which brings every answer.
type eventSource struct {
	*remote
	current atomic.Pointer[sourceStream]
}

type sourceStream struct {
	agreed *agreement
	// inbox is where the session's messages are posted.
	inbox *url.URL
	life  context.Context
	end   context.CancelFunc
}

func (e *eventSource) send(ctx context.Context, x *exchange, frame *jsonrpc.Frame) error {
	switch x.method {
	case methodDiscover:
		return errLegacy
	case methodInitialize:
		if err := e.open(ctx, x.agreed); err != nil {
			return e.unlessOver(ctx, err)
		}
	}
	if err := e.tell(ctx, x.agreed, frame.Bytes); err != nil {
		return e.unlessOver(ctx, err)
	}
	if x.taken.Store(true); e.streamOf(x.agreed) == nil {
		return e.unlessOver(ctx, e.unanswered())
	}
	return nil
}

// streamOf returns nil for a session that is over.
func (e *eventSource) streamOf(agreed *agreement) *sourceStream {
	if stream := e.current.Load(); stream.agreed == agreed && stream.life.Err() == nil {
		return stream
	}
	return nil
}

func (e *eventSource) unanswered() error { return e.failed("ended its stream without an answer") }

func (e *eventSource) tell(ctx context.Context, agreed *agreement, line []byte) error {
	stream := e.streamOf(agreed)
	if stream == nil {
		return errStale
	}
	bounded, detach, end := e.bound(ctx)
	defer end()
	defer detach()
	return e.accepted(bounded, stream.outbound(line), true)
}

func (s *sourceStream) outbound(line []byte) outbound {
	return outbound{method: http.MethodPost, url: s.inbox, header: http.Header{"Content-Type": {"application/json"}}, body: line}
}

func (e *eventSource) post(line []byte) {
	e.later(func(*agreement) outbound { return e.current.Load().outbound(line) })
}

// open begins a session, in place of the one before.
func (e *eventSource) open(ctx context.Context, agreed *agreement) (err error) {
	life, detach, end := e.bound(ctx)
	defer func() {
		if detach(); err != nil {
			end()
		}
	}()
	response, err := e.do(life, outbound{method: http.MethodGet, url: e.address, header: http.Header{"Accept": {eventStream}}})
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || mediaType(response) != eventStream {
		return e.refusal(response, false)
	}
	stream, opened := &sourceStream{agreed: agreed, life: life, end: end}, make(chan error, 1)
	if !e.c.spawn(func() { e.read(stream, response.Body, response.Request.URL, opened) }) {
		return context.Cause(e.c.life)
	}
	return <-opened
}

func (e *eventSource) read(stream *sourceStream, body io.ReadCloser, base *url.URL, opened chan<- error) {
	c := e.c
	defer body.Close()
	for event := range sse.Events(body, maxMessage, new(sse.Position)) {
		if stream.inbox != nil {
			c.receiveEvent(event, nil)
		} else if event.Name == "endpoint" {
			inbox, err := base.Parse(strings.TrimSpace(string(event.Data)))
			if err != nil || !e.within(inbox) {
				opened <- serverFault("wants its messages sent to another origin, where its credentials may not go")
				return
			}
			stream.inbox = inbox
			if old := e.current.Swap(stream); old != nil {
				old.end()
			}
			e.latest.Store(stream.agreed)
			opened <- nil
		}
	}
	if stream.end(); stream.inbox == nil {
		opened <- e.failed("ended its stream without saying where to send messages")
		return
	}
	if c.life.Err() != nil {
		return
	}
	// A request that is still on its way may yet be refused, and so be safe to send again.
	for _, id := range c.pending.All() {
		if x := c.pending.Get(id); x != nil && x.agreed == stream.agreed && x.taken.Load() {
			c.settle(id, answer{err: e.unanswered()})
		}
	}
	c.renewAlone(stream.agreed)
}
