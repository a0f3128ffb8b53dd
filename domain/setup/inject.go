package setup

import (
	"context"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// Injected is a credential on its way into one request.
type Injected struct {
	Header      string
	HeaderValue string
	// Value is the bare credential, which must be kept out of the reply.
	Value string

	key     string
	account *Account // nil for a secret
	refused bool
}

// Inject returns the credentials for a request to host. accountID picks an OAuth account.
// A credential that the host needs and the user has not given fails the request unsent.
func (a *Accounts) Inject(ctx context.Context, scope Scope, host, accountID string) ([]Injected, error) {
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	var injected []Injected
	for _, c := range chooseCredentials(scope.Plugin.Manifest, state, host, accountID != "") {
		one := Injected{Header: c.Inject.Header, key: c.Key}
		switch secret := state.Credentials[c.Key].secret(c); {
		case c.Kind == plugin.CredentialOAuth:
			if one.account, err = a.accessToken(ctx, scope, c.Key, accountID, ""); err != nil {
				return nil, err
			}
			one.Value = one.account.Tokens.Access
		case c.Kind == plugin.CredentialUnavailable || c.Exchange != nil:
			return nil, plugin.Errorf(plugin.CodeUnsupported, "%s needs a service that this host lacks, so the request was not sent.", c.Label)
		case secret == nil:
			return nil, errNotSetUp(c)
		default:
			one.Value, one.refused = secret.Value, secret.Refused
		}
		one.HeaderValue = strings.Replace(c.Inject.Format, "{value}", one.Value, 1)
		injected = append(injected, one)
	}
	return injected, nil
}

// chooseCredentials returns those declared for host, less each that a better alternative stands in
// for: one of the same any-of group when it is not satisfied, or one that fills the same header.
func chooseCredentials(m *plugin.Manifest, state *State, host string, wantAccount bool) []*plugin.Credential {
	var matching []*plugin.Credential
	for i := range m.Credentials {
		if c := &m.Credentials[i]; c.Inject != nil && plugin.MatchesAny(c.Inject.Hosts, host) {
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
// reports that the request is worth sending once more; otherwise the secrets are marked expired.
// A grant is ended only by its provider: one resource that refuses a fresh token says little of the rest.
func (a *Accounts) Refused(ctx context.Context, scope Scope, injected []Injected, mayRenew bool) (renewed bool, err error) {
	if i := slices.IndexFunc(injected, func(one Injected) bool { return one.account != nil }); i >= 0 && mayRenew {
		_, err := a.accessToken(ctx, scope, injected[i].key, injected[i].account.ID, injected[i].Value)
		if err != nil && plugin.CodeOf(err) == plugin.CodeSetupRequired {
			return false, nil
		}
		return err == nil, err
	}
	for _, one := range injected {
		if one.account == nil && !one.refused {
			if err := a.store.markSecret(ctx, scope, one.key, one.Value, true); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

// Accepted handles a success: a secret that was once refused works after all.
func (a *Accounts) Accepted(ctx context.Context, scope Scope, injected []Injected) error {
	for _, one := range injected {
		if one.refused {
			if err := a.store.markSecret(ctx, scope, one.key, one.Value, false); err != nil {
				return err
			}
		}
	}
	return nil
}
