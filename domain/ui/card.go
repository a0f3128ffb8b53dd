package ui

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"plughost/domain/plugin"
	"plughost/domain/ui/markup"
)

// The format's limits.
const (
	maxSource                           = 32 << 10
	minHeight, defaultHeight, maxHeight = 120, 240, 900
	// workingWindow is how long a card that is working takes updates, counted from when it first said so.
	workingWindow = 30 * time.Minute
)

const (
	// maxRebuilt leaves room for escapes and scoped selectors; no honest card grows this much.
	maxRebuilt = 4 * maxSource
	// Past these the oldest card closes. One plugin alone cannot push out the cards of others.
	maxCardsOfPlugin = 20
	maxCardsOfUser   = 100
	// cardGap is short enough that a final card seems to come with its result.
	cardGap = 250 * time.Millisecond
)

// The states of a card.
const (
	working = "working"
	done    = "done"
)

// Card is what a plugin shows of a call; see ResultCard in openapi.yaml.
type Card struct {
	CallID    string `json:"callId"`
	PluginID  string `json:"pluginId"`
	SessionID string `json:"sessionId,omitzero"`
	HTML      string `json:"html"`
	Height    int    `json:"height"`
	State     string `json:"state"`
	// Revision rises across all cards, so also for one that is closed and shown again.
	Revision int64 `json:"revision"`
}

type card struct {
	Card
	owner
	news    coalescer
	shownAt time.Time
	// Outside its call, a card takes updates until the later of these.
	workingUntil, pressedUntil time.Time
	// spawns are the ids under which its latest presses may each show a new card.
	spawns []string
}

// CardUpdate is a plugin's card-update message.
type CardUpdate struct {
	CallID string   `json:"callId"`
	HTML   string   `json:"html"`
	Height *float64 `json:"height"`
	State  string   `json:"state"`
}

// RecentCall is the plugin's own call that is running or has just ended.
type RecentCall struct{ SessionID string }

// ShowCard shows or replaces a card. call is the one that the update names, or nil. However fast
// it is called, clients hear of the last update.
func (s *Service) ShowCard(ctx context.Context, user plugin.UserID, p *plugin.Plugin, update CardUpdate, call *RecentCall) error {
	if !slices.Contains([]string{"", working, done}, update.State) {
		return invalid(`state must be "working" or "done".`)
	}
	html, err := s.rebuild(ctx, user, p, update.HTML)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.cardToUpdate(ownerOf(user, p), update.CallID, call)
	if err != nil {
		return err
	}
	c.HTML, c.State, c.Height = html, cmp.Or(update.State, done), defaultHeight
	if update.Height != nil {
		c.Height = int(math.Round(min(max(*update.Height, minHeight), maxHeight)))
	}
	if update.State == done {
		c.workingUntil = time.Time{}
	} else if update.State == working && c.workingUntil.IsZero() {
		c.workingUntil = time.Now().Add(workingWindow)
	}
	s.revise(c)
	c.news.changed()
	return nil
}

func (s *Service) rebuild(ctx context.Context, user plugin.UserID, p *plugin.Plugin, source string) (string, error) {
	if len(source) > maxSource {
		return "", plugin.Errorf(plugin.CodeTooLarge, "html is larger than %d KiB.", maxSource>>10)
	}
	html := markup.Rebuild(source, markup.Allowed{
		Links: s.mayShow(ownerOf(user, p), plugin.PermissionCardLinks),
		Image: func(url string) bool {
			_, content, err := s.Media.Open(ctx, user, p, url)
			return err == nil && content.Close() == nil
		},
	})
	switch {
	case html == "":
		return "", invalid("html has nothing that a card may show.")
	case len(html) > maxRebuilt:
		return "", plugin.Errorf(plugin.CodeTooLarge, "html is larger than %d KiB once it is sanitised.", maxRebuilt>>10)
	}
	return html, nil
}

// The methods below run under s.mu, but for CloseCard and closeCardHere.

func (s *Service) cardToUpdate(o owner, id string, call *RecentCall) (*card, error) {
	if !s.mayShow(o, plugin.PermissionCards) {
		return nil, errWithdrawn
	}
	now := time.Now()
	shown := s.find(o.user, func(c *card) bool { return c.owner == o && c.CallID == id })
	if shown != nil && (call != nil || now.Before(shown.workingUntil) || now.Before(shown.pressedUntil)) {
		return shown, nil
	}
	if call != nil {
		return s.add(o, id, call.SessionID), nil
	}
	if pressed := s.find(o.user, func(c *card) bool { return c.owner == o && slices.Contains(c.spawns, id) }); pressed != nil && now.Before(pressed.pressedUntil) {
		pressed.spawns = slices.DeleteFunc(pressed.spawns, func(spawn string) bool { return spawn == id })
		spawned := s.add(o, id, pressed.SessionID)
		spawned.pressedUntil = pressed.pressedUntil
		return spawned, nil
	}
	return nil, plugin.Errorf(plugin.CodePermissionDenied,
		"callId must name a call of this plugin that is running or has just ended, or a card of its own that is working or was pressed.")
}

func (s *Service) find(user plugin.UserID, wanted func(*card) bool) *card {
	cards := s.screenOf(user).cards
	if i := slices.IndexFunc(cards, wanted); i >= 0 {
		return cards[i]
	}
	return nil
}

func (s *Service) add(o owner, id, sessionID string) *card {
	s.makeRoom(o.user, maxCardsOfPlugin, func(c *card) bool { return c.owner == o })
	s.makeRoom(o.user, maxCardsOfUser, func(*card) bool { return true })
	c := &card{Card: Card{CallID: id, PluginID: o.pluginID, SessionID: sessionID}, owner: o, shownAt: time.Now()}
	c.news = coalescer{mu: &s.mu, gap: cardGap, announce: func() {
		// A delayed announcement must not seem older than those made meanwhile.
		if c.Revision < s.revision {
			s.revise(c)
		}
		s.Hub.Publish(o.user, "ui.card", c.Card)
	}}
	screen := s.screenOf(o.user)
	screen.cards = append(screen.cards, c)
	return c
}

func (s *Service) revise(c *card) {
	// The clock keeps several nodes' cards in one order.
	if s.revision++; s.link != nil {
		s.revision = max(s.revision, time.Now().UnixMicro())
	}
	c.Revision = s.revision
}

func (s *Service) makeRoom(user plugin.UserID, limit int, among func(*card) bool) {
	rivals := slices.DeleteFunc(slices.Clone(s.screenOf(user).cards), func(c *card) bool { return !among(c) })
	if len(rivals) >= limit {
		s.closeCards(user, func(c *card) bool { return c == rivals[0] })
	}
}

func (s *Service) closeCards(user plugin.UserID, chosen func(*card) bool) (closed bool) {
	screen := s.screenOf(user)
	screen.cards = slices.DeleteFunc(screen.cards, func(c *card) bool {
		if !chosen(c) {
			return false
		}
		closed = true
		c.news.cancel()
		s.Hub.Publish(c.user, "ui.cardClosed", map[string]string{"callId": c.CallID})
		return true
	})
	return closed
}

var errNoCard = plugin.Errorf(plugin.CodeNotFound, "No result card with that call id is showing.")

// CloseCard takes one of the user's cards down.
func (s *Service) CloseCard(ctx context.Context, user plugin.UserID, callID string) error {
	if named := (reference{user, callID}); !s.closeCardHere(named) && !slices.Contains(askCloseCard.Gather(ctx, s.link, named), true) {
		return errNoCard
	}
	return nil
}

func (s *Service) closeCardHere(named reference) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeCards(named.User, func(c *card) bool { return c.CallID == named.ID })
}
