package setup

import (
	"context"
	"time"

	"plughost/domain/plugin"
)

// verdict remembers the assessment of one view of a plugin with one snapshot of state.
type verdict struct {
	plugin     *plugin.Plugin
	state      *State
	assessment *plugin.Assessment
	// models is the providers' revision. until is when the first access token or demand runs out, or zero.
	models int64
	until  time.Time
}

// Judge assesses a plugin for a call. An access token known to have run out is renewed first, so
// that a dead grant shows a card and not a failed call. While nothing changes it is a few loads
// from memory. The assessment is shared, and must not be edited.
func (a *Accounts) Judge(ctx context.Context, scope Scope) (*plugin.Assessment, error) {
	e, err := a.store.entry(ctx, scope)
	if err != nil {
		return nil, err
	}
	state, err := a.store.inForce(ctx, scope, e)
	if err != nil {
		return nil, err
	}
	_, models := a.store.models.Readiness(scope.User, nil)
	if v := e.verdict.Load(); v != nil && v.plugin == scope.Plugin && v.state == state && v.models == models &&
		(v.until.IsZero() || time.Now().Before(v.until)) {
		return v.assessment, nil
	}

	for key, account := range defaultAccounts(scope.Plugin, state) {
		if !account.Tokens.ranOut() {
			continue
		}
		// A refused grant is now stored as expired. Any other failure may pass, and is the fetch's to report.
		if _, err := a.accessToken(ctx, state.Credentials[key].keeper(scope), key, account.ID, ""); err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}

	v := &verdict{plugin: scope.Plugin, models: models}
	if v.state, err = a.store.inForce(ctx, scope, e); err != nil {
		return nil, err
	}
	var view *State
	view, v.until = v.state.forNewCalls()
	if v.assessment, err = a.store.assess(scope, view); err != nil {
		return nil, err
	}
	for _, account := range defaultAccounts(v.plugin, v.state) {
		v.until = earlier(v.until, account.Tokens.Expiry)
	}
	e.verdict.Store(v)
	return v.assessment, nil
}

// defaultAccounts returns, by key, the default account of each sign-in that a requirement names.
func defaultAccounts(p *plugin.Plugin, state *State) map[string]*Account {
	accounts := map[string]*Account{}
	for _, group := range p.Manifest.Requirements {
		for _, r := range group.AnyOf {
			if account := state.Credentials[r.Key].account(""); r.Kind == plugin.RequireOAuth && account != nil {
				accounts[r.Key] = account
			}
		}
	}
	return accounts
}
