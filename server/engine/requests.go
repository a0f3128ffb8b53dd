package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// maxServing is how many of one worker's requests the host serves at once; the rest wait. It is
// well above the number that may be waiting for a person or a slow server.
const maxServing = 64

// requests are a worker's unanswered capability requests.
type requests struct {
	serving chan struct{}

	mu sync.Mutex
	// last holds, for each busy lane, a channel that closes after its latest request.
	last   map[string]chan struct{}
	budget wire.RequestBudget
}

func newRequests() *requests {
	return &requests{serving: make(chan struct{}, maxServing), last: map[string]chan struct{}{}}
}

func (r *requests) take(size int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.budget.Take(size)
}

func (r *requests) release(size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.budget.Release(size)
}

// join puts a request at the end of its lane, and returns what it must wait for, if anything.
func (r *requests) join(lane string, served chan struct{}) (previous chan struct{}) {
	if lane == "" {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	previous, r.last[lane] = r.last[lane], served
	return previous
}

func (r *requests) leave(lane string, served chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last[lane] == served {
		delete(r.last, lane)
	}
	close(served)
}

func (p *process) acceptRequest(request wire.Frame) error {
	host := p.host.Load()
	switch {
	case host == nil:
		return wire.Violation("a request before it had a plugin")
	case !validJSON(request.Body):
		return wire.Violation("a request that is not JSON")
	case !p.requests.take(len(request.Body)):
		return wire.Violation("too many requests")
	}
	lane, served := laneOf(request), make(chan struct{})
	previous := p.requests.join(lane, served)
	if request.Name == "card" {
		p.calls.awaitCard(request.Body, served)
	}
	p.goroutines.Go(func() {
		defer p.requests.leave(lane, served)
		if previous != nil {
			<-previous
		}
		// The place is held until the reply is queued, so a worker that does not read stops being served.
		p.requests.serving <- struct{}{}
		defer func() { <-p.requests.serving }()
		if p.ctx.Err() != nil {
			return
		}
		ctx, handedOver := context.WithCancel(p.ctx)
		defer handedOver()
		var reply wire.Frame
		if fault := plugin.Contain(func() { reply = p.serve(ctx, *host, request) }); fault != nil {
			p.kill(fault.Reason)
			return
		}
		p.requests.release(len(request.Body))
		p.outbox.put(reply, nil, p.ctx.Done())
	})
	return nil
}

func (p *process) serve(ctx context.Context, host plugin.Host, request wire.Frame) wire.Frame {
	reply, err := p.ask(ctx, host, request.Name, request.Body)
	if err == nil {
		return wire.Frame{Kind: wire.Reply, ID: request.ID, Body: reply}
	}
	refusal, ok := errors.AsType[*plugin.Error](err)
	if !ok {
		if p.ctx.Err() == nil {
			p.log.Error("a plugin's request failed", "capability", request.Name, "error", err)
		}
		refusal = cmp.Or(plugin.DiskFault(err), plugin.Errorf(plugin.CodeInternal, "the host could not serve the request"))
	}
	return wire.Frame{Kind: wire.Refusal, ID: request.ID, Name: string(refusal.Code), Body: []byte(refusal.Message)}
}

func (p *process) ask(ctx context.Context, host plugin.Host, capability string, params jsontext.Value) (jsontext.Value, error) {
	// Lone surrogates become U+FFFD, as on a browser's way to the network, so a strict decoder will do.
	if err := params.Format(jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "the request has two properties of one name")
	}
	reply, err := host.Request(ctx, capability, params)
	switch {
	case err != nil:
		return nil, err
	case len(reply) == 0:
		return jsontext.Value("{}"), nil
	case !p.couldFit(reply):
		return nil, plugin.Errorf(plugin.CodeTooLarge, "the reply is larger than the plugin's heap")
	default:
		return reply, nil
	}
}
