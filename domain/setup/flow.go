package setup

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"plughost/domain/event"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

const (
	// flowLifetime leaves time to find a password and a second factor.
	flowLifetime = 15 * time.Minute
	// flowSharing is how long a flow is handed to further askers, who then still have time to finish it.
	flowSharing = 5 * time.Minute
)

// Flow is a sign-in under way. Its JSON is sealed and stored, so it outlives a restart.
type Flow struct {
	State        string        `json:"state"`
	User         plugin.UserID `json:"user"`
	PluginID     string        `json:"pluginId"`
	Installation string        `json:"installation"`
	Key          string        `json:"key"`
	Binding      string        `json:"binding"`
	Verifier     string        `json:"verifier"`
	RedirectURI  string        `json:"redirectUri"`
	Scopes       []string      `json:"scopes"`
	URL          string        `json:"url"`
	StartedAt    time.Time     `json:"startedAt"`
	// Client is the one that the host obtained for it, if nobody gave one.
	Client *Client `json:"client,omitzero"`
	// Admin is who signs in for the team.
	Admin plugin.UserID `json:"admin,omitzero"`
}

// FlowRepository stores flows under way.
type FlowRepository interface {
	Flows(ctx context.Context) ([]Flow, error)
	SaveFlow(ctx context.Context, flow Flow) error
	// TakeFlow deletes and returns a flow. Of any number of callers one gets it; the others get nil.
	TakeFlow(ctx context.Context, state string) (*Flow, error)
}

type pendingFlow struct {
	Flow
	timer   *time.Timer
	release func()
}

// signInProgress is the phase that a flow has reached; Satisfied and Failed end it.
type signInProgress struct {
	flow    *Flow
	phase   interaction.Phase
	failure *AuthError
}

// Start begins a sign-in, or joins one under way. The user must open the flow's URL.
// It has none, and is over, where a provider signs in clients and no users.
// scopes narrows the declared OAuth scopes, unless it is empty.
func (a *Accounts) Start(ctx context.Context, scope Scope, key string, scopes []string) (Flow, error) {
	return a.start(ctx, scope, "", key, scopes)
}

func (a *Accounts) start(ctx context.Context, scope Scope, admin plugin.UserID, key string, scopes []string) (Flow, error) {
	c, err := scope.declared(key, plugin.CredentialOAuth)
	if err == nil {
		err = a.store.mayChange(ctx, scope, c)
	}
	if err != nil {
		return Flow{}, err
	}
	if isRemote(c) {
		if err := a.refreshDiscovery(ctx, scope, c); err != nil {
			return Flow{}, err
		}
	}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return Flow{}, err
	}
	saved := state.Credentials[key]
	grant := saved.grant(c)
	grant.RedirectURI = a.redirectURI(c, saved)
	if len(scopes) > 0 {
		grant.Scopes = scopes
	}
	var obtained *Client
	switch {
	case saved.needsClient(c):
		return Flow{}, errNeedsClient(c)
	case grant.Found != nil && grant.Found.forClientsOnly():
		var current string
		if account := saved.account(""); account != nil {
			current = account.Tokens.Access
		}
		return Flow{}, a.signInAsClient(ctx, scope, c, current)
	case grant.Found != nil && grant.Client.ID == "":
		if obtained, err = a.obtainClient(ctx, scope, c, saved, grant.RedirectURI); err != nil {
			return Flow{}, err
		}
		grant.Client = *obtained
	}
	flow := Flow{
		User: scope.User, Admin: admin, PluginID: scope.Plugin.ID, Installation: scope.Plugin.Installation, Key: key,
		Binding: saved.binding(c), RedirectURI: grant.RedirectURI, Scopes: grant.Scopes, StartedAt: time.Now(), Client: obtained,
	}

	a.failures.Delete(failureKey{flow.User, flow.PluginID, flow.Installation, key})
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, p := range a.pending {
		if p.serves(flow) {
			return p.Flow, nil
		}
	}
	// RFC 7636 asks for a verifier of 43 to 128 characters; this one has 52.
	flow.State, flow.Verifier = a.newState(flow.starter()), rand.Text()+rand.Text()
	flow.URL = a.provider.AuthorizeURL(grant, flow.State, flow.Verifier)
	if err := a.await(flow); err != nil {
		return Flow{}, err
	}
	if err := a.flows.SaveFlow(ctx, flow); err != nil {
		a.forget(flow.State)
		return Flow{}, fmt.Errorf("store a sign-in: %w", err)
	}
	return flow, nil
}

func (f *Flow) serves(wanted Flow) bool {
	return f.User == wanted.User && f.Admin == wanted.Admin && f.Installation == wanted.Installation && f.Key == wanted.Key &&
		f.Binding == wanted.Binding && f.RedirectURI == wanted.RedirectURI && slices.Equal(f.Scopes, wanted.Scopes) &&
		(f.Client == nil || wanted.Client == nil || f.Client.ID == wanted.Client.ID) && time.Since(f.StartedAt) < flowSharing
}

// Resume listens again for the sign-ins that were under way when the host last stopped.
func (a *Accounts) Resume(ctx context.Context) error {
	flows, err := a.flows.Flows(ctx)
	if err != nil {
		return fmt.Errorf("load sign-ins: %w", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, flow := range flows {
		if err := a.await(flow); err != nil {
			a.log.Warn("dropping a sign-in under way", "plugin", flow.PluginID, "error", err)
			if _, err := a.flows.TakeFlow(ctx, flow.State); err != nil {
				return fmt.Errorf("drop a sign-in: %w", err)
			}
		}
	}
	return nil
}

// await and forget run under a.mu.
func (a *Accounts) await(flow Flow) error {
	if a.closed {
		return errStopping
	}
	release, err := a.listenFor(&flow)
	if err != nil {
		return err
	}
	timer := time.AfterFunc(flowLifetime-time.Since(flow.StartedAt), func() { a.abandon(flow.State) })
	a.pending[flow.State] = &pendingFlow{Flow: flow, timer: timer, release: release}
	return nil
}

func (a *Accounts) forget(state string) {
	if p := a.pending[state]; p != nil {
		delete(a.pending, state)
		p.timer.Stop()
		p.release()
	}
}

// take ends the wait for a flow and returns it, or nil if it is unknown or spent.
func (a *Accounts) take(ctx context.Context, state string) (*Flow, error) {
	flow, err := a.flows.TakeFlow(ctx, state)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forget(state)
	return flow, nil
}

func (a *Accounts) abandon(state string) {
	if a.beginExchange() != nil {
		return
	}
	defer a.exchanges.Done()
	flow, err := a.take(context.Background(), state)
	if err != nil {
		a.log.Error("could not drop an unfinished sign-in", "error", err)
	}
	if flow != nil {
		a.fail(flow, errFlowTimeout)
	}
}

var errFlowTimeout = &AuthError{interaction.StepTimeout, "The sign-in was not finished in time."}

type failureKey struct {
	user                        plugin.UserID
	pluginID, installation, key string
}

func (a *Accounts) forgetFailures(change event.Change) {
	if change.Reason != event.Uninstall {
		return
	}
	for key := range a.failures.Range {
		if key.(failureKey).pluginID == change.PluginID {
			a.failures.Delete(key)
		}
	}
}

// fail tells the cards and clients that wait for a flow.
func (a *Accounts) fail(flow *Flow, failure *AuthError) {
	a.learnFrom(flow, failure)
	a.failures.Store(failureKey{flow.User, flow.PluginID, flow.Installation, flow.Key}, failure.Message)
	a.progress(signInProgress{flow, interaction.Failed, failure})
	a.store.changes.Publish(event.Change{Reason: event.SignInFailed, User: flow.User, PluginID: flow.PluginID})
}
