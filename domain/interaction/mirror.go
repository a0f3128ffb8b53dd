package interaction

import (
	"cmp"
	"context"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// directPatience leaves a client's nodePatience time for the way through the database.
	directPatience = 3 * time.Second
	fetchRetry     = time.Second
)

// mirror is this node's copy of one user's cards on another node. The board's lock guards it.
type mirror struct {
	user   plugin.UserID
	holder cluster.Node
	cards  map[string]sentCard
	// Changes are known up to these readings of the holder's clock: with nothing withheld, and at all.
	whole, known uint64
	// reachable says that the latest fetch was direct.
	reachable bool
	// Each of these is closed when its fetch ends: the one that is owed, and the one under way.
	due, fetching chan struct{}
	retrying      bool
	dropped       bool
}

func (m *mirror) owe() {
	if m.due == nil {
		m.due = make(chan struct{})
	}
}

// Elsewhere returns the user's open cards on other nodes. It may wait for those nodes.
func (b *Board) Elsewhere(user plugin.UserID) []Card {
	b.catchUp(user)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.openElsewhere(user)
}

// catchUp waits for the changes to the user's cards that this node has been told of.
func (b *Board) catchUp(user plugin.UserID) {
	if b.others == nil {
		return
	}
	var fetches []chan struct{}
	b.mu.Lock()
	b.fetchDue(user)
	for _, m := range b.mirrors(user) {
		if ended := cmp.Or(m.due, m.fetching); ended != nil {
			fetches = append(fetches, ended)
		}
	}
	b.mu.Unlock()
	late := time.After(nodePatience)
	for _, ended := range fetches {
		select {
		case <-ended:
		case <-late:
			return
		}
	}
}

// located is a card on another node.
type located struct {
	sentCard
	holder    cluster.Node
	reachable bool
}

// locate asks every node before it gives up, since a client of the holder's may see a card before this node is told of it.
func (b *Board) locate(user plugin.UserID, requestID string) (located, bool) {
	if found, ok := b.mirrored(user, requestID); ok || b.others == nil {
		return found, ok
	}
	for _, node := range b.others.link.Others() {
		b.heardOfChange(node, user)
	}
	return b.mirrored(user, requestID)
}

func (b *Board) mirrored(user plugin.UserID, requestID string) (located, bool) {
	b.catchUp(user)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range b.mirrors(user) {
		if sent, ok := m.cards[requestID]; ok {
			return located{sent, m.holder, m.reachable}, true
		}
	}
	return located{}, false
}

func (b *Board) heardOfChange(holder cluster.Node, user plugin.UserID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m := b.mirrors(user)[holder]
	if m == nil {
		if b.mirrors(user) == nil {
			b.others.mirrors[user] = map[cluster.Node]*mirror{}
		}
		m = &mirror{user: user, holder: holder, cards: map[string]sentCard{}}
		b.others.mirrors[user][holder] = m
	}
	b.outdate(m)
}

func (b *Board) dropMirrors(holder cluster.Node) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, mirrors := range b.others.mirrors {
		if m := mirrors[holder]; m != nil {
			b.drop(m)
		}
	}
}

// fetch gets what has changed, through the database if the holder cannot be reached directly.
func (b *Board) fetch(m *mirror) {
	err := b.fetchAll(m, true)
	if err != nil {
		_ = b.fetchAll(m, false)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	close(m.fetching)
	m.fetching, m.reachable = nil, err == nil
	switch {
	case m.dropped:
	case m.due != nil:
		b.startFetch(m)
	case err != nil && !m.retrying:
		m.retrying = true
		time.AfterFunc(fetchRetry, func() { b.retry(m) })
	case err == nil && len(m.cards) == 0:
		b.drop(m)
	}
}

func (b *Board) retry(m *mirror) {
	alive := slices.Contains(b.others.link.Others(), m.holder)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch m.retrying = false; {
	case m.dropped || b.closed:
	case alive:
		b.outdate(m)
	default:
		b.drop(m)
	}
}

// fetchAll alone touches the mirror's readings, and runs once at a time.
func (b *Board) fetchAll(m *mirror, direct bool) error {
	ask, since, patience := fetchChanges.Ask, &m.known, nodePatience
	if direct {
		ask, since, patience = fetchChanges.AskDirectly, &m.whole, directPatience
	}
	for {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		list, err := ask(ctx, b.others.link, m.holder, changesWanted{m.user, *since, direct})
		if cancel(); err != nil {
			return err
		}
		b.apply(m, list)
		*since = list.Until
		if m.known = max(m.known, m.whole); !list.More {
			return nil
		}
	}
}

func (b *Board) apply(m *mirror, list changeList) {
	for i := range list.Changed {
		sent := &list.Changed[i]
		if sent.Card.Purpose = sent.Purpose; sent.HasIcon {
			sent.Card.Ghost.IconDataURL = b.others.iconOf(sent.Card.Ghost.ID)
		}
	}
	slices.Sort(list.Kept)
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.dropped {
		return
	}
	for _, gone := range list.Dismissed {
		b.takeDown(m, gone)
	}
	if list.Partial {
		for id, held := range m.cards {
			if _, kept := slices.BinarySearch(list.Kept, id); !kept {
				b.takeDown(m, held.lost())
			}
		}
	}
	for _, sent := range list.Changed {
		b.show(m, sent)
	}
}

// lost is the dismissal of a card whose holder cannot say why it went.
func (s sentCard) lost() dismissal {
	return dismissal{s.Card.RequestID, cmp.Or(s.Card.Outcome, OutcomeUnavailable)}
}

// The methods below run under b.mu.

func (b *Board) mirrors(user plugin.UserID) map[cluster.Node]*mirror {
	if b.others == nil {
		return nil
	}
	return b.others.mirrors[user]
}

func (b *Board) openElsewhere(user plugin.UserID) (open []Card) {
	for _, m := range b.mirrors(user) {
		for _, sent := range m.cards {
			if !sent.Card.Terminal {
				open = append(open, sent.Card)
			}
		}
	}
	return open
}

// outdate fetches at once where the user is looking, and where copies would otherwise outlive their cards.
func (b *Board) outdate(m *mirror) {
	if m.owe(); len(m.cards) > 0 || b.hub.FollowedHere(m.user) || b.embedded.hub.FollowedHere(m.user) {
		b.startFetch(m)
	}
}

func (b *Board) fetchDue(user plugin.UserID) {
	for _, m := range b.mirrors(user) {
		b.startFetch(m)
	}
}

func (b *Board) startFetch(m *mirror) {
	if m.due != nil && m.fetching == nil {
		m.fetching, m.due = m.due, nil
		go b.fetch(m)
	}
}

func (b *Board) show(m *mirror, sent sentCard) {
	id := sent.Card.RequestID
	held, shown := m.cards[id]
	if shown && held.Card.Revision >= sent.Card.Revision {
		if !held.Withheld || sent.Withheld {
			return
		}
		// Clients ignore a revision that they hold, so the whole card comes as a new one.
		b.takeDown(m, held.lost())
		shown = false
	}
	switch m.cards[id] = sent; {
	case shown:
		b.publish(m.user, eventUpdate, sent.Card)
	case !sent.Card.Terminal:
		b.publish(m.user, eventRequest, sent.Card)
	}
}

func (b *Board) takeDown(m *mirror, gone dismissal) {
	if _, shown := m.cards[gone.RequestID]; shown {
		delete(m.cards, gone.RequestID)
		b.publish(m.user, eventDismissed, gone)
	}
}

func (b *Board) drop(m *mirror) {
	for _, held := range m.cards {
		b.takeDown(m, held.lost())
	}
	if m.dropped = true; m.due != nil {
		close(m.due)
		m.due = nil
	}
	if delete(b.mirrors(m.user), m.holder); len(b.mirrors(m.user)) == 0 {
		delete(b.others.mirrors, m.user)
	}
}
