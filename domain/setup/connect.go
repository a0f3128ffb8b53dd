package setup

import (
	"context"
	"slices"
	"time"

	"plughost/domain/plugin"
)

// Connect serves a plugin that asks for a sign-in. The host opens no window of its own accord, so
// it shows a card, and blocks until the user has signed in or the card has ended.
func (c *Coordinator) Connect(ctx context.Context, scope Scope, key string, oauthScopes []string) (AccountStatus, error) {
	declared, err := scope.declared(key, plugin.CredentialOAuth)
	if err != nil {
		return AccountStatus{}, err
	}
	if err := c.store.mayChange(ctx, scope, declared); err != nil {
		return AccountStatus{}, err
	}
	if !declaresScopes(declared, oauthScopes) {
		return AccountStatus{}, errUndeclaredScopes
	}
	asked := [...]string{string(scope.User), scope.Plugin.ID, key}
	if _, busy := c.connecting.LoadOrStore(asked, true); busy {
		return AccountStatus{}, plugin.Errorf(plugin.CodeConflict, "A card already asks the user for this sign-in.")
	}
	defer c.connecting.Delete(asked)

	var connected AccountStatus
	began := time.Now()
	w := c.callless(scope.User, scope.Plugin.ID)
	w.purpose, w.oauthScopes = "connect:"+key, oauthScopes
	w.judge = func(p *plugin.Plugin, state *State) (*plugin.Assessment, error) {
		saved := state.Credentials[key]
		if current := p.Manifest.Credential(key); current == nil || saved.binding(current) != saved.binding(declared) {
			return nil, errPluginChanged
		}
		i := slices.IndexFunc(saved.Accounts, func(a Account) bool { return a.SignedInAt.After(began) })
		if i < 0 {
			return signInAssessment("connect:"+key, declared, plugin.Missing), nil
		}
		connected = saved.describe(declared, &saved.Accounts[i])
		return signInAssessment("connect:"+key, declared, plugin.Satisfied), nil
	}
	if err := c.Wait(ctx, w); err != nil {
		return AccountStatus{}, err
	}
	return connected, nil
}

// signInAssessment asks for one sign-in and nothing else.
func signInAssessment(groupID string, c *plugin.Credential, state plugin.ItemState) *plugin.Assessment {
	ref := "secret:" + c.Key
	item := plugin.Item{
		Ref: ref, Kind: plugin.RequireOAuth, Label: c.Label, Description: c.Hint, State: state,
		Actions: []plugin.Action{actionFor(plugin.ActionOAuthConnect, ref)},
	}
	readiness := plugin.Required
	if state == plugin.Satisfied {
		readiness = plugin.Ready
	}
	return &plugin.Assessment{State: readiness, Groups: []plugin.AssessedGroup{{ID: groupID, Mode: plugin.AnyOf, Items: []plugin.Item{item}}}}
}
