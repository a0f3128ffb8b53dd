package interaction

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

const (
	// linger keeps an ended card long enough to be seen. It never delays the call.
	linger = 700 * time.Millisecond
	// MaxCards bounds the memory that waiting calls can hold.
	MaxCards = 20_000
	// maxCardsEach leaves the other half to the rest, beside one token or one plugin that asks of its own accord.
	maxCardsEach = MaxCards / 2
	// spareCards is what each user may have on a full board, so that one member cannot shut the others out.
	spareCards = 16
	// maxIconBytes bounds a snapshot, in which every card repeats its plugin's icon. Further cards have none.
	maxIconBytes = 16 << 20
)

const (
	eventRequest   = "interaction.request"
	eventUpdate    = "interaction.update"
	eventDismissed = "interaction.dismissed"
)

var errNoCard = plugin.Errorf(plugin.CodeNotFound, "That card does not exist, or has ended.")

// ErrStale is a Handler's answer to a command meant for another revision.
var ErrStale = errors.New("stale revision")

// StaleError refuses a command and carries the card as it now is.
type StaleError struct {
	Card Card
}

func (*StaleError) Error() string {
	return "The card has changed since that revision, so nothing was done. Use the current card."
}

// Handler gives a card its behaviour. The board holds no lock while it calls one.
type Handler interface {
	// Resolve carries a command out, and returns a URL if the caller should open one.
	// It checks the revision with Posting.Expect, under the lock that orders its own updates.
	Resolve(ctx context.Context, command Command) (openURL string, err error)
	// Recheck brings the card up to date with the stored state.
	Recheck()
}

// Board holds the pending cards and announces each change to them, in order.
type Board struct {
	hub      *event.Hub
	embedded embeddedCards
	others   *otherNodes // nil on a personal install

	mu    sync.Mutex
	desks map[plugin.UserID]*desk
	cards int
	// clock rises with each change to a card.
	clock     uint64
	byAsker   map[asker]int
	iconBytes int
	closed    bool
}

// desk holds one user's cards on this node.
type desk struct {
	postings map[string]*Posting
	prompts  map[*prompt]struct{}
	journal
}

// Posting is a card's place on the board.
type Posting struct {
	board     *Board
	user      plugin.UserID
	order     uint64
	asker     asker
	iconBytes int
	handler   Handler

	// Guarded by board.mu.
	card      Card
	changedAt uint64
}

// asker is whom a card counts against.
type asker struct {
	user plugin.UserID
	id   string
}

// NewBoard returns an empty board.
func NewBoard(hub *event.Hub, changes *event.Changes) *Board {
	b := &Board{hub: hub, desks: map[plugin.UserID]*desk{}, byAsker: map[asker]int{}}
	changes.Subscribe(b.recheckPrompts)
	return b
}

// Post shows a new card.
func (b *Board) Post(user plugin.UserID, card Card, handler Handler) (*Posting, error) {
	card.RequestID, card.Revision, card.CreatedAt = uuid.NewString(), 1, time.Now().UTC()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cards >= MaxCards && len(b.postings(user)) >= spareCards {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "%d cards are already waiting for the user.", MaxCards)
	}
	from := asker{user, cmp.Or(card.TokenID, card.Ghost.ID)}
	if b.byAsker[from] >= maxCardsEach {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "%d cards of this caller's are already waiting for the user.", maxCardsEach)
	}
	if b.iconBytes+len(card.Ghost.IconDataURL) > maxIconBytes {
		card.Ghost.IconDataURL = ""
	}
	if b.desks[user] == nil {
		b.desks[user] = &desk{postings: map[string]*Posting{}, prompts: map[*prompt]struct{}{}, journal: journal{horizon: b.clock}}
	}
	b.cards++
	b.byAsker[from]++
	p := &Posting{board: b, user: user, order: b.clock, asker: from, iconBytes: len(card.Ghost.IconDataURL), handler: handler, card: card}
	b.iconBytes += p.iconBytes
	b.desks[user].postings[card.RequestID] = p
	p.changed(eventRequest, card)
	return p, nil
}

// postings runs under b.mu.
func (b *Board) postings(user plugin.UserID) map[string]*Posting {
	if d := b.desks[user]; d != nil {
		return d.postings
	}
	return nil
}

// changed runs under board.mu.
func (p *Posting) changed(eventType string, data any) {
	b := p.board
	b.clock++
	p.changedAt = b.clock
	b.publish(p.user, eventType, data)
	b.tellChanged(p.user)
}

// tidy runs under b.mu.
func (b *Board) tidy(user plugin.UserID) {
	if d := b.desks[user]; len(d.postings) == 0 && len(d.dismissed) == 0 {
		delete(b.desks, user)
	}
}

// Card returns the current snapshot.
func (p *Posting) Card() Card {
	p.board.mu.Lock()
	defer p.board.mu.Unlock()
	return p.card
}

// Expect returns ErrStale unless the card is open and at that revision.
func (p *Posting) Expect(revision int64) error {
	if card := p.Card(); card.Terminal || card.Revision != revision {
		return ErrStale
	}
	return nil
}

// Update publishes the card, as edit leaves it, under the next revision. An edit that sets the
// Outcome ends the card: it is dismissed after a moment, and further updates are ignored.
func (p *Posting) Update(edit func(*Card)) {
	b := p.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.card.Terminal {
		return
	}
	edit(&p.card)
	p.card.Revision++
	if p.card.Outcome != "" {
		p.card.Terminal = true
		time.AfterFunc(linger, p.dismiss)
	}
	p.changed(eventUpdate, p.card)
}

func (p *Posting) dismiss() {
	b := p.board
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.postings(p.user), p.card.RequestID)
	b.cards--
	b.iconBytes -= p.iconBytes
	if b.byAsker[p.asker]--; b.byAsker[p.asker] == 0 {
		delete(b.byAsker, p.asker)
	}
	gone := dismissal{p.card.RequestID, p.card.Outcome}
	p.changed(eventDismissed, gone)
	b.noteDismissal(p.user, gone)
	b.tidy(p.user)
}

type dismissal struct {
	RequestID string  `json:"requestId"`
	Reason    Outcome `json:"reason"`
}

func (d dismissal) ForViewer() any { return d }

// Snapshot is the list of pending cards, oldest first.
type Snapshot struct {
	Interactions []Card `json:"interactions"`
}

// ForViewer implements event.Viewable.
func (s Snapshot) ForViewer() any {
	var seen Snapshot
	for _, card := range s.Interactions {
		seen.Interactions = append(seen.Interactions, card.ForViewer().(Card))
	}
	return seen
}

// Pending rechecks the user's cards and returns those still open, on every node.
func (b *Board) Pending(user plugin.UserID) Snapshot {
	b.recheck(user)
	b.catchUp(user)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.snapshot(user)
}

// Follow subscribes to the user's events, starting with a snapshot that no later event predates.
// By the time it returns, every node knows that the user is there.
func (b *Board) Follow(user plugin.UserID, viewer bool) *event.Subscription {
	defer b.settle()
	return b.followOn(b.hub, user, viewer)
}

func (b *Board) followOn(hub *event.Hub, user plugin.UserID, viewer bool) *event.Subscription {
	b.recheck(user)
	b.catchUp(user)
	b.mu.Lock()
	defer b.mu.Unlock()
	// For a change that came since, while nobody followed.
	b.fetchDue(user)
	return hub.Subscribe(user, viewer, &event.Event{Type: "snapshot", Data: b.snapshot(user)})
}

func (b *Board) recheck(user plugin.UserID) {
	b.mu.Lock()
	open := b.open(user)
	b.mu.Unlock()
	for _, p := range open {
		p.handler.Recheck()
	}
}

func (b *Board) snapshot(user plugin.UserID) Snapshot {
	open := b.open(user)
	slices.SortFunc(open, func(x, y *Posting) int { return cmp.Compare(x.order, y.order) })
	cards := make([]Card, len(open))
	for i, p := range open {
		cards[i] = p.card
	}
	if elsewhere := b.openElsewhere(user); len(elsewhere) > 0 {
		cards = append(cards, elsewhere...)
		slices.SortFunc(cards, ByAge)
	}
	return Snapshot{Interactions: cards}
}

func (b *Board) open(user plugin.UserID) []*Posting {
	var open []*Posting
	for _, p := range b.postings(user) {
		if !p.card.Terminal {
			open = append(open, p)
		}
	}
	return open
}

// Resolve hands a command to one of the user's cards, on whichever node holds it. A stale one only causes a recheck.
func (b *Board) Resolve(ctx context.Context, user plugin.UserID, requestID string, command Command) (string, error) {
	if p := b.posting(user, requestID); p != nil {
		return p.resolve(ctx, command)
	}
	return b.resolveElsewhere(ctx, user, requestID, command)
}

func (b *Board) posting(user plugin.UserID, requestID string) *Posting {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.postings(user)[requestID]
}

func (p *Posting) resolve(ctx context.Context, command Command) (string, error) {
	openURL, err := p.handler.Resolve(ctx, command)
	if errors.Is(err, ErrStale) {
		p.handler.Recheck()
		return "", &StaleError{Card: p.Card()}
	}
	return openURL, err
}
