// Package oauth speaks the authorization-code flow to providers, and listens for their redirects.
package oauth

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"plughost/domain/interaction"
	"plughost/domain/setup"
)

const (
	maxReply = 256 << 10
	// expiryMargin renews a token before a request could outlive it.
	expiryMargin = time.Minute
	offlineScope = "offline_access"
)

// grantEnded holds RFC 6749's code for a dead refresh token, and what providers say instead.
// Any other refusal may be the client's fault or a passing one, and must not cost the user the grant.
var grantEnded = []string{"invalid_grant", "bad_refresh_token", "invalid_refresh_token", "invalid_token", "expired_token", "token_revoked"}

// clientUnknown holds what providers say of a client that they have forgotten.
var clientUnknown = []string{"invalid_client", "unauthorized_client"}

// Provider implements setup.Provider.
type Provider struct {
	transport http.RoundTripper
}

// NewProvider returns a provider that sends through transport.
func NewProvider(transport http.RoundTripper) *Provider { return &Provider{transport} }

// noRedirect keeps a code or token from being carried to a host that the user never saw.
func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// client reaches a provider that was discovered, or with nil one that a manifest declares.
func (p *Provider) client(found *setup.Discovery) *http.Client {
	transport := p.transport
	if found != nil {
		transport = within{found.Site, transport}
	}
	return &http.Client{Transport: asJSON{transport}, CheckRedirect: noRedirect}
}

// forTokens gives x/oauth2 its client.
func (p *Provider) forTokens(ctx context.Context, grant setup.Grant) context.Context {
	client := p.client(grant.Found)
	client.Transport = wholeSeconds{client.Transport}
	return context.WithValue(ctx, oauth2.HTTPClient, client)
}

func config(grant setup.Grant) *oauth2.Config {
	c := &oauth2.Config{
		ClientID: grant.Client.ID, ClientSecret: grant.Client.Secret, RedirectURL: grant.RedirectURI,
		// Left to guess, the library tries Basic first and then sends the code a second time.
		Endpoint: oauth2.Endpoint{TokenURL: grant.OAuth.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	if grant.Found != nil {
		switch authMethod(grant.Client, grant.Found.AuthMethods) {
		case authBasic:
			c.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
		case authNone:
			c.ClientSecret = ""
		}
	}
	return c
}

// AuthorizeURL implements setup.Provider.
func (p *Provider) AuthorizeURL(grant setup.Grant, state, verifier string) string {
	var options []oauth2.AuthCodeOption
	for name, value := range grant.OAuth.ExtraParams {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	if found := grant.Found; found != nil {
		options = append(options, oauth2.SetAuthURLParam("resource", found.Resource))
		// On its own it would take the place of the provider's default scopes.
		if found.Offline && len(grant.Scopes) > 0 && !slices.Contains(grant.Scopes, offlineScope) {
			grant.Scopes = append(slices.Clone(grant.Scopes), offlineScope)
		}
		if slices.Contains(grant.Scopes, offlineScope) {
			// OpenID providers ignore the scope without this.
			options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
		}
	}
	if len(grant.Scopes) > 0 {
		options = append(options, oauth2.SetAuthURLParam("scope", strings.Join(grant.Scopes, grant.OAuth.ScopeDelimiter)))
	}
	if grant.OAuth.PKCE {
		options = append(options, oauth2.S256ChallengeOption(verifier))
	}
	return withQuery(grant.OAuth.AuthorizeURL, config(grant).AuthCodeURL(state, options...))
}

// withQuery adds a request to an endpoint's own query. No parameter may come twice (RFC 6749 3.1),
// or a provider could take the endpoint's redirect_uri or scope for the host's.
func withQuery(endpoint, query string) string {
	endpoint, _, _ = strings.Cut(endpoint, "#")
	endpoint, own, _ := strings.Cut(endpoint, "?")
	params, _ := url.ParseQuery(own)
	request, _ := url.ParseQuery(strings.TrimPrefix(query, "?"))
	maps.Copy(params, request)
	return endpoint + "?" + params.Encode()
}

// Exchange implements setup.Provider.
func (p *Provider) Exchange(ctx context.Context, grant setup.Grant, code, verifier string) (setup.Tokens, error) {
	var options []oauth2.AuthCodeOption
	if grant.OAuth.PKCE {
		options = append(options, oauth2.VerifierOption(verifier))
	}
	if grant.Found != nil {
		options = append(options, oauth2.SetAuthURLParam("resource", grant.Found.Resource))
	}
	token, err := config(grant).Exchange(p.forTokens(ctx, grant), code, options...)
	return tokensOf(grant, token, err, code, verifier)
}

// Refresh implements setup.Provider.
func (p *Provider) Refresh(ctx context.Context, grant setup.Grant, refreshToken string) (setup.Tokens, error) {
	token, err := p.requestToken(ctx, grant, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}})
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && slices.Contains(grantEnded, refusal.ErrorCode) {
		return setup.Tokens{}, setup.ErrGrantEnded
	}
	return tokensOf(grant, token, err, refreshToken)
}

// ClientToken implements setup.Provider.
func (p *Provider) ClientToken(ctx context.Context, grant setup.Grant) (setup.Tokens, error) {
	params := url.Values{}
	if len(grant.Scopes) > 0 {
		params.Set("scope", strings.Join(grant.Scopes, " "))
	}
	token, err := p.requestToken(ctx, grant, params)
	return tokensOf(grant, token, err)
}

// requestToken serves refreshes too, because the library's own cannot name a resource.
func (p *Provider) requestToken(ctx context.Context, grant setup.Grant, params url.Values) (*oauth2.Token, error) {
	if grant.Found != nil {
		params.Set("resource", grant.Found.Resource)
	}
	c := config(grant)
	request := clientcredentials.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, TokenURL: c.Endpoint.TokenURL, AuthStyle: c.Endpoint.AuthStyle, EndpointParams: params,
	}
	return request.Token(p.forTokens(ctx, grant))
}

func tokensOf(grant setup.Grant, token *oauth2.Token, err error, sent ...string) (setup.Tokens, error) {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && grant.Found != nil && slices.Contains(clientUnknown, refusal.ErrorCode) {
		return setup.Tokens{}, setup.ErrClientUnknown
	}
	if err != nil {
		return setup.Tokens{}, explain(err, append(sent, basicCredentials(grant.Client), grant.Client.Secret))
	}
	if err := checkBearer(token); err != nil {
		return setup.Tokens{}, err
	}
	tokens := setup.Tokens{Access: token.AccessToken, Refresh: token.RefreshToken}
	if !token.Expiry.IsZero() {
		tokens.Expiry = token.Expiry.Add(-min(expiryMargin, max(0, time.Until(token.Expiry)/2))).Round(0)
	}
	// Providers report scopes joined by spaces or by commas, whichever way they were asked.
	scopes, _ := token.Extra("scope").(string)
	tokens.Scopes = strings.FieldsFunc(scopes, func(r rune) bool { return r == ' ' || r == ',' })
	return tokens, nil
}

// basicCredentials is what follows "Basic" in a client's Authorization header (RFC 6749 2.3.1).
func basicCredentials(client setup.Client) string {
	return base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(client.ID) + ":" + url.QueryEscape(client.Secret)))
}

// explain sorts a failure into a refusal and trouble that may pass. It never
// quotes a reply's body, which may hold tokens.
func explain(err error, sent []string) *setup.AuthError {
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return &setup.AuthError{Code: interaction.AuthNetwork, Message: "The provider could not be reached: " + setup.Redact(unreachable.Err.Error(), sent...)}
	}
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return &setup.AuthError{Code: interaction.AuthServiceUnavailable, Message: "The provider's reply holds no access token."}
	}
	status := refusal.Response.StatusCode
	reason := fmt.Sprintf("status %d", status)
	if refusal.ErrorCode != "" {
		reason = setup.Clip(setup.Redact(strings.TrimSuffix(refusal.ErrorCode+": "+refusal.ErrorDescription, ": "), sent...))
	}
	passing := status >= 500 || status == http.StatusTooManyRequests ||
		slices.Contains([]string{"temporarily_unavailable", "server_error", "slow_down"}, refusal.ErrorCode) ||
		(refusal.ErrorCode == "" && status != http.StatusBadRequest && status != http.StatusUnauthorized)
	if passing {
		return &setup.AuthError{Code: interaction.AuthServiceUnavailable, Message: "The provider is unavailable (" + reason + ")."}
	}
	return &setup.AuthError{Code: interaction.AuthFailed, Message: "The provider refused the sign-in (" + reason + ")."}
}

// Identify implements setup.Provider.
func (p *Provider) Identify(ctx context.Context, identityURL, accessToken string) (jsontext.Value, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, identityURL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+accessToken)
	_, profile, err := p.send(request, accessToken)
	return profile, err
}

// Trade implements setup.Provider.
func (p *Provider) Trade(ctx context.Context, endpoint, contentType, body string) (jsontext.Value, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	status, reply, err := p.send(request)
	if status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusForbidden {
		return nil, setup.ErrValueRefused
	}
	return reply, err
}

func (p *Provider) send(request *http.Request, sent ...string) (status int, reply []byte, err error) {
	response, err := p.client(nil).Do(request)
	if err != nil {
		return 0, nil, explain(err, sent)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return response.StatusCode, nil, fmt.Errorf("the service answered with status %d", response.StatusCode)
	}
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// asJSON asks for JSON, and labels each reply by what it is: x/oauth2 trusts the label, and
// providers send JSON as text/plain and forms as anything.
type asJSON struct {
	next http.RoundTripper
}

func (t asJSON) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json")
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, err
	}
	body = bytes.TrimSpace(body)
	response.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if bytes.HasPrefix(body, []byte("{")) {
		response.Header.Set("Content-Type", "application/json")
	}
	relabelled := *response
	relabelled.Body = io.NopCloser(bytes.NewReader(body))
	return &relabelled, nil
}
