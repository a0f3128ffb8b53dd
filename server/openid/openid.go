// Package openid signs people in through an OpenID Connect provider.
package openid

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	requestTimeout = 15 * time.Second
	// discoveryLifetime lets a provider move its endpoints. Its keys are read again whenever one is unknown.
	discoveryLifetime = time.Hour
	// maxExchanges bounds the requests to the provider that strangers can cause at once.
	maxExchanges = 64

	// google departs from the specification in ways that its discovery document does not tell.
	google = "https://accounts.google.com"
)

// Client is the host as its provider knows it.
type Client struct {
	Issuer, ID string
	// Secret is empty for a public client.
	Secret string
	Scopes []string
	// GroupsClaim names the claim that lists a person's groups. It is empty if nothing depends on them.
	GroupsClaim string
	// TrustEmail counts an email as verified if the provider does not say either way.
	TrustEmail  bool
	RedirectURL string
}

// Provider implements permission.Provider. It contacts nobody before the first sign-in.
type Provider struct {
	client Client
	http   *http.Client
	log    *slog.Logger

	discovering singleflight.Group
	discovered  atomic.Pointer[discovery]
	exchanges   atomic.Int32
}

type discovery struct {
	*oidc.Provider
	oauth *oauth2.Config
	at    time.Time
}

// New returns a provider that is reached through transport.
func New(client Client, transport http.RoundTripper, log *slog.Logger) *Provider {
	return &Provider{client: client, http: &http.Client{Transport: transport, Timeout: requestTimeout}, log: log}
}

// Issuer implements permission.Provider.
func (p *Provider) Issuer() string { return p.client.Issuer }

func (p *Provider) discover() (*discovery, error) {
	if d := p.discovered.Load(); d != nil && time.Since(d.at) < discoveryLifetime {
		return d, nil
	}
	_, err, _ := p.discovering.Do("", func() (any, error) {
		found, err := oidc.NewProvider(oidc.ClientContext(context.Background(), p.http), p.client.Issuer)
		if err != nil {
			return nil, err
		}
		at := found.Endpoint()
		if err := errors.Join(CheckURL(at.AuthURL), CheckURL(at.TokenURL), CheckURL(cmp.Or(found.UserInfoEndpoint(), at.TokenURL))); err != nil {
			return nil, err
		}
		p.discovered.Store(&discovery{Provider: found, oauth: p.oauthFor(found), at: time.Now()})
		return nil, nil
	})
	if err != nil {
		return nil, p.fault(plugin.CodeNotAvailable, "The sign-in provider cannot be reached, or is not set up rightly.", err)
	}
	return p.discovered.Load(), nil
}

func (p *Provider) oauthFor(found *oidc.Provider) *oauth2.Config {
	scopes := p.client.Scopes
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	var offered struct {
		Methods []string `json:"token_endpoint_auth_methods_supported"`
		Scopes  []string `json:"scopes_supported"`
	}
	_ = found.Claims(&offered) // both lists are optional
	// Dex and Okta send groups only under a scope of that name, which others would refuse.
	if groups := p.client.GroupsClaim; slices.Contains(offered.Scopes, groups) && !slices.Contains(scopes, groups) {
		scopes = append(slices.Clip(scopes), groups)
	}
	// Left to itself, the library finds the style by presenting a refused code twice.
	endpoint := found.Endpoint()
	endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if p.client.Secret == "" || (slices.Contains(offered.Methods, "client_secret_post") && !slices.Contains(offered.Methods, "client_secret_basic")) {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{ClientID: p.client.ID, ClientSecret: p.client.Secret, Endpoint: endpoint, RedirectURL: p.client.RedirectURL, Scopes: scopes}
}

// SignInURL implements permission.Provider.
func (p *Provider) SignInURL(_ context.Context, attempt permission.Attempt, chooseAccount bool) (string, error) {
	d, err := p.discover()
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(attempt.Nonce()), oauth2.S256ChallengeOption(attempt.Verifier())}
	if chooseAccount {
		// The specification has every provider take login, but Google's only word for it is select_account.
		prompt := "login"
		if p.client.Issuer == google {
			prompt = "select_account"
		}
		options = append(options, oauth2.SetAuthURLParam("prompt", prompt))
	}
	return d.oauth.AuthCodeURL(attempt.State(), options...), nil
}

// Identify implements permission.Provider.
func (p *Provider) Identify(ctx context.Context, attempt permission.Attempt, code string) (permission.Identity, error) {
	defer p.exchanges.Add(-1)
	if p.exchanges.Add(1) > maxExchanges {
		return permission.Identity{}, plugin.Errorf(plugin.CodeRateLimited, "%d sign-ins are under way, which is the limit. Try again.", maxExchanges)
	}
	d, err := p.discover()
	if err != nil {
		return permission.Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.http)
	tokens, err := d.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier()))
	if refused, is := errors.AsType[*oauth2.RetrieveError](err); is && refused.Response.StatusCode < http.StatusInternalServerError {
		return permission.Identity{}, plugin.Errorf(plugin.CodeUnauthorized, "The provider refused the sign-in (%.60s). %s",
			p.withoutSecret(refused.ErrorCode), adviceFor(refused.ErrorCode))
	} else if is {
		// Its body may quote the request.
		err = errors.New(refused.Response.Status)
	}
	if err != nil {
		return permission.Identity{}, p.fault(plugin.CodeNotAvailable, "The sign-in provider did not answer.", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := d.Verifier(&oidc.Config{ClientID: p.client.ID}).Verify(ctx, raw)
	var said claims
	if err == nil {
		said, err = p.claimsOf(id, attempt)
	}
	if err == nil && said.lack(p.client.GroupsClaim) && d.UserInfoEndpoint() != "" {
		p.addUserInfo(ctx, d, tokens, said)
	}
	if err != nil {
		return permission.Identity{}, p.fault(plugin.CodeUnauthorized, "The provider's ID token is not valid for this sign-in.", err)
	}
	return said.identity(p.client), nil
}

func adviceFor(code string) string {
	if code == "invalid_grant" {
		return "It was used or has expired; sign in again."
	}
	return "An administrator should check the client's id, secret and redirect URI."
}
