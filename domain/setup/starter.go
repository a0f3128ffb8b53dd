package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"plughost/domain/plugin"
)

var errOthersSignIn = plugin.Errorf(plugin.CodeSomeoneElses,
	"This sign-in is someone else's. Only the person who started it can finish it, so nothing was connected.")

// starter is the one person who can finish the flow.
func (f *Flow) starter() plugin.UserID { return cmp.Or(f.Admin, f.User) }

// StartShared is Start for the team's account.
func (a *Accounts) StartShared(ctx context.Context, admin plugin.UserID, p *plugin.Plugin, key string) (Flow, error) {
	scope := Scope{plugin.TeamUser, p}
	c, err := scope.declared(key, plugin.CredentialOAuth)
	if err == nil {
		err = a.store.mayGive(ctx, scope, c)
	}
	if err != nil {
		return Flow{}, err
	}
	return a.start(ctx, scope, admin, key, nil)
}

// newState makes, on a team's host, a state that says whose it is. Another person's attempt is then refused
// without a look at the flow, which stays unspent; with another mark it would name no flow.
func (a *Accounts) newState(starter plugin.UserID) string {
	if a.store.IsAdmin == nil {
		return rand.Text()
	}
	return markState(rand.Text(), starter)
}

func markState(random string, starter plugin.UserID) string {
	mark := sha256.Sum256([]byte(random + "\x00" + string(starter)))
	return random + "-" + hex.EncodeToString(mark[:16])
}

func (a *Accounts) mayFinish(user plugin.UserID, state string) error {
	if random, _, _ := strings.Cut(state, "-"); a.store.IsAdmin != nil && markState(random, user) != state {
		return errOthersSignIn
	}
	return nil
}

// listenFor opens a loopback port only for an administrator. A member's browser is on another machine, and they paste its address.
func (a *Accounts) listenFor(flow *Flow) (release func(), err error) {
	if !a.store.isAdmin(flow.starter()) {
		return func() {}, nil
	}
	return a.redirects.Listen(flow.RedirectURI)
}
