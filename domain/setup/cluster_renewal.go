package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// lockPatience outlasts one holder's request to a provider.
	lockPatience = providerTimeout + 2*renewalPatience
	// renewalPatience lets a node that has lost the database come back and store the tokens that it was given.
	renewalPatience = 3 * time.Second
	renewalPoll     = 100 * time.Millisecond
)

// Renewal is a node's claim on a refresh token, stored before the token is sent. A lock ends with its holder's
// connection, though the holder may live on with the token's successor; a claim does not.
type Renewal struct {
	ID    string       `json:"id"`
	Node  cluster.Node `json:"node"`
	Began time.Time    `json:"began"`
}

var errOthersRenewal = errNotRenewed(errors.New("another node is at it"))

// onceAmongNodes is once for work that no two nodes may do at a time. It starts from the state as it is stored.
func (a *Accounts) onceAmongNodes(ctx context.Context, scope Scope, name []string, work func(context.Context) (any, error)) (any, error) {
	if a.store.link == nil {
		return a.once(ctx, name, work)
	}
	return a.once(ctx, name, func(ctx context.Context) (any, error) {
		lock, err := a.lock(ctx, name)
		if err != nil {
			return nil, err
		}
		defer lock.Release()
		if err := a.store.reread(ctx, scope); err != nil {
			return nil, err
		}
		return work(ctx)
	})
}

func (a *Accounts) lock(ctx context.Context, name []string) (cluster.Lock, error) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock, err := a.store.link.Lock(ctx, name...)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, plugin.Errorf(plugin.CodeNotAvailable, "Another node is busy with this sign-in, or the database is away. Try again in a moment.")
	}
	return lock, err
}

// claimRenewal stores this node's claim, unless the account has changed since it was read, and returns the account with it.
func (a *Accounts) claimRenewal(ctx context.Context, scope Scope, key string, read *Account) (*Account, error) {
	if a.store.link == nil {
		return read, nil
	}
	claimed := *read
	claimed.Renewal = Renewal{rand.Text(), a.store.link.Self(), time.Now()}
	err := a.store.commit(ctx, scope, key, "oauth.refresh.begin", func(saved *Saved) error {
		account := saved.account(read.ID)
		if account == nil || account.Renewal.ID != "" || account.Tokens.Access != read.Tokens.Access || account.Tokens.Refresh != read.Tokens.Refresh {
			return errOthersRenewal
		}
		account.Renewal = claimed.Renewal
		return nil
	})
	if mayPass(err) {
		// The claim may have been stored all the same.
		a.dropRenewal(ctx, scope, key, &claimed)
	}
	return &claimed, err
}

// dropRenewal gives up a claim that brought no tokens. It puts the old ones back if another node has given up on it.
func (a *Accounts) dropRenewal(ctx context.Context, scope Scope, key string, claimed *Account) {
	if a.store.link == nil {
		return
	}
	_ = a.insist(ctx, scope, key, claimed.ID, func() error {
		return a.editClaimed(ctx, scope, key, "oauth.refresh.failed", claimed, func(account *Account) {
			account.Tokens, account.Renewal = claimed.Tokens, Renewal{}
		})
	})
}

// editClaimed edits the account if it is still under the same claim.
func (a *Accounts) editClaimed(ctx context.Context, scope Scope, key, action string, claimed *Account, edit func(*Account)) error {
	return a.store.commit(ctx, scope, key, action, func(saved *Saved) error {
		account := saved.account(claimed.ID)
		if account == nil || account.Renewal.ID != claimed.Renewal.ID {
			return errUnchanged
		}
		edit(account)
		return nil
	})
}

// awaitRenewal waits out a claim that has outlived its lock. If its node does not come back the sign-in counts as
// expired, since the refresh token may be spent. The claim stays, so that the node can still put that right.
func (a *Accounts) awaitRenewal(ctx context.Context, scope Scope, key, accountID string) error {
	link := a.store.link
	if link == nil {
		return nil
	}
	for began := time.Now(); ; {
		account, _, _, err := a.current(ctx, scope, key, accountID, "")
		switch {
		case err != nil || account.Renewal.ID == "":
			return err
		case time.Since(began) < renewalPatience:
			time.Sleep(renewalPoll)
		case slices.Contains(link.Others(), account.Renewal.Node) && time.Since(account.Renewal.Began) < lockPatience:
			return errOthersRenewal
		default:
			a.log.WarnContext(ctx, "a node was lost while it renewed a sign-in", "plugin", scope.Plugin.ID, "key", key)
			err = a.editClaimed(ctx, scope, key, "oauth.expired", account, func(account *Account) { account.Tokens = Tokens{} })
		}
		if err = cmp.Or(err, a.store.reread(ctx, scope)); err != nil {
			return err
		}
	}
}
