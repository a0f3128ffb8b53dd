package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// maxAccounts is the format's limit for one credential.
const maxAccounts = 8

// Complete ends the sign-in that a provider's redirect names, and returns the plugin's name.
// A state works once, whatever comes of it. The error is an *AuthError.
func (a *Accounts) Complete(ctx context.Context, redirect url.Values) (string, error) {
	if err := a.beginExchange(); err != nil {
		return "", err
	}
	defer a.exchanges.Done()
	// The code is spent even if the browser goes away, so its tokens must be stored.
	ctx = context.WithoutCancel(ctx)

	flow, err := a.take(ctx, redirect.Get("state"))
	if err != nil {
		return "", a.asAuthError(ctx, err)
	}
	if flow == nil {
		return "", &AuthError{interaction.ActionStale, "This sign-in was already finished, or has expired. Start it again from plughost."}
	}
	a.report(flow, interaction.Verifying, nil)
	name, err := a.redeem(ctx, flow, redirect)
	if err != nil {
		failure := a.asAuthError(ctx, err)
		a.fail(flow, failure)
		return "", failure
	}
	a.report(flow, interaction.Satisfied, nil)
	return name, nil
}

// CompletePasted is Complete for the address that a browser ended at, as the user copied it. On a team's host
// it is the only way in, and only for the person who started the sign-in.
func (a *Accounts) CompletePasted(ctx context.Context, user plugin.UserID, pasted string) error {
	address, fragment, _ := strings.Cut(trimInvisible(pasted), "#")
	if !strings.Contains(address, "?") && fragment != "" {
		address = fragment // as a team's host hands it to the console
	}
	redirect, err := url.ParseQuery(address[strings.Index(address, "?")+1:])
	if err != nil || !redirect.Has("state") || (!redirect.Has("code") && !redirect.Has("error")) {
		return plugin.Errorf(plugin.CodeInvalidRequest,
			"That is not the address of a finished sign-in. Copy all of it from the browser after signing in, even if that page did not load.")
	}
	if err := a.mayFinish(user, redirect.Get("state")); err != nil {
		return err
	}
	if _, err := a.Complete(ctx, redirect); err != nil {
		return plugin.Errorf(plugin.CodeConflict, "%v", err)
	}
	return nil
}

func (a *Accounts) asAuthError(ctx context.Context, err error) *AuthError {
	if failure, ok := errors.AsType[*AuthError](err); ok {
		return failure
	}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		return &AuthError{interaction.ActionFailed, coded.Message}
	}
	a.log.ErrorContext(ctx, "could not store a sign-in", "error", err)
	return &AuthError{interaction.SaveFailed, "The sign-in could not be stored. The host's log has the cause."}
}

var errPluginChanged = &AuthError{interaction.ActionStale, "The plugin or its OAuth client changed during the sign-in. Start it again."}

func (a *Accounts) redeem(ctx context.Context, flow *Flow, redirect url.Values) (string, error) {
	p, err := a.store.plugins.Get(flow.PluginID)
	if err != nil || p.Installation != flow.Installation {
		return "", errPluginChanged
	}
	if flow.Admin != "" && !a.store.isAdmin(flow.Admin) {
		return "", &AuthError{interaction.ActionFailed, "Only an administrator can sign in for the team."}
	}
	scope := Scope{flow.User, p}
	c, err := scope.declared(flow.Key, plugin.CredentialOAuth)
	if err != nil {
		return "", errPluginChanged
	}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return "", err
	}
	saved := state.Credentials[flow.Key]
	if saved.binding(c) != flow.Binding {
		return "", errPluginChanged
	}
	grant := saved.grant(c).by(flow.Client)
	grant.RedirectURI = flow.RedirectURI
	if err := checkRedirect(redirect, flow, grant); err != nil {
		return "", err
	}

	request, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	tokens, err := a.provider.Exchange(request, grant, redirect.Get("code"), flow.Verifier)
	if err != nil {
		return "", err
	}
	if len(tokens.Scopes) == 0 {
		tokens.Scopes = flow.Scopes // RFC 6749 5.1: a reply may leave out a scope that is as requested.
	}
	account := newAccount(flow.Binding, tokens)
	if grant.Found != nil {
		account.Client, account.Asked = flow.Client, flow.Scopes
	}
	if identity := c.OAuth.Identity; identity != nil {
		// The grant is good without a name, so a failure here does not fail the sign-in.
		profile, err := a.provider.Identify(request, identity.URL, tokens.Access)
		if err != nil {
			a.log.WarnContext(ctx, "could not learn an account's name", "plugin", p.ID, "error", err)
		}
		account.Identity, account.Label = identify(identity, profile, tokens)
	}
	return p.Manifest.Name, a.update(ctx, scope, flow.Key, "oauth.connect", func(c *plugin.Credential, saved *Saved) error {
		return saved.add(c, account)
	})
}

func newAccount(binding string, tokens Tokens) Account {
	now := time.Now()
	return Account{ID: "acc_" + strings.ToLower(rand.Text()[:12]), CreatedAt: now, SignedInAt: now, Binding: binding, Tokens: tokens}
}

func checkRedirect(redirect url.Values, flow *Flow, grant Grant) error {
	reason := Clip(strings.TrimSuffix(redirect.Get("error")+": "+redirect.Get("error_description"), ": "))
	switch {
	case time.Since(flow.StartedAt) > flowLifetime:
		return errFlowTimeout
	case len(redirect["iss"]) > 1 || len(redirect["code"]) > 1 || len(redirect["state"]) > 1:
		return &AuthError{interaction.AuthFailed, "The provider's answer repeats a parameter, so part of it may be someone else's."}
	case redirect.Has("iss") && !issuedBy(redirect.Get("iss"), grant):
		return &AuthError{interaction.AuthFailed, "The answer came from another provider than the one that the sign-in was sent to."}
	case !redirect.Has("iss") && grant.Found != nil && grant.Found.NamesItself:
		return &AuthError{interaction.AuthFailed, "The answer does not name its provider, as that provider's answers always do."}
	case grant.Found != nil && redirect.Get("error") == "invalid_client":
		return ErrClientUnknown
	case grant.Found != nil && redirect.Get("error") == "invalid_scope":
		return errScopesRefused
	case redirect.Get("error") == "access_denied":
		return &AuthError{interaction.AuthCancelled, "The sign-in was declined (" + reason + ")."}
	case redirect.Has("error"):
		return &AuthError{interaction.AuthFailed, "The provider refused the sign-in (" + reason + ")."}
	case redirect.Get("code") == "":
		return &AuthError{interaction.AuthFailed, "The provider's answer has no code."}
	}
	return nil
}

// issuedBy is the mix-up check of RFC 9207. A manifest names no issuer, so its endpoints' hosts stand for it.
func issuedBy(issuer string, grant Grant) bool {
	if grant.Found != nil {
		return issuer == grant.Found.Issuer
	}
	from, err := url.Parse(issuer)
	return err == nil && slices.ContainsFunc([]string{grant.OAuth.AuthorizeURL, grant.OAuth.TokenURL}, func(endpoint string) bool {
		to, err := url.Parse(endpoint)
		return err == nil && from.Scheme == to.Scheme && strings.EqualFold(from.Host, to.Host)
	})
}

// add stores a new sign-in. It renews the account of the same identity or, failing that, a dead nameless one.
func (s *Saved) add(c *plugin.Credential, account Account) error {
	if isRemote(c) {
		// Nothing tells one account at a remote server from another, so each sign-in replaces the last.
		if old := s.account(""); old != nil && s.Demand != nil && s.Demand.StepUp {
			if account.StepUps = 1; time.Since(old.SignedInAt) < stepUpPause {
				account.StepUps += old.StepUps
			}
		}
		s.Accounts, s.DefaultAccount, s.Demand = []Account{account}, account.ID, nil
		return nil
	}
	i := slices.IndexFunc(s.Accounts, func(old Account) bool { return old.Identity != "" && old.Identity == account.Identity })
	if i < 0 {
		i = slices.IndexFunc(s.Accounts, func(old Account) bool { return old.Identity == "" && !s.connected(c, &old) })
	}
	switch {
	case i >= 0:
		old := s.Accounts[i]
		account.ID, account.CreatedAt = old.ID, old.CreatedAt
		if old.Identity != "" && old.Binding == account.Binding {
			// Some providers send a refresh token only with the first consent.
			account.Tokens.Refresh = cmp.Or(account.Tokens.Refresh, old.Tokens.Refresh)
		}
		s.Accounts[i] = account
	case len(s.Accounts) >= maxAccounts:
		return &AuthError{interaction.SaveFailed, fmt.Sprintf("%s already has %d accounts. Remove one first.", c.Label, maxAccounts)}
	default:
		s.Accounts = append(s.Accounts, account)
	}
	// A waiting call uses the default account, so a dead one gives way to the one just signed in.
	if current := s.account(""); current == nil || !s.connected(c, current) {
		s.DefaultAccount = account.ID
	}
	return nil
}
