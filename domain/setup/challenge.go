package setup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"plughost/domain/plugin"
)

const (
	statusForbidden = 403
	// A server that wants more scopes within stepUpPause of each of maxStepUps sign-ins in a row is not going to be satisfied.
	maxStepUps  = 3
	stepUpPause = time.Minute
)

// ServerToken returns a current access token for a seat's remote MCP server, or nothing if the user has not signed in.
func (a *Accounts) ServerToken(ctx context.Context, seat plugin.Seat) (string, error) {
	c := seat.Plugin.Manifest.Credential(seat.Server.SignIn)
	if c == nil {
		return "", nil
	}
	scope := Scope{seat.User, seat.Plugin}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return "", err
	}
	saved := state.Credentials[c.Key]
	if saved.discovery(c) == nil {
		return "", nil
	}
	scope = saved.keeper(scope)
	if saved.Demand.lapsed() {
		if err := a.withdraw(ctx, scope, c.Key); err != nil {
			return "", err
		}
	}
	address := saved.Discovery.Site.Address
	if slices.ContainsFunc(seat.Server.URL, func(part plugin.Part) bool { return part.From != plugin.FromText }) {
		// A saved value may have moved the server since the user signed in to it.
		endpoint, err := a.store.Endpoint(ctx, seat)
		if err != nil {
			return "", err
		}
		address = siteOf(seat.Server, endpoint).Address
	}
	account := saved.accountAt(c, address)
	if account == nil {
		return "", nil
	}
	if account.Tokens.ranOut() {
		// If this fails the old token goes out, and its refusal shows whether the server has another provider by now.
		if renewed, err := a.accessToken(ctx, scope, c.Key, account.ID, ""); err == nil {
			account = renewed
		}
	}
	return account.Tokens.Access, nil
}

// accountAt returns the account whose token may be sent to a server's address, or nil.
func (s Saved) accountAt(c *plugin.Credential, address string) *Account {
	if found, account := s.discovery(c), s.account(""); found != nil && found.Site.Address == address && account != nil && s.connected(c, account) {
		return account
	}
	return nil
}

// Challenged takes a remote MCP server's refusal. If mayRenew is set and a token could be renewed without the
// user, the request is worth sending once more. Otherwise the error is the request's: it has NotExecuted
// set, and where the user can help, the plugin needs setup from now on.
func (a *Accounts) Challenged(ctx context.Context, seat plugin.Seat, challenge plugin.Challenge, mayRenew bool) (renewed bool, err error) {
	r := &refused{
		Accounts: a, Challenge: challenge, scope: Scope{seat.User, seat.Plugin}, server: seat.Server, mayRenew: mayRenew,
		site: siteOf(seat.Server, challenge.Sent), refusal: a.Discoverer.ReadRefusal(challenge.Authenticate),
	}
	switch err = r.answer(ctx); {
	case err == nil && mayRenew:
		return true, nil
	case err == nil:
		err = r.errorf(plugin.CodeServerError, "refused a token that has been replaced since. Try again.")
	}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		// A copy, since those who shared a renewal share its error.
		return false, &plugin.Error{Code: coded.Code, Message: coded.Message, NotExecuted: true}
	}
	return false, err
}

// refused is one request that a remote server has refused.
type refused struct {
	*Accounts
	plugin.Challenge
	scope    Scope
	server   *plugin.Server
	site     Site
	refusal  Refusal
	mayRenew bool
}

func (r *refused) errorf(code plugin.Code, format string, args ...any) error {
	return plugin.Errorf(code, "%s "+format, append([]any{strings.TrimSpace(r.scope.Plugin.Manifest.Name + " " + r.server.ID)}, args...)...)
}

// answer returns nil if there is now another token than the one refused.
func (r *refused) answer(ctx context.Context) error {
	state, err := r.store.state(ctx, r.scope)
	if err != nil {
		return err
	}
	c, saved := r.scope.Plugin.Manifest.Credential(r.server.SignIn), state.Credentials[r.server.SignIn]
	keys := r.keysSent()
	// A sign-in that the owner chose to start outranks the values in other headers.
	byKey := len(keys) > 0 && (c == nil || saved.discovery(c) == nil || r.authorization() != nil)
	switch {
	case r.Status == statusForbidden && (!r.refusal.LacksScope || c == nil || byKey):
		return r.errorf(plugin.CodeServerError, "does not allow this request with the credentials that it was sent (status 403).")
	case byKey:
		return r.expireKeys(ctx, state, keys)
	case c == nil && r.server.ID != "":
		return r.errorf(plugin.CodeServerError, "refused the plugin's credentials (status 401). Check the plugin's settings.")
	case c == nil:
		return r.errorf(plugin.CodeServerError, "refused the request (status 401). %s", addHeaderAdvice)
	}
	r.scope = saved.keeper(r.scope)
	account := saved.accountAt(c, r.site.Address)
	switch {
	case account != nil && account.Tokens.Access != r.Token:
		return nil
	case account != nil && r.refusal.LacksScope:
		return r.stepUp(ctx, c, account)
	}
	var unrenewed error
	if account != nil && account.Tokens.Refresh != "" && r.mayRenew {
		if _, unrenewed = r.accessToken(ctx, r.scope, c.Key, account.ID, r.Token); unrenewed == nil {
			return nil
		}
	}
	// Those refused together wait until the first has stored its discovery, and then add their scopes to it.
	first, err := r.once(ctx, []string{"ask", string(r.scope.User), r.scope.Plugin.Installation, c.Key}, func(ctx context.Context) (any, error) {
		return r, r.askForSignIn(ctx, c, unrenewed)
	})
	if first != r && (err == nil || plugin.CodeOf(err) == plugin.CodeSetupRequired) {
		return r.askForSignIn(ctx, c, unrenewed)
	}
	return err
}

// askForSignIn finds the provider afresh, since it may be another by now. unrenewed is why a renewal failed.
func (r *refused) askForSignIn(ctx context.Context, c *plugin.Credential, unrenewed error) error {
	state, err := r.store.state(ctx, r.scope)
	if err != nil {
		return err
	}
	saved := state.Credentials[c.Key]
	known := saved.discovery(c)
	found := known
	if known == nil || !saved.Demand.stands() || known.Site.Address != r.site.Address {
		if found, err = r.discover(ctx, r.scope, r.site, &r.refusal, r.Sent.Secrets); err != nil {
			return r.errorf(plugin.CodeServerError, "refused the request (status %d). %v", r.Status, err)
		}
	}
	if unrenewed != nil && plugin.CodeOf(unrenewed) != plugin.CodeSetupRequired && known != nil && found.Issuer == known.Issuer {
		return unrenewed // The provider's trouble may pass, and a sign-in would meet it too.
	}
	var byClient bool
	err = r.demand(ctx, c, func(saved *Saved) *Demand {
		saved.learn(c, *found, r.refusal.Scopes)
		if byClient = r.mayRenew && found.forClientsOnly() && saved.client(c).ID != ""; byClient {
			return saved.Demand
		}
		return &Demand{}
	})
	if byClient {
		return r.signInAsClient(ctx, r.scope, c, r.Token)
	}
	return err
}

// stepUp asks for a sign-in with more scopes, where one could help.
func (r *refused) stepUp(ctx context.Context, c *plugin.Credential, account *Account) error {
	wanted := Clip(strings.Join(r.refusal.Scopes, " "))
	switch {
	case r.scope.User == plugin.TeamUser:
		// A demand would stop everyone's calls for the sake of one.
		return r.errorf(plugin.CodeServerError, "wants more access (%q) than the team's account has. Ask an administrator.", wanted)
	case len(union(account.Asked, r.refusal.Scopes)) == len(account.Asked):
		return r.errorf(plugin.CodeServerError,
			"wants more access (%q) than the sign-in gave, though it asked for that. The user can sign in again in the plughost console.", wanted)
	case account.StepUps >= maxStepUps && time.Since(account.SignedInAt) < stepUpPause:
		return r.errorf(plugin.CodeServerError, "still wants more access (%q) after %d sign-ins for more.", wanted, maxStepUps)
	}
	return r.demand(ctx, c, func(saved *Saved) *Demand {
		saved.Discovery.Scopes = union(saved.Discovery.Scopes, r.refusal.Scopes)
		return &Demand{StepUp: true}
	})
}

// demand stores what prepare asks for and returns SETUP_REQUIRED, or nil if the user has signed in since the request left.
func (r *refused) demand(ctx context.Context, c *plugin.Credential, prepare func(*Saved) *Demand) error {
	var outcome error
	err := r.update(ctx, r.scope, c.Key, "oauth.asked", func(_ *plugin.Credential, saved *Saved) error {
		if account := saved.accountAt(c, r.site.Address); account != nil && account.Tokens.Access != r.Token {
			return errUnchanged
		}
		if saved.Demand = prepare(saved); saved.Demand != nil {
			saved.Demand.Lapses = time.Now().Add(r.demandLifetime)
		}
		outcome = r.errorf(plugin.CodeSetupRequired, "wants the user to sign in, which they can do in the plughost console.")
		return nil
	})
	if err != nil {
		return err
	}
	return outcome
}
