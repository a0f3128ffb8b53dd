package setup

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// Injected is a credential on its way into one request.
type Injected struct {
	Header      string
	HeaderValue string
	// Values are the bare credentials behind it, which must be kept out of the reply.
	Values []string

	// renew gets another token without the user. It is nil for a value that is sent as it was saved.
	renew func(ctx context.Context) error
	// mark records whether the service refuses the saved value. It is nil where a 401 says nothing of that.
	mark    func(ctx context.Context, refused bool) error
	refused bool
}

// Inject returns the credentials for a request to u. accountID picks an OAuth account.
// A credential that the host needs and the user has not given fails the request unsent.
func (a *Accounts) Inject(ctx context.Context, scope Scope, u *url.URL, accountID string) ([]Injected, error) {
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	var injected []Injected
	for _, c := range chooseCredentials(scope.Plugin.Manifest, state, Authority(u), accountID != "") {
		var one Injected
		switch saved := state.Credentials[c.Key]; c.Kind {
		case plugin.CredentialOAuth:
			one, err = a.injectAccount(ctx, saved.keeper(scope), c, accountID)
		case plugin.CredentialSecret:
			one, err = a.injectSecret(ctx, saved.keeper(scope), c, saved.secret(c))
		case plugin.CredentialConnection:
			one = a.injectConnection(saved.keeper(scope), c, saved.connectionTo(Authority(u)))
		case plugin.CredentialUnavailable:
			err = plugin.Errorf(plugin.CodeUnsupported, "%s needs a service that this host lacks, so the request was not sent.", c.Label)
		}
		if err != nil {
			return nil, err
		}
		one.Header, one.HeaderValue = c.Inject.Header, strings.Replace(c.Inject.Format, "{value}", one.Values[0], 1)
		injected = append(injected, one)
	}
	return injected, nil
}

func (a *Accounts) injectAccount(ctx context.Context, scope Scope, c *plugin.Credential, accountID string) (Injected, error) {
	account, err := a.accessToken(ctx, scope, c.Key, accountID, "")
	if err != nil {
		return Injected{}, err
	}
	// Nothing to mark: a grant is ended only by its provider, and one resource that refuses a fresh token says little of the rest.
	return Injected{Values: []string{account.Tokens.Access}, renew: func(ctx context.Context) error {
		_, err := a.accessToken(ctx, scope, c.Key, account.ID, account.Tokens.Access)
		return err
	}}, nil
}

func (a *Accounts) injectSecret(ctx context.Context, scope Scope, c *plugin.Credential, secret *Secret) (Injected, error) {
	if secret == nil {
		return Injected{}, errNotSetUp(c)
	}
	one := Injected{Values: []string{secret.Value}, refused: secret.Refused, mark: func(ctx context.Context, refused bool) error {
		if refused && c.Exchange != nil {
			return nil // Only the exchange itself sees the value.
		}
		return a.store.markSecret(ctx, scope, c.Key, secret.Value, refused)
	}}
	if c.Exchange == nil {
		return one, nil
	}
	token, err := a.tradedToken(ctx, scope, c, secret.Value, "")
	one.Values = []string{token, secret.Value}
	one.renew = func(ctx context.Context) error {
		_, err := a.tradedToken(ctx, scope, c, secret.Value, token)
		return err
	}
	return one, err
}

func (a *Accounts) injectConnection(scope Scope, c *plugin.Credential, used *Connection) Injected {
	return Injected{Values: []string{used.Token}, refused: used.Refused, mark: func(ctx context.Context, refused bool) error {
		return a.store.update(ctx, scope, c.Kind, c.Key, "connection."+verdictOf(refused), func(_ *plugin.Credential, saved *Saved) error {
			current := saved.connectionWithID(used.ID)
			if current == nil || current.Token != used.Token || current.Refused == refused {
				return errUnchanged
			}
			current.Refused = refused
			return nil
		})
	}}
}

// chooseCredentials returns those declared for host, less each that a better alternative stands in
// for: one of the same any-of group when it is not satisfied, or one that fills the same header.
func chooseCredentials(m *plugin.Manifest, state *State, host string, wantAccount bool) []*plugin.Credential {
	var matching []*plugin.Credential
	for i := range m.Credentials {
		c := &m.Credentials[i]
		connected := c.Kind == plugin.CredentialConnection && state.Credentials[c.Key].connectionTo(host) != nil
		if connected || (c.Inject != nil && plugin.MatchesAny(c.Inject.Hosts, host)) {
			matching = append(matching, c)
		}
	}
	if len(matching) < 2 {
		return matching
	}
	const satisfied = 1
	rank := func(c *plugin.Credential) int {
		if wantAccount && c.Kind == plugin.CredentialOAuth {
			return 0
		}
		return satisfied + slices.Index([]plugin.ItemState{plugin.Satisfied, plugin.Expired, plugin.Missing}, state.Credentials[c.Key].state(c))
	}
	slices.SortStableFunc(matching, func(x, y *plugin.Credential) int { return rank(x) - rank(y) })
	var chosen []*plugin.Credential
	for _, c := range matching {
		if !slices.ContainsFunc(chosen, func(better *plugin.Credential) bool {
			return strings.EqualFold(better.Inject.Header, c.Inject.Header) ||
				(rank(c) > satisfied && rank(better) < rank(c) && alternatives(m, better.Key, c.Key))
		}) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

func alternatives(m *plugin.Manifest, keyA, keyB string) bool {
	return slices.ContainsFunc(m.Requirements, func(g plugin.Group) bool {
		has := func(key string) bool {
			return slices.ContainsFunc(g.AnyOf, func(r plugin.Requirement) bool { return r.Key == key && r.Kind != plugin.RequirePluginConfig })
		}
		return has(keyA) && has(keyB)
	})
}

// Refused handles a 401. If mayRenew is set and a token could be renewed without the user, it
// reports that the request is worth sending once more; otherwise the saved values are marked expired.
func Refused(ctx context.Context, injected []Injected, mayRenew bool) (renewed bool, err error) {
	if i := slices.IndexFunc(injected, func(one Injected) bool { return one.renew != nil }); i >= 0 && mayRenew {
		err := injected[i].renew(ctx)
		if err != nil && plugin.CodeOf(err) == plugin.CodeSetupRequired {
			return false, nil
		}
		return err == nil, err
	}
	return false, mark(ctx, injected, true)
}

// Accepted handles a success: a value that was once refused works after all.
func Accepted(ctx context.Context, injected []Injected) error { return mark(ctx, injected, false) }

func mark(ctx context.Context, injected []Injected, refused bool) error {
	for _, one := range injected {
		if one.mark != nil && one.refused != refused {
			if err := one.mark(ctx, refused); err != nil {
				return err
			}
		}
	}
	return nil
}

func verdictOf(refused bool) string {
	if refused {
		return "refused"
	}
	return "accepted"
}
