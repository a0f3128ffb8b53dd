package models

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// invocationLife, counted from prepare and again from the outcome, outlasts a long pause in a conversation.
	invocationLife = 30 * time.Minute
	// maxInvocations bounds what one token makes the host remember: the oldest that is not running gives way.
	maxInvocations = 256
)

// invocation is the right to one paid request.
type invocation struct {
	id, tokenID       string
	capability        string
	providerID, model string

	// Under invocations.mu.
	started, running bool
	expires          time.Time

	// done closes once the outcome is set.
	done  chan struct{}
	image Image
	err   error
}

// invocations keeps them in memory only. One that is forgotten is unknown, and so can never run again.
type invocations struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	link    cluster.Link

	mu      sync.Mutex
	byToken map[string][]*invocation // oldest first
}

func newInvocations() *invocations {
	ctx, stop := context.WithCancelCause(context.Background())
	return &invocations{ctx: ctx, stop: stop, byToken: map[string][]*invocation{}}
}

func (t *invocations) close() {
	t.mu.Lock()
	t.stop(plugin.Errorf(plugin.CodeCancelled, "The host is stopping."))
	t.mu.Unlock()
	t.workers.Wait()
}

func (v *invocation) expired() bool { return !v.running && time.Now().After(v.expires) }

func (t *invocations) add(tokenID, capability string, m Model) *invocation {
	added := &invocation{
		id: cluster.Sign(t.link, "inv_"+rand.Text()), tokenID: tokenID, capability: capability, providerID: m.Provider.ID, model: m.Name,
		expires: time.Now().Add(invocationLife), done: make(chan struct{}),
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, list := range t.byToken {
		if t.byToken[id] = slices.DeleteFunc(list, (*invocation).expired); len(t.byToken[id]) == 0 {
			delete(t.byToken, id)
		}
	}
	list := t.byToken[tokenID]
	if len(list) >= maxInvocations {
		oldest := slices.IndexFunc(list, func(v *invocation) bool { return !v.running })
		list = slices.Delete(list, oldest, oldest+1)
	}
	t.byToken[tokenID] = append(list, added)
	return added
}

func (t *invocations) find(tokenID, id string) (_ *invocation, started bool, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, v := range t.byToken[tokenID] {
		if v.id == id && !v.expired() {
			return v, v.started, nil
		}
	}
	return nil, false, plugin.Errorf(plugin.CodeNotFound, "That invocation_id is unknown or has expired. Only prepare gives one.")
}

// start runs work, unless the invocation has been started before. The work outlives the caller,
// who pays for it either way and can poll.
func (t *invocations) start(v *invocation, work func(context.Context) (Image, error)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := 0
	for _, other := range t.byToken[v.tokenID] {
		if other.running {
			running++
		}
	}
	switch {
	case v.started:
		return nil
	case t.ctx.Err() != nil:
		return context.Cause(t.ctx)
	case running >= maxRequestsEach:
		return plugin.Errorf(plugin.CodeRateLimited, "%d images are already being made. This request was not sent; repeat it when one is complete.", running)
	}
	v.started, v.running = true, true
	t.workers.Go(func() {
		defer close(v.done)
		v.image, v.err = work(t.ctx)
		t.mu.Lock()
		defer t.mu.Unlock()
		v.running, v.expires = false, time.Now().Add(invocationLife)
	})
	return nil
}
