package setup

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"plughost/domain/plugin"
)

// providerTimeout bounds a request to a provider, which no caller's cancellation may cut short.
const providerTimeout = 20 * time.Second

// accessToken returns a usable token of the account (the default one for an empty id), renewing
// it if it has run out or is the one that the service just refused.
func (a *Accounts) accessToken(ctx context.Context, scope Scope, key, accountID, refused string) (*Account, error) {
	account, _, fresh, err := a.current(ctx, scope, key, accountID, refused)
	if err != nil || fresh {
		return account, err
	}
	// One request for all who wait: some providers revoke the grant when a refresh token comes twice.
	id := account.ID
	renewed, err := a.onceAmongNodes(ctx, scope, []string{"renew", string(scope.User), scope.Plugin.Installation, key, id}, func(ctx context.Context) (any, error) {
		return a.renew(ctx, scope, key, id, refused)
	})
	account, _ = renewed.(*Account)
	return account, err
}

// once runs work for all callers that name it alike. It goes on to its end even if they all leave.
func (a *Accounts) once(ctx context.Context, name []string, work func(context.Context) (any, error)) (any, error) {
	done := a.renewals.DoChan(strings.Join(name, "\x00"), func() (any, error) {
		if err := a.beginExchange(); err != nil {
			return nil, err
		}
		defer a.exchanges.Done()
		return work(context.WithoutCancel(ctx))
	})
	select {
	case result := <-done:
		return result.Val, result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// current returns the stored account, and whether its token can be used as it is.
func (a *Accounts) current(ctx context.Context, scope Scope, key, accountID, refused string) (*Account, Grant, bool, error) {
	c, err := scope.declared(key, plugin.CredentialOAuth)
	if err != nil {
		return nil, Grant{}, false, err
	}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return nil, Grant{}, false, err
	}
	saved := state.Credentials[key]
	account := saved.account(accountID)
	switch {
	case account == nil && accountID != "":
		return nil, Grant{}, false, plugin.Errorf(plugin.CodeNotFound, "%s has no account with the id %q.", c.Label, accountID)
	case account == nil:
		return nil, Grant{}, false, errNotSetUp(c)
	case !saved.connected(c, account) && scope.User == plugin.TeamUser:
		return nil, Grant{}, false, errSharedExpired(scope.Plugin, c.Label)
	case !saved.connected(c, account):
		return nil, Grant{}, false, errSignInAgain(c, account)
	}
	fresh := !account.Tokens.ranOut() && account.Tokens.Access != refused
	return account, saved.grant(c).by(account.Client), fresh, nil
}

func (a *Accounts) renew(ctx context.Context, scope Scope, key, accountID, refused string) (*Account, error) {
	if err := a.unsaved.store(keyOfAccount(scope, key, accountID)); err != nil {
		return nil, err
	}
	if err := a.awaitRenewal(ctx, scope, key, accountID); err != nil {
		return nil, err
	}
	account, grant, fresh, err := a.current(ctx, scope, key, accountID, refused)
	if err != nil || fresh {
		return account, err
	}
	var tokens Tokens
	if old := account.Tokens; old.Refresh != "" {
		// The request may spend the refresh token, so its successor must have somewhere to go.
		if !a.store.repo.HasRoom() {
			return nil, plugin.ErrDiskFull
		}
		if account, err = a.claimRenewal(ctx, scope, key, account); err != nil {
			return nil, err
		}
		request, cancel := context.WithTimeout(ctx, providerTimeout)
		defer cancel()
		tokens, err = a.provider.Refresh(request, grant, old.Refresh)
		if account.Client != nil && errors.Is(err, ErrClientUnknown) {
			// Its grants went with it.
			a.forgetClient(ctx, scope, key, account.Client)
			err = ErrGrantEnded
		}
		if err != nil && !errors.Is(err, ErrGrantEnded) {
			a.log.WarnContext(ctx, "could not renew a sign-in", "plugin", scope.Plugin.ID, "key", key, "error", err)
			a.dropRenewal(ctx, scope, key, account)
			return nil, errNotRenewed(err)
		}
		if err == nil {
			tokens.Refresh = cmp.Or(tokens.Refresh, old.Refresh)
			if len(tokens.Scopes) == 0 {
				tokens.Scopes = old.Scopes
			}
		}
	}
	if err := a.storeRenewed(ctx, scope, key, account, tokens); err != nil {
		return nil, err
	}
	account, _, _, err = a.current(ctx, scope, key, accountID, "")
	return account, err
}

// replaceTokens stores new tokens, or zero ones for a dead grant, unless the account has changed since it was read.
func (a *Accounts) replaceTokens(ctx context.Context, scope Scope, key string, read *Account, tokens Tokens) error {
	action := "oauth.refresh"
	if tokens.Access == "" {
		action = "oauth.expired"
	}
	return a.store.commit(ctx, scope, key, action, func(saved *Saved) error {
		account := saved.account(read.ID)
		switch {
		case account == nil, account.Renewal.ID != read.Renewal.ID:
			return errUnchanged
		case read.Renewal.ID == "" && account.Tokens.Access != read.Tokens.Access:
			return errUnchanged
		}
		account.Tokens, account.Renewal = tokens, Renewal{}
		return nil
	})
}

func errNotRenewed(cause error) error {
	return plugin.Errorf(plugin.CodeNetwork, "The sign-in could not be renewed just now: %v", cause)
}

func errNotSetUp(c *plugin.Credential) error {
	return plugin.Errorf(plugin.CodeSetupRequired, "%s is not set up, so the request was not sent. The user can add it in the plughost console.", c.Label)
}

func errSignInAgain(c *plugin.Credential, account *Account) error {
	return plugin.Errorf(plugin.CodeSetupRequired, "The sign-in to %s has expired. The user must sign in again in the plughost console.",
		cmp.Or(account.Label, c.Label))
}
