package setup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// ErrClientUnknown is a discovered provider's word that it does not know a client, or its secret.
var ErrClientUnknown = &AuthError{interaction.AuthFailed, "The provider does not accept this OAuth client. Try again, or check the client's id and secret."}

// client returns the OAuth client that the user gave, or else the manifest's. A remote server's is
// for one provider only, and is zero once the server names another.
func (s Saved) client(c *plugin.Credential) Client {
	if s.hasOwnClient(c) {
		return *s.Client
	}
	if found := s.discovery(c); found != nil && found.Issuer != found.FirstIssuer {
		return Client{}
	}
	return Client{ID: c.OAuth.ClientID, Secret: c.OAuth.ClientSecret, TokenURL: c.OAuth.TokenURL}
}

func (s Saved) hasOwnClient(c *plugin.Credential) bool {
	if s.Client == nil || s.Client.TokenURL != c.OAuth.TokenURL || s.Client.Resource != c.OAuth.Resource {
		return false
	}
	found := s.discovery(c)
	return found == nil || s.Client.Issuer == found.Issuer
}

// by returns the grant for a client that the host obtained, if there is one.
func (g Grant) by(obtained *Client) Grant {
	if obtained != nil {
		g.Client = *obtained
	}
	return g
}

// needsClient reports whether a sign-in cannot start until the user has entered a client.
func (s Saved) needsClient(c *plugin.Credential) bool {
	if s.client(c).ID != "" {
		return false
	}
	found := s.discovery(c)
	return !isRemote(c) || (found != nil && found.RegistrationURL == "" && !s.usesDocument(c))
}

// usesDocument reports whether the host's client metadata document can be the client. It lists only the host's own redirect URI.
func (s Saved) usesDocument(c *plugin.Credential) bool {
	return s.Discovery.DocumentURL != "" && s.RedirectURI == "" && c.OAuth.RedirectPort == 0
}

func errNeedsClient(c *plugin.Credential) error {
	return plugin.Errorf(plugin.CodeConflict, "%s needs an OAuth client of your own. Save one first.", c.Label)
}

// refreshDiscovery finds a server's provider for a sign-in that does not follow closely on a refusal.
func (a *Accounts) refreshDiscovery(ctx context.Context, scope Scope, c *plugin.Credential) error {
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return err
	}
	saved, servers := state.Credentials[c.Key], scope.Plugin.Manifest.Servers
	known := saved.discovery(c)
	i := slices.IndexFunc(servers, func(s plugin.Server) bool { return s.SignIn == c.Key })
	if i < 0 || (known != nil && saved.Demand.stands()) {
		return nil
	}
	endpoint, err := a.store.Endpoint(ctx, plugin.Seat{User: scope.User, Plugin: scope.Plugin, Server: &servers[i]})
	if err != nil {
		return err
	}
	site := siteOf(&servers[i], endpoint)
	var refusal *Refusal
	if known != nil && known.Site.Address == site.Address {
		// A server that refuses only calls would not say this again to a probe.
		refusal = &Refusal{MetadataURL: known.MetadataURL}
	}
	found, err := a.discover(ctx, scope, site, refusal, endpoint.Secrets)
	return cmp.Or(err, a.update(ctx, scope, c.Key, "oauth.discovered", func(c *plugin.Credential, saved *Saved) error {
		switch {
		case err == nil:
			saved.learn(c, *found, nil)
		case plugin.CodeOf(err) == plugin.CodeUnsupported && known != nil && saved.accountAt(c, site.Address) == nil:
			// The server has dropped OAuth, so nothing may wait for a sign-in.
			saved.Accounts, saved.Demand = nil, nil
		default:
			return errUnchanged
		}
		return nil
	}))
}

// obtainClient returns a client where nobody has given one: the host's metadata document, or a registration.
func (a *Accounts) obtainClient(ctx context.Context, scope Scope, c *plugin.Credential, saved Saved, redirectURI string) (*Client, error) {
	found := saved.Discovery
	if saved.usesDocument(c) {
		return &Client{ID: found.DocumentURL}, nil
	}
	name := []string{"register", string(scope.User), scope.Plugin.Installation, c.Key, found.Issuer, redirectURI}
	result, err := a.onceAmongNodes(ctx, scope, name, func(ctx context.Context) (any, error) {
		state, err := a.store.state(ctx, scope)
		if err != nil {
			return nil, err
		}
		if kept := state.Credentials[c.Key].Registered; kept != nil && kept.Issuer == found.Issuer && kept.RedirectURI == redirectURI &&
			(kept.Expiry.IsZero() || time.Until(kept.Expiry) > flowLifetime) && !a.stalled(scope, kept) {
			return kept, nil
		}
		request, cancel := context.WithTimeout(ctx, providerTimeout)
		defer cancel()
		client, err := a.Discoverer.Register(request, found, redirectURI)
		if err != nil {
			return nil, plugin.Errorf(plugin.CodeNetwork,
				"The provider did not register plughost as a client: %v. You can save an OAuth client of your own instead.", err)
		}
		client.Issuer, client.RedirectURI = found.Issuer, redirectURI
		return &client, a.update(ctx, scope, c.Key, "oauth.client.register", func(_ *plugin.Credential, saved *Saved) error {
			saved.Registered = &client
			return nil
		})
	})
	client, _ := result.(*Client)
	return client, err
}

// stalled reports whether a sign-in by that client has not come back. A provider that has forgotten
// a client says so only on its own page, so this is the one sign of it.
func (a *Accounts) stalled(scope Scope, client *Client) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	var stalled bool
	for _, p := range a.pending {
		if p.User == scope.User && p.Installation == scope.Plugin.Installation && p.Client != nil && p.Client.ID == client.ID {
			if time.Since(p.StartedAt) < flowSharing {
				return false
			}
			stalled = true
		}
	}
	return stalled
}

var errScopesRefused = &AuthError{interaction.AuthFailed, "The provider does not give the scopes that the server asked for. Another try leaves them out."}

// learnFrom keeps the next sign-in to a remote server from failing as this one did.
func (a *Accounts) learnFrom(flow *Flow, failure *AuthError) {
	p, err := a.store.plugins.Get(flow.PluginID)
	if err != nil {
		return
	}
	ctx, scope := context.Background(), Scope{flow.User, p}
	switch {
	case flow.Client != nil && (failure == ErrClientUnknown || failure == errFlowTimeout):
		a.forgetClient(ctx, scope, flow.Key, flow.Client)
	case failure == errScopesRefused:
		err := a.update(ctx, scope, flow.Key, "oauth.scopes.refused", func(_ *plugin.Credential, saved *Saved) error {
			var granted []string
			if account := saved.account(""); account != nil && !slices.Equal(account.Asked, flow.Scopes) {
				granted = account.Asked
			}
			saved.Discovery.Scopes = granted
			return nil
		})
		if err != nil {
			a.log.Warn("could not drop refused scopes", "plugin", p.ID, "error", err)
		}
	}
}

// forgetClient makes the next sign-in register again, unless that has happened already.
func (a *Accounts) forgetClient(ctx context.Context, scope Scope, key string, client *Client) {
	err := a.update(ctx, scope, key, "oauth.client.forget", func(_ *plugin.Credential, saved *Saved) error {
		if saved.Registered == nil || saved.Registered.ID != client.ID {
			return errUnchanged
		}
		saved.Registered = nil
		return nil
	})
	if err != nil {
		a.log.WarnContext(ctx, "could not drop an OAuth client", "plugin", scope.Plugin.ID, "error", err)
	}
}

// signInAsClient gets a token from a provider that is forClientsOnly, unless there is another than the one refused.
func (a *Accounts) signInAsClient(ctx context.Context, scope Scope, c *plugin.Credential, refused string) error {
	_, err := a.onceAmongNodes(ctx, scope, []string{"client", string(scope.User), scope.Plugin.Installation, c.Key}, func(ctx context.Context) (any, error) {
		state, err := a.store.state(ctx, scope)
		if err != nil {
			return nil, err
		}
		saved := state.Credentials[c.Key]
		if account := saved.accountAt(c, saved.Discovery.Site.Address); account != nil && account.Tokens.Access != refused {
			return nil, nil
		}
		request, cancel := context.WithTimeout(ctx, providerTimeout)
		defer cancel()
		grant := saved.grant(c)
		tokens, err := a.provider.ClientToken(request, grant)
		if err != nil {
			return nil, plugin.Errorf(plugin.CodeNetwork, "%s could not get a token. %v", scope.Plugin.Manifest.Name, err)
		}
		// It is used until it is refused, and the next one takes no user either.
		account := newAccount(saved.binding(c), Tokens{Access: tokens.Access, Scopes: tokens.Scopes})
		account.Asked = grant.Scopes
		return nil, a.update(ctx, scope, c.Key, "oauth.connect", func(c *plugin.Credential, saved *Saved) error { return saved.add(c, account) })
	})
	return err
}
