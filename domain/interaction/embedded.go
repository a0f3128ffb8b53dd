package interaction

import (
	"sync"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// embeddedCards are the followers that show cards and nothing else. They have a hub of their own, so that no other
// event reaches them, and no plugin is told that they showed its notification or page.
type embeddedCards struct {
	hub     event.Hub
	showing cluster.Presence[shown]
}

// shown is whose cards a follower shows. An empty session stands for all.
type shown struct {
	User    plugin.UserID
	Session string
}

func (e *embeddedCards) shows(user plugin.UserID, sessionID string) bool {
	return e.showing.Anywhere(shown{user, ""}) || e.showing.Anywhere(shown{user, sessionID})
}

// FollowCards is Follow for a client that shows only cards, of one session if sessionID is set. It must call leave,
// which is safe to call again.
func (b *Board) FollowCards(user plugin.UserID, sessionID string) (subscription *event.Subscription, leave func()) {
	subscription = b.followOn(&b.embedded.hub, user, false)
	b.embedded.showing.Enter(shown{user, sessionID})
	b.settle()
	return subscription, sync.OnceFunc(func() {
		b.embedded.showing.Leave(shown{user, sessionID})
		subscription.Close()
	})
}

// Watched reports whether someone, on any node, could answer a card of that session, or of none if sessionID is empty.
func (b *Board) Watched(user plugin.UserID, sessionID string) bool {
	return b.hub.Watched(user) || b.embedded.shows(user, sessionID)
}

func (b *Board) publish(user plugin.UserID, eventType string, data any) {
	b.hub.PublishHere(user, eventType, data)
	b.embedded.hub.PublishHere(user, eventType, data)
}
