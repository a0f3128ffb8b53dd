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
	// Flows returns the user's, or everyone's for an empty user.
	Flows(ctx context.Context, user plugin.UserID) ([]Flow, error)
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
	failureKey
	State   string
	Phase   interaction.Phase
	Failure *AuthError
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

	a.failures.Delete(flow.failureKey())
	release, err := a.holdFlows(ctx, &flow)
	if err != nil {
		return Flow{}, err
	}
	defer release()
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
	if a.store.link != nil {
		return nil // A node follows them.
	}
	flows, err := a.flows.Flows(ctx, "")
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

// await, track and forget run under a.mu.
func (a *Accounts) await(flow Flow) error {
	if a.closed {
		return errStopping
	}
	release, err := a.listenFor(&flow)
	switch {
	case err != nil && a.store.link == nil:
		return err
	case err != nil:
		// A browser seldom runs on a node's machine, so its user pastes the address in any case.
		release = func() {}
	}
	a.track(flow, release)
	return nil
}

func (a *Accounts) track(flow Flow, release func()) {
	timer := time.AfterFunc(flow.timeLeft(), func() { a.abandon(flow.State) })
	a.pending[flow.State] = &pendingFlow{Flow: flow, timer: timer, release: release}
}

func (f *Flow) timeLeft() time.Duration { return flowLifetime - time.Since(f.StartedAt) }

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
	User                        plugin.UserID
	PluginID, Installation, Key string
}

func (f *Flow) failureKey() failureKey { return failureKey{f.User, f.PluginID, f.Installation, f.Key} }

func (a *Accounts) forgetRemoved(change event.Change) {
	if !removes(change) {
		return
	}
	for found := range a.failures.Range {
		if key := found.(failureKey); removed(change, key.User, key.PluginID) {
			a.failures.Delete(key)
		}
	}
	if change.Reason != event.MemberRemoved {
		return
	}
	a.unsaved.forget(change.User)
	a.mu.Lock()
	defer a.mu.Unlock()
	for state, p := range a.pending {
		if p.starter() == change.User {
			a.forget(state)
		}
	}
}

func (a *Accounts) fail(flow *Flow, failure *AuthError) {
	a.learnFrom(flow, failure)
	a.report(flow, interaction.Failed, failure)
}

// report tells the cards and clients, on every node, that wait for a flow.
func (a *Accounts) report(flow *Flow, phase interaction.Phase, failure *AuthError) {
	progress := signInProgress{flow.failureKey(), flow.State, phase, failure}
	a.show(progress)
	if link := a.store.link; link != nil {
		signInProgressed.Tell(link, progress)
	}
}

func (a *Accounts) show(progress signInProgress) {
	if progress.Failure != nil {
		a.failures.Store(progress.failureKey, progress.Failure.Message)
		defer a.store.changes.Publish(event.Change{Reason: event.SignInFailed, User: progress.User, PluginID: progress.PluginID})
	}
	a.progress(progress)
}
