package interaction

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

var (
	errStopping = plugin.Errorf(plugin.CodeCancelled, "plughost is stopping.")
	errRemoved  = plugin.Errorf(plugin.CodeCancelled, "The user is no longer a member.")
)

// prompt is a question on the board.
type prompt struct {
	Audience
	question Question
	// ended is closed once answer and err are final.
	ended  chan struct{}
	answer Answer
	err    error

	mu        sync.Mutex
	posting   *Posting
	timer     *time.Timer
	accepting bool
	closed    bool
}

func kindOf(topic Topic) Kind {
	return cmp.Or(map[Topic]Kind{TopicConfirm: KindConfirm, TopicPick: KindPick}[topic], KindApproval)
}

func (a Audience) post(q Question) (*prompt, error) {
	if len(q.Choices) == 0 {
		q.Choices = []Choice{Allow, Deny}
	}
	p := &prompt{Audience: a, question: q, ended: make(chan struct{})}
	patience, silence := cmp.Or(q.Timeout, usualPatience), ErrUnanswered
	if !a.Hold.IsZero() && time.Until(a.Hold) < patience {
		patience, silence = time.Until(a.Hold), ErrHoldEnded
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	var err error
	p.posting, err = a.Board.Post(a.User, Card{
		Kind: kindOf(q.Topic), SessionID: a.SessionID, TokenID: a.TokenID, Waiting: a.Tool != "" && !a.callless, Tool: a.Tool,
		Ghost: IdentityOf(a.Plugin), Question: &q,
	}, p)
	if err != nil {
		return nil, err
	}
	p.timer = time.AfterFunc(patience, func() { p.finish(OutcomeTimeout, silence) })
	b := a.Board
	b.mu.Lock()
	b.desks[a.User].prompts[p] = struct{}{}
	closed := b.closed
	b.mu.Unlock()
	if closed {
		p.end(OutcomeCancelled, errStopping)
	}
	// For a change that came between the asker's last look and now.
	p.recheck()
	return p, nil
}

// Recheck implements Handler.
func (p *prompt) Recheck() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recheck()
}

func (p *prompt) recheck() {
	if p.closed || p.accepting {
		return
	}
	if p.Check != nil {
		if err := p.Check(); err != nil {
			p.end(OutcomeUnavailable, err)
			return
		}
	}
	if p.question.Settled != nil && p.question.Settled() {
		p.end(OutcomeAllowed, nil)
	}
}

// Resolve implements Handler.
func (p *prompt) Resolve(ctx context.Context, command Command) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recheck()
	if err := p.posting.Expect(command.ExpectedRevision); err != nil {
		return "", err
	}
	answer := Answer{Choice(command.ActionID), command.Value}
	switch {
	case p.accepting:
		return "", plugin.Errorf(plugin.CodeConflict, "The card is already being answered.")
	case command.Kind == Cancel:
		p.end(OutcomeCancelled, ErrDenied)
	case command.Kind != RunAction || !slices.Contains(p.question.Choices, answer.Choice):
		return "", plugin.Errorf(plugin.CodeInvalidRequest, "The card offers no action with that id.")
	case answer.Choice == Deny:
		p.end(OutcomeDenied, ErrDenied)
	default:
		return "", p.accept(ctx, answer)
	}
	return "", nil
}

func (p *prompt) accept(ctx context.Context, answer Answer) error {
	if p.question.Accept != nil {
		// Unlocked, since what it stores is announced, and that rechecks this prompt.
		p.accepting = true
		p.mu.Unlock()
		err := p.question.Accept(ctx, answer)
		p.mu.Lock()
		if p.accepting = false; err != nil {
			return err
		}
	}
	if !p.closed {
		p.answer = answer
		p.end(OutcomeAllowed, nil)
	}
	return nil
}

func (p *prompt) finish(outcome Outcome, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end(outcome, err)
}

// end runs under p.mu. Only the first end counts.
func (p *prompt) end(outcome Outcome, err error) {
	if p.closed {
		return
	}
	p.closed, p.err = true, err
	p.timer.Stop()
	p.Board.mu.Lock()
	delete(p.Board.desks[p.User].prompts, p)
	p.Board.mu.Unlock()
	p.posting.Update(func(c *Card) { c.Outcome = outcome })
	close(p.ended)
}

// prompts returns the user's open questions, or everyone's for an empty user.
func (b *Board) prompts(user plugin.UserID) (prompts []*prompt) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if d := b.desks[user]; d != nil {
		return slices.Collect(maps.Keys(d.prompts))
	}
	if user == "" {
		for _, d := range b.desks {
			prompts = slices.AppendSeq(prompts, maps.Keys(d.prompts))
		}
	}
	return prompts
}

func (b *Board) recheckPrompts(change event.Change) {
	for _, p := range b.prompts(change.User) {
		if p.Recheck(); change.Reason == event.MemberRemoved {
			p.finish(OutcomeUnavailable, errRemoved)
		}
	}
}

// Close ends every question on this node, and each later one at once.
func (b *Board) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	for _, p := range b.prompts("") {
		p.finish(OutcomeCancelled, errStopping)
	}
}
