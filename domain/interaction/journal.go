package interaction

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"plughost/domain/plugin"
)

const (
	// dismissalMemory is how long a slow node can still learn why a card went.
	dismissalMemory = 10 * time.Second
	// One answer ends at whichever of these it reaches first.
	maxListedCards     = 500
	maxListedArguments = 1 << 20
)

const withheldNotice = "The node that holds this card cannot be reached directly, so what it asks cannot be shown, and can only be refused."

// journal is what a desk keeps for the other nodes. The board's lock guards it.
type journal struct {
	// told is set while every node has been told of a change since it last fetched.
	told bool
	// dismissed has every dismissal later than horizon, oldest first.
	dismissed []datedDismissal
	horizon   uint64
}

type datedDismissal struct {
	dismissal
	at uint64
}

type changesWanted struct {
	User plugin.UserID
	// Since is a reading of the holder's clock.
	Since uint64
	// Direct is set if the answer does not pass through the database.
	Direct bool
}

// changeList is what has happened to one user's cards on one node, up to Until.
type changeList struct {
	Changed   []sentCard
	Dismissed []dismissal
	// Kept has the ids of all cards if Partial, which says that older dismissals have been forgotten.
	Kept    []string
	Partial bool
	Until   uint64
	More    bool
}

// sentCard is a card between nodes.
type sentCard struct {
	Card    Card
	Purpose string `json:",omitzero"`
	HasIcon bool   `json:",omitzero"`
	// Withheld is set if something that may come from a call's arguments was left out.
	Withheld bool `json:",omitzero"`
}

// tellChanged and noteDismissal run under b.mu.
func (b *Board) tellChanged(user plugin.UserID) {
	if d := b.desks[user]; b.others != nil && !d.told {
		d.told = true
		cardsChanged.Tell(b.others.link, user)
	}
}

func (b *Board) noteDismissal(user plugin.UserID, gone dismissal) {
	if b.others == nil {
		return
	}
	d := b.desks[user]
	d.dismissed = append(d.dismissed, datedDismissal{gone, b.clock})
	time.AfterFunc(dismissalMemory, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		d.horizon, d.dismissed = d.dismissed[0].at, d.dismissed[1:]
		b.tidy(user)
	})
}

func (b *Board) tellAgain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for user, d := range b.desks {
		d.told = false
		b.tellChanged(user)
	}
}

func (b *Board) listChanges(_ context.Context, wanted changesWanted) (changeList, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := b.desks[wanted.User]
	if d == nil {
		return changeList{Partial: true, Until: b.clock}, nil
	}
	d.told = false
	list := changeList{Partial: wanted.Since < d.horizon, Until: b.clock}
	if list.Partial {
		list.Kept = slices.Collect(maps.Keys(d.postings))
	}
	for _, gone := range d.dismissed {
		if gone.at > wanted.Since {
			list.Dismissed = append(list.Dismissed, gone.dismissal)
		}
	}
	var changed []*Posting
	for _, p := range d.postings {
		if p.changedAt > wanted.Since {
			changed = append(changed, p)
		}
	}
	slices.SortFunc(changed, func(x, y *Posting) int { return cmp.Compare(x.changedAt, y.changedAt) })
	arguments := 0
	for i, p := range changed {
		if i == maxListedCards || arguments > maxListedArguments {
			list.Until, list.More = changed[i-1].changedAt, true
			break
		}
		sent := pack(p.card, wanted.Direct)
		if list.Changed = append(list.Changed, sent); sent.Card.Question != nil {
			arguments += len(sent.Card.Question.Arguments)
		}
	}
	return list, nil
}

func pack(card Card, direct bool) sentCard {
	sent := sentCard{Card: card, Purpose: card.Purpose, HasIcon: card.Ghost.IconDataURL != ""}
	if sent.Card.Ghost.IconDataURL = ""; !direct {
		sent.withhold()
	}
	return sent
}

// withhold takes out the words of the agent, and those of a plugin that has seen the call.
func (s *sentCard) withhold() {
	c := &s.Card
	if c.Planned {
		s.Withheld, c.Planned, c.Intro, c.Steps = true, false, "", slices.Clone(c.Steps)
		for i := range c.Steps {
			step := &c.Steps[i]
			step.ID, step.Title, step.Description = strconv.Itoa(i+1), step.Label, ""
		}
	}
	if q := c.Question; q != nil && (len(q.Subjects) > 0 || q.Arguments != "" || q.Text != "") {
		s.Withheld, c.Notice, c.Question = true, withheldNotice, &Question{Topic: q.Topic, Choices: []Choice{Deny}}
	}
}
