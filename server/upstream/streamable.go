package upstream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/plugin"
	"plughost/server/jsonrpc"
	"plughost/server/sse"
)

const (
	// maxResumes is how often in a row a broken response is asked for again without getting further.
	maxResumes = 3
	// partingPatience bounds what is done for tidiness alone: the end of a response, and of a session.
	partingPatience = time.Second
)

// streamable is the Streamable HTTP transport, with and without sessions.
type streamable struct {
	*remote
	parting sync.Once
	// endListening ends the stream of the session before.
	endListening atomic.Pointer[context.CancelFunc]
}

func (s *streamable) outbound(method string, agreed *agreement, body []byte) outbound {
	header := http.Header{"Accept": {eventStream}}
	if body != nil {
		header = http.Header{"Accept": {"application/json, " + eventStream}, "Content-Type": {"application/json"}}
	}
	if agreed.revision != "" {
		header.Set("Mcp-Protocol-Version", agreed.revision)
	}
	if agreed.session != "" {
		header.Set("Mcp-Session-Id", agreed.session)
	}
	return outbound{method: method, url: s.address, header: header, body: body}
}

// send returns when the answer has come. The frame is not released, since net/http may read it even later.
func (s *streamable) send(ctx context.Context, x *exchange, frame *jsonrpc.Frame) error {
	out := s.outbound(http.MethodPost, x.agreed, frame.Bytes)
	if out.quiet = x.method == methodListen; x.agreed.era == modern {
		mirror(out.header, x)
	}
	bounded, detach, end := s.bound(ctx)
	defer detach()
	response, err := s.do(bounded, out)
	if err != nil {
		end()
		return s.unlessOver(ctx, err)
	}
	if x.method == methodInitialize {
		x.agreed.session = response.Header.Get("Mcp-Session-Id")
	}
	var rest io.ReadCloser
	s.c.contain(func() { rest, err = s.read(bounded, x, response) })
	if rest == nil || !detach() || !s.c.spawn(func() { drain(rest, end) }) {
		end()
	}
	return s.unlessOver(ctx, err)
}

// drain reads a response to its end, so that its connection is used again.
func drain(body io.ReadCloser, end context.CancelFunc) {
	defer end()
	defer time.AfterFunc(partingPatience, end).Stop()
	_, _ = io.CopyN(io.Discard, body, maxRefusal)
	_ = body.Close()
}

// read takes the response to a request, and returns what is left of a stream that has brought the answer.
func (s *streamable) read(ctx context.Context, x *exchange, response *http.Response) (rest io.ReadCloser, err error) {
	switch {
	case response.StatusCode/100 != 2:
		greeted := x.method != methodInitialize && x.method != methodDiscover
		err := s.refusal(response, greeted && x.agreed.session != "")
		if greeted && response.StatusCode == http.StatusBadRequest && refusesRevision(err) {
			return nil, errStale // the server has been replaced by one of another revision
		}
		return nil, err
	case mediaType(response) == eventStream:
		return s.readStream(ctx, x, response.Body)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMessage+1))
	switch {
	case err != nil:
		return nil, s.failed("broke off its answer: %v", err)
	case len(body) > maxMessage:
		return nil, errTooLong()
	case s.c.receive(body, x) && s.c.pending.Get(x.id) == nil:
		return nil, nil
	}
	return nil, &statusError{response.StatusCode, s.failed("answered with status %d, but not with the request's result", response.StatusCode)}
}

// readStream asks for the rest of a stream that broke off, where the server has numbered its events. The request is not sent again.
func (s *streamable) readStream(ctx context.Context, x *exchange, body io.ReadCloser) (rest io.ReadCloser, err error) {
	var at sse.Position
	for fruitless := 0; ; fruitless++ {
		if before := at.LastID; body != nil {
			for event := range sse.Events(body, maxMessage, &at) {
				if s.c.receiveEvent(event, x); s.c.pending.Get(x.id) == nil {
					return body, nil
				}
			}
			if _ = body.Close(); at.LastID != before {
				fruitless = 0
			}
		}
		if at.LastID == "" || x.agreed.era == modern || fruitless == maxResumes || lasting(err) || errors.Is(err, errStale) ||
			pause(ctx, max(cmp.Or(at.Retry, firstRetry), roundPause)) != nil {
			return nil, s.failed("ended its response without an answer")
		}
		body, err = s.open(ctx, x.agreed, at)
	}
}

func (c *connection) receiveEvent(event sse.Event, on *exchange) {
	switch {
	case event.Name != "message":
	case event.Tail != nil:
		c.overlong(event.Data, event.Tail, on)
	case !c.receive(event.Data, on):
		c.log("info", string(event.Data[:min(len(event.Data), maxPrinted)]))
	}
}

// open gets a session's own stream, or the rest of another.
func (s *streamable) open(ctx context.Context, agreed *agreement, at sse.Position) (io.ReadCloser, error) {
	out := s.outbound(http.MethodGet, agreed, nil)
	if out.quiet = true; at.LastID != "" {
		out.header.Set("Last-Event-Id", at.LastID)
	}
	response, err := s.do(ctx, out)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK || mediaType(response) != eventStream {
		return nil, s.refusal(response, agreed.session != "")
	}
	return response.Body, nil
}

// listen keeps a session's own stream open while the session lasts, and waits within ctx for the first try.
func (s *streamable) listen(ctx context.Context, agreed *agreement) {
	c, tried := s.c, make(chan struct{})
	life, end := context.WithCancel(c.life)
	if endOld := s.endListening.Swap(&end); endOld != nil {
		(*endOld)()
	}
	c.spawn(func() {
		var at sse.Position
		var retry backoff
		for first, worked := true, false; ; first = false {
			body, err := s.open(life, agreed, at)
			if first {
				close(tried)
			}
			switch {
			case err == nil:
				if !first && at.LastID == "" {
					c.hear(plugin.NoticeMissed, nil)
				}
				for event := range sse.Events(body, maxMessage, &at) {
					c.receiveEvent(event, nil)
				}
				_, worked = body.Close(), true
			case errors.Is(err, errStale) && worked: // A server with no such stream may say 404 too.
				c.renewAlone(agreed)
				return
			case lasting(err) && at.LastID != "":
				at.LastID = "" // it cannot resume
			case lasting(err) || errors.Is(err, errStale):
				return
			}
			if retry.wait(life, at.Retry) != nil {
				return
			}
		}
	})
	select {
	case <-tried:
	case <-ctx.Done():
	}
}

func (s *streamable) tell(ctx context.Context, agreed *agreement, line []byte) error {
	s.latest.Store(agreed)
	return s.accepted(ctx, s.outbound(http.MethodPost, agreed, line), false)
}

func (s *streamable) post(line []byte) {
	s.later(func(agreed *agreement) outbound { return s.outbound(http.MethodPost, agreed, line) })
}

func (s *streamable) close() {
	s.parting.Do(func() {
		if agreed := s.latest.Load(); agreed != nil && agreed.session != "" {
			ctx, cancel := context.WithTimeout(context.Background(), partingPatience)
			defer cancel()
			out := s.outbound(http.MethodDelete, agreed, nil)
			out.quiet = true
			defer func() { _ = s.accepted(ctx, out, false) }()
		}
		s.remote.close()
	})
}
