package setup

import (
	"cmp"
	"fmt"
	"net/url"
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
	plan  *Plan
	steps []interaction.Step
	flows map[string]string // the state of each sign-in under way, by ref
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
	k := &card{Waiter: w, coordinator: c, plugin: p, ended: ended}
	k.adopt(cmp.Or(w.Plan, &Plan{}), a)
	snapshot := interaction.Card{Kind: interaction.KindSetup, Ghost: interaction.IdentityOf(p), Purpose: w.purpose}
	if p.Manifest.SettingsPage != nil {
		snapshot.SettingsURL = c.pluginPage(p, "settings")
	}
	k.describe(&snapshot)
	posting, err := c.board.Post(w.User, snapshot, k)
	if err != nil {
		return nil, err
	}
	k.posting = posting
	k.timer = time.AfterFunc(time.Until(w.Deadline), k.expire)
	return k, nil
}

func (c *Coordinator) pluginPage(p *plugin.Plugin, page string) string {
	return c.consoleURL + "/plugins/" + url.PathEscape(p.ID) + "/" + page
}

// adopt words and orders the steps by a plan. What is under way on the card goes on.
func (k *card) adopt(plan *Plan, a *plugin.Assessment) {
	steps := k.reconcile(plan.steps, a)
	for i := range steps {
		if old := stepFor(k.steps, steps[i].GroupID, steps[i].Ref); old >= 0 {
			steps[i].Phase, steps[i].ErrorCode, steps[i].ErrorMessage = k.steps[old].Phase, k.steps[old].ErrorCode, k.steps[old].ErrorMessage
		}
	}
	k.plan, k.steps = plan, steps
}

func (k *card) describe(c *interaction.Card) {
	c.SessionID, c.TokenID, c.Tool, c.Waiting = k.SessionID, k.TokenID, k.Tool, k.Tool != ""
	c.Intro, c.Planned, c.Steps = k.plan.intro, len(k.plan.steps) > 0, k.steps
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
	k.posting.Update(k.describe)
}

// detach answers the call and leaves the card for the user, unless the plugin has such a card already.
func (k *card) detach(otherwise interaction.Outcome, answer error) {
	if k.closed {
		return
	}
	if k.coordinator.idle[k.idleKey()] != nil {
		k.end(otherwise, answer)
		return
	}
	k.leaveIdle()
	k.ended <- answer
	alone := k.coordinator.callless(k.User, k.PluginID)
	alone.purpose, alone.judge = k.purpose, k.judge
	k.attach(alone, nil)
}

func (k *card) leaveIdle() {
	k.coordinator.idle[k.idleKey()] = k
	k.tellIdle()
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
	k.coordinator.remove(k)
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
		k.end(interaction.OutcomeUnavailable, errDrifted(p))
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
	steps := k.reconcile(k.steps, shared.assessment)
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

// setPhase moves the open steps of a requirement, which several groups may name.
func (k *card) setPhase(ref string, phase interaction.Phase, failure *AuthError) {
	if k.closed {
		return
	}
	steps := slices.Clone(k.steps)
	for i := range steps {
		if step := &steps[i]; step.Ref == ref && step.Phase != interaction.Satisfied {
			step.Phase, step.ErrorCode, step.ErrorMessage = phase, "", ""
			if failure != nil {
				step.ErrorCode, step.ErrorMessage = failure.Code, failure.Message
			}
		}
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
