package ui

import (
	"context"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// What shows stays on the node whose process showed it. It is made from calls' results, so it travels only directly.
const (
	askShown      cluster.Question[plugin.UserID, shown]    = "ui.shown"
	askClearBadge cluster.Question[reference, struct{}]     = "ui.clearBadge"
	askCloseCard  cluster.Question[reference, bool]         = "ui.closeCard"
	askHolder     cluster.Question[reference, cluster.Node] = "ui.holder"
	askPress      cluster.Question[press, struct{}]         = "ui.press"
)

// reference names a user's badge by its plugin, or a card by its call.
type reference struct {
	User plugin.UserID
	ID   string
}

// shown is one node's part of a State.
type shown struct {
	Badges []dated[Badge]
	Cards  []dated[Card]
}

type dated[T any] struct {
	Value T
	At    time.Time
}

// Join lets the user see and act on what any node shows.
func (s *Service) Join(link cluster.Link) {
	s.link = link
	askShown.Answer(link, func(_ context.Context, user plugin.UserID) (shown, error) { return s.shownHere(user), nil })
	askClearBadge.Answer(link, func(_ context.Context, badge reference) (struct{}, error) {
		s.clearBadgeHere(badge)
		return struct{}{}, nil
	})
	askCloseCard.Answer(link, func(_ context.Context, card reference) (bool, error) { return s.closeCardHere(card), nil })
	askHolder.Answer(link, func(_ context.Context, card reference) (cluster.Node, error) {
		if c, _ := s.showing(card); c == nil {
			return "", errNoCard
		}
		return link.Self(), nil
	})
	askPress.Answer(link, func(ctx context.Context, p press) (struct{}, error) { return struct{}{}, s.pressHere(ctx, p) })
}
