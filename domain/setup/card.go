package setup

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// card is one setup card. The coordinator's lock guards all of it.
type card struct {
	Waiter
	coordinator *Coordinator
	posting     *interaction.Posting
	// plugin is the view that the card shows, and that its actions save for.
	plugin *plugin.Plugin
	// ended takes the call's one answer. It is nil when no call is behind the card.
	ended chan<- error
	timer *time.Timer
	steps []interaction.Step
	flows map[string]string // the state of each step's sign-in, by step id
	// borrowed is set once a call has taken over a card that the user already had.
	borrowed bool
	closed   bool
}

// judgement is one assessment, shared by the cards that are rechecked together.
type judgement struct {
	plugin     *plugin.Plugin
	assessment *plugin.Assessment
	err        error
}

func (c *Coordinator) newCard(w Waiter, ended chan<- error, p *plugin.Plugin, a *plugin.Assessment) (*card, error) {
	k := &card{Waiter: w, coordinator: c, plugin: p, ended: ended, steps: reconcile(nil, p, a)}
	posting, err := c.board.Post(w.User, interaction.Card{
		Kind: interaction.KindSetup, SessionID: w.SessionID, Waiting: w.Tool != "", Tool: w.Tool,
		Ghost: interaction.IdentityOf(p), Steps: k.steps,
	}, k)
	if err != nil {
		return nil, err
	}
	k.posting = posting
	k.timer = time.AfterFunc(time.Until(w.Deadline), k.expire)
	return k, nil
}

func (k *card) expire() {
	k.coordinator.mu.Lock()
	defer k.coordinator.mu.Unlock()
	if !time.Now().Before(k.Deadline) {
		k.end(interaction.OutcomeTimeout, plugin.Errorf(plugin.CodeTimeout,
			"%s was not set up within %s.", k.plugin.Manifest.Name, k.coordinator.Timeout))
	}
}

// attach puts a call, or with a nil ended none, behind the card.
func (k *card) attach(w Waiter, ended chan<- error) {
	k.Waiter, k.ended = w, ended
	k.timer.Reset(time.Until(w.Deadline))
	k.posting.Update(func(c *interaction.Card) { c.SessionID, c.Tool, c.Waiting = w.SessionID, w.Tool, w.Tool != "" })
}

// detach answers the call and leaves the card for the user, unless the plugin has such a card already.
func (k *card) detach(otherwise interaction.Outcome, answer error) {
	if k.closed {
		return
	}
	key := cardKey{k.User, k.PluginID}
	if k.coordinator.idle[key] != nil {
		k.end(otherwise, answer)
		return
	}
	k.coordinator.idle[key] = k
	k.ended <- answer
	k.attach(k.coordinator.callless(k.User, k.PluginID), nil)
}

// withdraw answers a call that has gone, and takes away the card if it was that call's own.
func (k *card) withdraw(answer error) {
	if k.borrowed {
		k.detach(interaction.OutcomeCancelled, answer)
	} else {
		k.end(interaction.OutcomeCancelled, answer)
	}
}

// end closes the card and answers its call with err. Only the first end counts.
func (k *card) end(outcome interaction.Outcome, err error) {
	if k.closed {
		return
	}
	k.closed = true
	k.timer.Stop()
	key := cardKey{k.User, k.PluginID}
	if delete(k.coordinator.cards[key], k); len(k.coordinator.cards[key]) == 0 {
		delete(k.coordinator.cards, key)
	}
	if k.ended == nil {
		delete(k.coordinator.idle, key)
	}
	steps := slices.Clone(k.steps)
	for i := range steps {
		switch step := &steps[i]; {
		case step.Phase == interaction.Satisfied:
		case outcome == interaction.OutcomeTimeout:
			step.Phase, step.ErrorCode, step.ErrorMessage = interaction.Failed, interaction.StepTimeout, ""
		case outcome == interaction.OutcomeUnavailable:
			step.Phase, step.ErrorCode, step.ErrorMessage = interaction.Failed, interaction.TargetUnavailable, ""
		default:
			step.Phase, step.ErrorCode, step.ErrorMessage = interaction.Cancelled, "", ""
		}
	}
	k.posting.Update(func(c *interaction.Card) { c.Outcome, c.Steps = outcome, steps })
	if k.ended != nil {
		k.ended <- err
	}
}

// Recheck implements interaction.Handler.
func (k *card) Recheck() {
	k.coordinator.mu.Lock()
	defer k.coordinator.mu.Unlock()
	k.recheck(&judgement{})
}

// recheck reads the stored state again: only this, never an action's success, makes a card ready.
func (k *card) recheck(shared *judgement) {
	if k.closed {
		return
	}
	p, err := k.Admit()
	switch {
	case err != nil && plugin.CodeOf(err) == plugin.CodeSetupCancelled:
		k.withdraw(err)
		return
	case err != nil:
		k.end(interaction.OutcomeUnavailable, err)
		return
	case p != k.plugin && !sameSetup(p, k.plugin):
		// The user would be giving a credential for something other than what the card shows.
		k.end(interaction.OutcomeUnavailable, plugin.Errorf(plugin.CodeSetupRequired,
			"%s was updated while the call waited, and now needs a different setup.", p.Manifest.Name))
		return
	}
	k.plugin = p
	if k.judge != nil {
		shared = &judgement{}
	}
	if shared.plugin != p {
		shared.plugin = p
		shared.assessment, shared.err = k.coordinator.assess(&k.Waiter, p)
	}
	if shared.err != nil {
		k.end(interaction.OutcomeUnavailable, shared.err)
		return
	}
	steps := reconcile(k.steps, p, shared.assessment)
	if shared.assessment.State == plugin.Ready {
		k.steps = steps
		k.end(interaction.OutcomeReady, nil)
		return
	}
	k.show(steps)
}

// show publishes the steps if they differ, since a new revision clears what the user is typing.
func (k *card) show(steps []interaction.Step) {
	if !reflect.DeepEqual(steps, k.steps) {
		k.steps = steps
		k.posting.Update(func(c *interaction.Card) { c.Steps = steps })
	}
}

func (k *card) setPhase(stepID string, phase interaction.Phase, failure *AuthError) {
	i := slices.IndexFunc(k.steps, func(s interaction.Step) bool { return s.ID == stepID })
	if k.closed || i < 0 || k.steps[i].Phase == interaction.Satisfied {
		return
	}
	steps := slices.Clone(k.steps)
	steps[i].Phase, steps[i].ErrorCode, steps[i].ErrorMessage = phase, "", ""
	if failure != nil {
		steps[i].ErrorCode, steps[i].ErrorMessage = failure.Code, failure.Message
	}
	k.show(steps)
}

// sameSetup reports whether two views of a plugin ask for the same things, for the same destinations.
func sameSetup(a, b *plugin.Plugin) bool {
	describe := func(p *plugin.Plugin) (needs []string) {
		for _, group := range p.Manifest.Requirements {
			for _, r := range group.AnyOf {
				need := fmt.Sprint(group.ID, " ", r.Kind, " ", r.Ref)
				if c := p.Manifest.Credential(r.Key); c != nil {
					need += Saved{}.binding(c)
				}
				needs = append(needs, need)
			}
		}
		return needs
	}
	return a.Installation == b.Installation && slices.Equal(describe(a), describe(b))
}
