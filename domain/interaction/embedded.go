package interaction

import (
	"sync"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// embeddedCards are the followers that show cards and nothing else. They have a hub of their own, so that no other
// event reaches them, and no plugin is told that they showed its notification or page.
type embeddedCards struct {
	hub event.Hub

	mu      sync.Mutex
	showing map[shown]int
}

// shown is whose cards a follower shows. An empty session stands for all.
type shown struct {
	user    plugin.UserID
	session string
}

func (e *embeddedCards) count(whose shown, by int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.showing == nil {
		e.showing = map[shown]int{}
	}
	if e.showing[whose] += by; e.showing[whose] == 0 {
		delete(e.showing, whose)
	}
}

func (e *embeddedCards) shows(user plugin.UserID, sessionID string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.showing[shown{user, ""}] > 0 || e.showing[shown{user, sessionID}] > 0
}

// FollowCards is Follow for a client that shows only cards, of one session if sessionID is set. It must call leave,
// which is safe to call again.
func (b *Board) FollowCards(user plugin.UserID, sessionID string) (subscription *event.Subscription, leave func()) {
	subscription = b.followOn(&b.embedded.hub, user, false)
	b.embedded.count(shown{user, sessionID}, 1)
	return subscription, sync.OnceFunc(func() {
		b.embedded.count(shown{user, sessionID}, -1)
		subscription.Close()
	})
}

// Watched reports whether someone could answer a card of that session, or of none if sessionID is empty.
func (b *Board) Watched(user plugin.UserID, sessionID string) bool {
	return b.hub.Watched(user) || b.embedded.shows(user, sessionID)
}

func (b *Board) publish(user plugin.UserID, eventType string, data any) {
	b.hub.PublishHere(user, eventType, data)
	b.embedded.hub.PublishHere(user, eventType, data)
}
