package setup

import (
	"context"
	"slices"
	"sync"
	"time"

	"plughost/domain/event"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

var (
	errHostStopping = plugin.Errorf(plugin.CodeSetupCancelled, "plughost is stopping.")
	errRemoved      = plugin.Errorf(plugin.CodeSetupCancelled, "The user is no longer a member.")
	errWithdrawn    = plugin.Errorf(plugin.CodeSetupCancelled, "The caller withdrew while the plugin was being set up.")
)

// Waiter is a call that needs its plugin set up.
type Waiter struct {
	User      plugin.UserID
	PluginID  string
	SessionID string
	TokenID   string
	Tool      string
	// Admit repeats the gate's checks and returns the plugin as it now is. An error ends the wait.
	// It runs under the coordinator's lock, so it only reads memory.
	Admit func() (*plugin.Plugin, error)
	// Deadline ends the wait with TIMEOUT; Hold, if it is set and earlier, with interaction.ErrHoldEnded,
	// and leaves the card with no call behind it.
	Deadline time.Time
	Hold     time.Time
	// Gone, once closed, acts as Hold does.
	Gone <-chan struct{}
	// Plan is nil for the host's own.
	Plan *Plan

	// judge, if set, stands in for the plugin's own requirements. Cards of one purpose judge alike.
	purpose string
	judge   func(*plugin.Plugin, *State) (*plugin.Assessment, error)
	// oauthScopes, if set, narrows the sign-ins that the card starts.
	oauthScopes []string
}

func (c *Coordinator) assess(w *Waiter, p *plugin.Plugin) (*plugin.Assessment, error) {
	state, err := c.store.state(context.Background(), Scope{w.User, p})
	if err != nil {
		return nil, err
	}
	if w.judge != nil {
		return w.judge(p, state)
	}
	assessment, err := c.store.assess(Scope{w.User, p}, state)
	if err != nil {
		return nil, err
	}
	return assessment, NeedsAdmin(p, assessment)
}

// Coordinator keeps a card for each waiting call in step with the stored state. Cards have no
// goroutines: whoever commits a change rechecks them, and wakes the calls that it made ready.
type Coordinator struct {
	store    *Store
	accounts *Accounts
	board    *interaction.Board
	// Timeout is how long a card stays open.
	Timeout    time.Duration
	consoleURL string

	mu    sync.Mutex
	cards map[plugin.UserID]cardsByPlugin
	// idle holds the one card of each plugin and purpose that has no call behind it.
	idle   map[idleKey]*card
	closed bool
	// connecting holds the credentials for which a plugin has asked for a sign-in.
	connecting sync.Map
}

type cardsByPlugin map[string]map[*card]struct{}

type cardKey struct {
	user     plugin.UserID
	pluginID string
}

type idleKey struct {
	cardKey
	purpose string
}

func (w *Waiter) idleKey() idleKey { return idleKey{cardKey{w.User, w.PluginID}, w.purpose} }

// NewCoordinator returns a coordinator that follows the change bus and the sign-ins.
func NewCoordinator(store *Store, accounts *Accounts, board *interaction.Board, timeout time.Duration, consoleURL string) *Coordinator {
	c := &Coordinator{
		store: store, accounts: accounts, board: board, Timeout: timeout, consoleURL: consoleURL,
		cards: map[plugin.UserID]cardsByPlugin{}, idle: map[idleKey]*card{},
	}
	store.changes.Subscribe(c.changed)
	accounts.progress, accounts.hasCard, accounts.demandLifetime = c.signInProgressed, c.hasCard, min(demandLifetime, timeout)
	return c
}

// Wait shows a card and blocks until the plugin is ready or the wait has ended. It returns once,
// and nil only means "go through the gate again".
func (c *Coordinator) Wait(ctx context.Context, w Waiter) error {
	ended := make(chan error, 1)
	c.mu.Lock()
	k, err := c.open(w, ended)
	c.mu.Unlock()
	if k == nil {
		return err
	}

	var hold <-chan time.Time
	if !w.Hold.IsZero() && w.Hold.Before(w.Deadline) {
		timer := time.NewTimer(time.Until(w.Hold))
		defer timer.Stop()
		hold = timer.C
	}
	leave := func() { k.detach(interaction.OutcomeTimeout, interaction.ErrHoldEnded) }
	select {
	case err := <-ended:
		return err
	case <-hold:
	case <-w.Gone:
	case <-ctx.Done():
		leave = func() { k.withdraw(errWithdrawn) }
	}
	c.mu.Lock()
	// The card may have answered this call meanwhile, and be another's by now.
	if k.ended == ended {
		leave()
	}
	c.mu.Unlock()
	return <-ended
}

// Open returns a card for what the assessment lacks or suggests, making one with no call behind it
// if there is none. A plugin that wants nothing gets no card.
func (c *Coordinator) Open(scope Scope, assessment *plugin.Assessment) (*interaction.Card, error) {
	w := c.callless(scope.User, scope.Plugin.ID)
	state, err := c.store.state(context.Background(), scope)
	if err != nil {
		return nil, err
	}
	if assessment.Reauth != nil {
		w = w.Reconnecting(assessment.Reauth.Key)
	} else if key := unusedSignIn(scope.Plugin, state); key != "" && assessment.State == plugin.Ready {
		// The link that a refused call gave out must still lead to the sign-in.
		w = w.Reconnecting(key)
	}
	cards := slices.DeleteFunc(c.elsewhere(scope), func(card interaction.Card) bool { return card.Purpose != w.purpose })
	c.mu.Lock()
	defer c.mu.Unlock()
	for k := range c.cards[w.User][w.PluginID] {
		if k.purpose == w.purpose {
			cards = append(cards, k.posting.Card())
		}
	}
	if len(cards) > 0 {
		return new(slices.MinFunc(cards, interaction.ByAge)), nil
	}
	k, err := c.open(w, nil)
	if k == nil {
		return nil, err
	}
	k.leaveIdle()
	return new(k.posting.Card()), nil
}

// hasCard reports whether a card waits on the scope's state.
func (c *Coordinator) hasCard(scope Scope) bool {
	c.mu.Lock()
	here := len(c.cards[scope.User][scope.Plugin.ID]) > 0
	c.mu.Unlock()
	return here || len(c.elsewhere(scope)) > 0
}

func (c *Coordinator) callless(user plugin.UserID, pluginID string) Waiter {
	return Waiter{
		User: user, PluginID: pluginID, Deadline: time.Now().Add(c.Timeout),
		Admit: func() (*plugin.Plugin, error) { return c.store.plugins.Get(pluginID) },
	}
}

// open assesses and registers under one hold of the lock that changes also take, so none falls
// between the two. It returns no card if the plugin is ready.
func (c *Coordinator) open(w Waiter, ended chan<- error) (*card, error) {
	if c.closed {
		return nil, errHostStopping
	}
	p, err := w.Admit()
	if err != nil {
		return nil, err
	}
	assessment, err := c.assess(&w, p)
	if err != nil || assessment.State == plugin.Ready {
		return nil, err
	}
	if k := c.idle[w.idleKey()]; k != nil {
		// An agent that tries again takes over the card that its last try left, so they do not pile up.
		delete(c.idle, w.idleKey())
		k.borrowed = true
		if w.Plan != nil {
			k.adopt(w.Plan, assessment)
		}
		k.attach(w, ended)
		return k, nil
	}
	k, err := c.newCard(w, ended, p, assessment)
	if err != nil {
		return nil, err
	}
	if c.cards[w.User] == nil {
		c.cards[w.User] = cardsByPlugin{}
	}
	if c.cards[w.User][w.PluginID] == nil {
		c.cards[w.User][w.PluginID] = map[*card]struct{}{}
	}
	c.cards[w.User][w.PluginID][k] = struct{}{}
	return k, nil
}

// remove runs under c.mu.
func (c *Coordinator) remove(k *card) {
	byPlugin := c.cards[k.User]
	if delete(byPlugin[k.PluginID], k); len(byPlugin[k.PluginID]) == 0 {
		delete(byPlugin, k.PluginID)
	}
	if len(byPlugin) == 0 {
		delete(c.cards, k.User)
	}
	if k.ended == nil {
		delete(c.idle, k.idleKey())
	}
}

func (c *Coordinator) changed(change event.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if change.User != "" {
		c.cards[change.User].changed(change)
		return
	}
	for _, byPlugin := range c.cards {
		byPlugin.changed(change)
	}
}

func (byPlugin cardsByPlugin) changed(change event.Change) {
	if change.Reason == event.MemberRemoved {
		byPlugin.end(interaction.OutcomeUnavailable, errRemoved)
	}
	for pluginID, cards := range byPlugin {
		if change.PluginID != "" && change.PluginID != pluginID {
			continue
		}
		var shared judgement
		for k := range cards {
			if change.SessionID == "" || change.SessionID == k.SessionID {
				k.noteSaved(change)
				k.recheck(&shared)
			}
		}
	}
}

func (c *Coordinator) signInProgressed(progress signInProgress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for k := range c.cards[progress.User][progress.PluginID] {
		k.follow(progress)
	}
}

// Close ends every waiting call as cancelled, and refuses new ones.
func (c *Coordinator) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, byPlugin := range c.cards {
		byPlugin.end(interaction.OutcomeCancelled, errHostStopping)
	}
}

func (byPlugin cardsByPlugin) end(outcome interaction.Outcome, err error) {
	for _, cards := range byPlugin {
		for k := range cards {
			k.end(outcome, err)
		}
	}
}
