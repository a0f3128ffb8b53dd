package setup

import (
	"context"
	"fmt"

	"plughost/domain/cluster"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// signInProgressed follows the write that it reports, as all news does.
const signInProgressed cluster.Topic[signInProgress] = "setup.sign-in"

var errFinisherGone = &AuthError{interaction.AuthServiceUnavailable, "The node that was finishing the sign-in was lost. Sign in again."}

// Join lets any node share, finish or expire a sign-in that another has started. The store has joined.
func (a *Accounts) Join(link cluster.Link) {
	link.Follow("oauth_flows", func(ctx context.Context, write cluster.Write) error { return a.reloadFlows(ctx, write.User) })

	// By state, the sign-ins whose code another node is redeeming. Listeners run one at a time.
	type redemption struct {
		signInProgress
		by cluster.Node
	}
	redeeming := map[string]redemption{}
	signInProgressed.Hear(link, func(from cluster.Node, progress signInProgress) {
		if delete(redeeming, progress.State); progress.Phase == interaction.Verifying {
			redeeming[progress.State] = redemption{progress, from}
		}
		a.show(progress)
	})
	link.OnLeave(func(node cluster.Node) {
		for state, r := range redeeming {
			if r.by == node {
				delete(redeeming, state)
				// Only for the cards, which would otherwise verify for ever: the node may yet store the account.
				a.progress(signInProgress{r.failureKey, state, interaction.Failed, errFinisherGone})
			}
		}
	})
}

// reloadFlows makes the user's pending flows, or everyone's, those that are stored.
func (a *Accounts) reloadFlows(ctx context.Context, user plugin.UserID) error {
	// Held over the read, or a flow that starts here meanwhile would seem to have ended.
	a.mu.Lock()
	defer a.mu.Unlock()
	flows, err := a.flows.Flows(ctx, user)
	if err != nil {
		return fmt.Errorf("load sign-ins: %w", err)
	}
	stored := map[string]bool{}
	for _, flow := range flows {
		stored[flow.State] = true
		if p := a.pending[flow.State]; p != nil {
			// It may have run out while the database was away.
			p.timer.Reset(flow.timeLeft())
		} else if !a.closed {
			a.failures.Delete(flow.failureKey())
			a.track(flow, func() {})
		}
	}
	for state, p := range a.pending {
		if !stored[state] && (user == "" || user == p.User) {
			a.forget(state)
		}
	}
	return nil
}

// holdFlows lets the caller know every flow of that credential, and keeps other nodes from starting one until release.
func (a *Accounts) holdFlows(ctx context.Context, wanted *Flow) (release func(), err error) {
	if a.store.link == nil {
		return func() {}, nil
	}
	lock, err := a.lock(ctx, []string{"sign-in", string(wanted.User), wanted.Installation, wanted.Key})
	if err != nil {
		return nil, err
	}
	if err := a.reloadFlows(ctx, wanted.User); err != nil {
		lock.Release()
		return nil, err
	}
	return lock.Release, nil
}
