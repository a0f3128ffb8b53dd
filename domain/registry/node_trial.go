package registry

import (
	"context"
	"fmt"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// trialName names the lock that a node holds from before it stores an update until it has stored the verdict.
// Whoever gets the lock and still finds the update on trial knows that no verdict will come.
type trialName string

func nameTrial(tried *plugin.Record) trialName {
	return trialName(fmt.Sprint("trial ", tried.Installation, " ", tried.UpdatedAt.UnixMicro()))
}

func (n *node) claimTrial(ctx context.Context, tried *plugin.Record) (release func(), err error) {
	if n == nil {
		return func() {}, nil
	}
	lock, err := n.link.Lock(ctx, string(nameTrial(tried)))
	if err != nil {
		return nil, err
	}
	return lock.Release, nil
}

// awaitsVerdict reports whether another node may still be trying the update.
func (n *node) awaitsVerdict(ctx context.Context, tried *plugin.Record) bool {
	if n == nil {
		return false
	}
	lock, _ := n.link.TryLock(ctx, string(nameTrial(tried)))
	if lock != nil {
		lock.Release()
	}
	return lock == nil
}

// watchTrial returns the wait for the end of the record's trial, whichever node's it is, or nil if it is on none.
func (n *node) watchTrial(tried *plugin.Record) *trial {
	if n == nil || tried.Trial == nil {
		return nil
	}
	name := nameTrial(tried)
	n.mu.Lock()
	defer n.mu.Unlock()
	if t := n.watched[name]; t != nil {
		return t
	}
	t := &trial{over: make(chan struct{})}
	n.watched[name] = t
	begun := n.spawnLocked(func() {
		defer close(t.over)
		n.outwait(tried)
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.watched, name)
	})
	if !begun {
		close(t.over)
	}
	return t
}

// outwait undoes the update if its node gives no verdict.
func (n *node) outwait(tried *plugin.Record) {
	release, err := n.claimTrial(n.life, tried)
	for ; err != nil; release, err = n.claimTrial(n.life, tried) {
		select {
		case <-time.After(retryAfter):
		case <-n.life.Done():
			return
		}
	}
	release()
	n.persist(func() error {
		current := n.record(tried.ID)
		if !onTrial(current, tried) {
			return nil
		}
		return n.commit(n.life, n.restored(*current), event.Rollback, n.noteInterrupted(n.life, current))
	})
}
