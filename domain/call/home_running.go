package call

import (
	"context"
	"maps"
	"slices"
	"sync"

	"plughost/domain/cluster"
)

// runningCalls are the calls in a node's gate, its own and those sent to it.
type runningCalls struct {
	mu  sync.Mutex
	all map[*runningCall]struct{}
}

type runningCall struct {
	from cluster.Node
	over <-chan struct{}
	end  context.CancelFunc
}

// join ends the calls of a node that has left. If it froze or vanished, no connection of its is closed.
func (r *runningCalls) join(link cluster.Link) {
	r.all = map[*runningCall]struct{}{}
	link.OnLeave(func(node cluster.Node) {
		if slices.Contains(link.Others(), node) {
			return // It is back, has ended its earlier calls itself, and may have sent new ones.
		}
		for _, call := range r.list() {
			if call.from == node {
				call.end()
			}
		}
	})
}

// begin returns the call's context. end must follow.
func (r *runningCalls) begin(ctx context.Context, from cluster.Node) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	call := &runningCall{from, ctx.Done(), cancel}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all[call] = struct{}{}
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.all, call)
	}
}

func (r *runningCalls) list() []*runningCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.all))
}

// AwaitCalls waits, on a node, for the calls that have begun by now.
func (g *Gate) AwaitCalls(ctx context.Context) {
	for _, call := range g.others.running.list() {
		select {
		case <-call.over:
		case <-ctx.Done():
		}
	}
}
