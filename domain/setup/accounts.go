package setup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/singleflight"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// Grant is what a request to a provider is made with.
type Grant struct {
	OAuth       *plugin.OAuth
	Client      Client
	RedirectURI string
	Scopes      []string
	// Found is set for a remote MCP server's provider.
	Found *Discovery
}

// ErrGrantEnded is a provider's word that a refresh token will never work again.
var ErrGrantEnded = errors.New("the provider has ended the grant")

// Provider speaks OAuth. It sends each request once, and fails with an *AuthError or, in Refresh, ErrGrantEnded.
type Provider interface {
	AuthorizeURL(grant Grant, state, verifier string) string
	// Exchange and Refresh leave Tokens.Scopes empty when the provider reports none.
	Exchange(ctx context.Context, grant Grant, code, verifier string) (Tokens, error)
	Refresh(ctx context.Context, grant Grant, refreshToken string) (Tokens, error)
	// ClientToken gets a token for the client itself, with no user.
	ClientToken(ctx context.Context, grant Grant) (Tokens, error)
	// Revoke ends a grant at a provider that has a RevocationURL.
	Revoke(ctx context.Context, grant Grant, tokens Tokens) error
	Identify(ctx context.Context, identityURL, accessToken string) (jsontext.Value, error)
	// Trade posts a body that holds a saved value, and returns the reply or ErrValueRefused.
	Trade(ctx context.Context, endpoint, contentType, body string) (jsontext.Value, error)
}

// Redirects makes redirect URIs reach Accounts.Complete.
type Redirects interface {
	// Default is the host's own redirect URI.
	Default() string
	// Listen serves the URI until release is called, once.
	Listen(redirectURI string) (release func(), err error)
}

// AuthError is a failed step of a sign-in or renewal. Its message holds no code or token.
type AuthError struct {
	Code    interaction.StepError
	Message string
}

func (e *AuthError) Error() string { return e.Message }

// Accounts signs users in to providers and keeps their tokens fresh.
type Accounts struct {
	// Discoverer is set while the host is being wired.
	Discoverer Discoverer

	store     *Store
	flows     FlowRepository
	provider  Provider
	redirects Redirects
	log       *slog.Logger
	// progress hears how each sign-in goes. It and the next two are the coordinator's to set.
	progress       func(signInProgress)
	hasCard        func(Scope) bool
	demandLifetime time.Duration

	renewals singleflight.Group
	failures sync.Map // of failureKey to the message of the latest sign-in
	// exchanges counts requests whose answer must be stored before the host stops.
	exchanges sync.WaitGroup
	unsaved   unsavedTokens

	mu      sync.Mutex
	pending map[string]*pendingFlow // by state
	closed  bool
}

// NewAccounts returns the service. Call Resume once the host is wired.
func NewAccounts(store *Store, flows FlowRepository, provider Provider, redirects Redirects, log *slog.Logger) *Accounts {
	a := &Accounts{store: store, flows: flows, provider: provider, redirects: redirects, log: log, pending: map[string]*pendingFlow{}}
	store.changes.Subscribe(a.forgetRemoved)
	return a
}

// OAuthStatus is all that can be read back of a sign-in.
type OAuthStatus struct {
	Key              string          `json:"key"`
	Label            string          `json:"label"`
	ClientConfigured bool            `json:"clientConfigured"`
	ClientCustom     bool            `json:"clientCustom"`
	RedirectURI      string          `json:"redirectUri"`
	Accounts         []AccountStatus `json:"accounts"`
	// Issuer is the provider that a remote MCP server has named.
	Issuer string `json:"issuer,omitzero"`
	// LastError says why the latest sign-in failed, until another starts.
	LastError string `json:"lastError,omitzero"`
	// Shared marks accounts that the team provides. They have no label.
	Shared bool `json:"shared,omitzero"`
}

// AccountStatus describes an account without its tokens.
type AccountStatus struct {
	ID            string  `json:"id"`
	Label         *string `json:"label"`
	Status        string  `json:"status"`
	IsDefault     bool    `json:"isDefault"`
	CreatedAt     int64   `json:"createdAt"`
	SignedInAt    int64   `json:"signedInAt"`
	AvatarDataURL *string `json:"avatarDataUrl"`
	ScopeStale    bool    `json:"scopeStale"`
}

// List describes each declared sign-in.
func (a *Accounts) List(ctx context.Context, scope Scope) ([]OAuthStatus, error) {
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	var statuses []OAuthStatus
	for _, c := range scope.Plugin.Manifest.Credentials {
		if c.Kind != plugin.CredentialOAuth {
			continue
		}
		saved := state.Credentials[c.Key]
		status := OAuthStatus{
			Key: c.Key, Label: c.Label, RedirectURI: a.redirectURI(&c, saved),
			ClientConfigured: !saved.needsClient(&c), ClientCustom: saved.hasOwnClient(&c), Shared: saved.team,
		}
		if found := saved.discovery(&c); found != nil {
			status.Issuer = found.Issuer
		}
		if failure, ok := a.failures.Load(failureKey{scope.User, scope.Plugin.ID, scope.Plugin.Installation, c.Key}); ok {
			status.LastError = failure.(string)
		}
		for _, account := range saved.Accounts {
			status.Accounts = append(status.Accounts, saved.describe(&c, &account))
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (s Saved) describe(c *plugin.Credential, a *Account) AccountStatus {
	status := AccountStatus{ID: a.ID, Status: "expired", IsDefault: a.ID == s.DefaultAccount, CreatedAt: a.CreatedAt.UnixMilli()}
	if status.SignedInAt = a.SignedInAt.UnixMilli(); !s.team {
		status.Label = orNull(a.Label)
	}
	if s.connected(c, a) && (s.Demand == nil || s.Demand.StepUp) {
		status.Status, status.ScopeStale = "connected", !s.team && len(s.missingScopes(c, a)) > 0
	}
	return status
}

func (a *Accounts) redirectURI(c *plugin.Credential, saved Saved) string {
	switch {
	case saved.RedirectURI != "":
		return saved.RedirectURI
	case c.OAuth.RedirectPort != 0:
		return fmt.Sprintf("http://127.0.0.1:%d/callback", c.OAuth.RedirectPort)
	default:
		return a.redirects.Default()
	}
}

func (a *Accounts) update(ctx context.Context, scope Scope, key, action string, edit func(*plugin.Credential, *Saved) error) error {
	return a.store.update(ctx, scope, plugin.CredentialOAuth, key, action, edit)
}

// SetDefault chooses the account that requests use unless they name one.
func (a *Accounts) SetDefault(ctx context.Context, scope Scope, key, accountID string) error {
	return a.update(ctx, scope, key, "oauth.default", func(_ *plugin.Credential, saved *Saved) error {
		if accountID == "" || saved.account(accountID) == nil {
			return plugin.Errorf(plugin.CodeNotFound, "There is no account with that id.")
		}
		saved.DefaultAccount = accountID
		return nil
	})
}

// Delete forgets an account, if there is one, and then revokes its grant where it can.
func (a *Accounts) Delete(ctx context.Context, scope Scope, key, accountID string) error {
	var revoke func(context.Context)
	err := a.update(ctx, scope, key, "oauth.disconnect", func(c *plugin.Credential, saved *Saved) error {
		if accountID == "" || saved.account(accountID) == nil {
			return errUnchanged
		}
		revoke = a.revocation(scope, c, saved, *saved.account(accountID))
		saved.Accounts = slices.DeleteFunc(saved.Accounts, func(a Account) bool { return a.ID == accountID })
		saved.Demand = nil
		if saved.account("") == nil && len(saved.Accounts) > 0 {
			saved.DefaultAccount = saved.Accounts[0].ID
		}
		return nil
	})
	if err == nil && revoke != nil {
		revoke(ctx)
	}
	return err
}

// LacksScopes records a plugin's report that the service found the default account short of declared scopes.
func (a *Accounts) LacksScopes(ctx context.Context, scope Scope, key string, scopes []string) error {
	return a.update(ctx, scope, key, "oauth.insufficient", func(c *plugin.Credential, saved *Saved) error {
		if len(scopes) == 0 || !declaresScopes(c, scopes) {
			return errUndeclaredScopes
		}
		account := saved.account("")
		if account == nil {
			return errUnchanged
		}
		account.Tokens.Scopes = slices.DeleteFunc(account.Tokens.Scopes, func(s string) bool { return slices.Contains(scopes, s) })
		return nil
	})
}

var errUndeclaredScopes = plugin.Errorf(plugin.CodeInvalidRequest, "scopes must name scopes that the manifest declares.")

func declaresScopes(c *plugin.Credential, scopes []string) bool {
	return !slices.ContainsFunc(scopes, func(s string) bool { return !slices.Contains(c.OAuth.Scopes, s) })
}

// SaveClient replaces the manifest's OAuth client with the user's own.
func (a *Accounts) SaveClient(ctx context.Context, scope Scope, key, id, secret string) error {
	return a.update(ctx, scope, key, "oauth.client.save", func(c *plugin.Credential, saved *Saved) (err error) {
		client := Client{TokenURL: c.OAuth.TokenURL, Resource: c.OAuth.Resource}
		if found := saved.discovery(c); found != nil {
			client.Issuer = found.Issuer
		}
		if client.ID, err = cleanPasted(id, true); err != nil {
			return plugin.Errorf(plugin.CodeOf(err), "clientId: %v", err)
		}
		if trimInvisible(secret) != "" {
			if client.Secret, err = cleanPasted(secret, true); err != nil {
				return plugin.Errorf(plugin.CodeOf(err), "clientSecret: %v", err)
			}
		}
		saved.Client = &client
		return nil
	})
}

// DeleteClient goes back to the manifest's OAuth client, or to a new registration.
func (a *Accounts) DeleteClient(ctx context.Context, scope Scope, key string) error {
	return a.update(ctx, scope, key, "oauth.client.delete", func(_ *plugin.Credential, saved *Saved) error {
		if saved.Client == nil && saved.Registered == nil {
			return errUnchanged
		}
		saved.Client, saved.Registered = nil, nil
		return nil
	})
}

// SaveRedirect sets the exact redirect URI that the provider accepts; empty means the default.
func (a *Accounts) SaveRedirect(ctx context.Context, scope Scope, key, redirectURI string) error {
	if redirectURI != "" && redirectURI != a.redirects.Default() && !isLoopbackRedirect(redirectURI) {
		return plugin.Errorf(plugin.CodeInvalidRequest,
			"The redirect URI must be http:// with localhost, 127.0.0.1 or [::1], then a port and a path, and no query.")
	}
	return a.update(ctx, scope, key, "oauth.redirect", func(_ *plugin.Credential, saved *Saved) error {
		saved.RedirectURI = redirectURI
		return nil
	})
}

func isLoopbackRedirect(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" || u.User != nil || strings.ContainsAny(text, "?# ") || len(text) > 512 {
		return false
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return err == nil && port > 0 && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// Close stops listening for redirects and waits until every token received has been stored.
func (a *Accounts) Close() {
	a.mu.Lock()
	a.closed = true
	for state := range a.pending {
		a.forget(state)
	}
	a.mu.Unlock()
	a.exchanges.Wait()
	a.closeUnsaved()
}

// beginExchange keeps the host from stopping until a.exchanges.Done is called.
func (a *Accounts) beginExchange() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return errStopping
	}
	a.exchanges.Add(1)
	return nil
}

var errStopping = &AuthError{interaction.AuthServiceUnavailable, "plughost is stopping."}
