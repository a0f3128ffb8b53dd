// Package event carries news: to the host's own services (Changes) and to connected clients (Hub).
package event

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// maxBacklog lets a healthy client ride out the burst of thousands of cards ending together.
const maxBacklog = 32 << 10

// ErrTooSlow ends a subscription whose backlog is full.
var ErrTooSlow = errors.New("the subscriber fell too far behind")

// Event is one message to clients. Data must not change after it is published.
type Event struct {
	Type string `json:"type"`
	Data any    `json:"data"`

	viewed    sync.Once
	forViewer *Event

	once    sync.Once
	encoded []byte
	err     error
}

// JSON encodes the event once for all subscribers, and off the publisher's path.
func (e *Event) JSON() ([]byte, error) {
	e.once.Do(func() { e.encoded, e.err = json.Marshal(e, jsontext.AllowInvalidUTF8(true)) })
	return e.encoded, e.err
}

// Viewable is event data that a viewer may see, in the form that it returns. A viewer sees no other.
type Viewable interface {
	ForViewer() any
}

// seenBy returns the event as the subscriber may see it, or nil.
func (e *Event) seenBy(s *Subscription) *Event {
	if !s.viewer {
		return e
	}
	e.viewed.Do(func() {
		if data, ok := e.Data.(Viewable); ok {
			e.forViewer = &Event{Type: e.Type, Data: data.ForViewer()}
		}
	})
	return e.forViewer
}

// Hub fans events out to subscribers. Publishing never blocks. The zero value is ready.
type Hub struct {
	relay     *relay // nil on a personal install
	followers cluster.Presence[follower]

	mu          sync.Mutex
	subscribers map[plugin.UserID]map[*Subscription]struct{}
	// hintsDue has the hints that are pausing, and says whether another is owed afterwards.
	hintsDue map[hint]bool
}

type follower struct {
	User   plugin.UserID
	Viewer bool
}

// Subscription is one client's ordered view of the events of one user.
type Subscription struct {
	hub    *Hub
	user   plugin.UserID
	viewer bool
	wake   chan struct{}

	// Guarded by hub.mu.
	backlog []*Event
	dropped bool
}

// Subscribe starts a subscription whose first event is first.
func (h *Hub) Subscribe(user plugin.UserID, viewer bool, first *Event) *Subscription {
	s := &Subscription{hub: h, user: user, viewer: viewer, wake: make(chan struct{}, 1)}
	s.backlog = []*Event{first.seenBy(s)}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.subscribers == nil {
		h.subscribers = map[plugin.UserID]map[*Subscription]struct{}{}
	}
	if h.subscribers[user] == nil {
		h.subscribers[user] = map[*Subscription]struct{}{}
	}
	h.subscribers[user][s] = struct{}{}
	h.followers.Enter(follower{user, viewer})
	return s
}

// remove runs under h.mu.
func (h *Hub) remove(s *Subscription) {
	if _, subscribed := h.subscribers[s.user][s]; !subscribed {
		return
	}
	if delete(h.subscribers[s.user], s); len(h.subscribers[s.user]) == 0 {
		delete(h.subscribers, s.user)
	}
	h.followers.Leave(follower{s.user, s.viewer})
}

// Publish sends an event to the user's subscribers on every node, or to all when user is empty.
func (h *Hub) Publish(user plugin.UserID, eventType string, data any) {
	e := &Event{Type: eventType, Data: data}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deliver(user, e)
	h.passOn(user, e)
}

// PublishHere is Publish for an event that each node works out for its own subscribers.
func (h *Hub) PublishHere(user plugin.UserID, eventType string, data any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deliver(user, &Event{Type: eventType, Data: data})
}

// deliver runs under h.mu.
func (h *Hub) deliver(user plugin.UserID, e *Event) {
	if user == "" {
		for each := range h.subscribers {
			h.deliverTo(each, e)
		}
		return
	}
	h.deliverTo(user, e)
}

func (h *Hub) deliverTo(user plugin.UserID, e *Event) {
	for s := range h.subscribers[user] {
		if e.seenBy(s) == nil {
			continue
		}
		if len(s.backlog) < maxBacklog {
			s.backlog = append(s.backlog, e.seenBy(s))
		} else {
			s.backlog, s.dropped = nil, true
			h.remove(s)
		}
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Watched reports whether someone, on any node, could answer a card of the user's.
func (h *Hub) Watched(user plugin.UserID) bool { return h.followers.Anywhere(follower{user, false}) }

// FollowedHere reports whether the user has a subscriber on this node.
func (h *Hub) FollowedHere(user plugin.UserID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.subscribers[user]) > 0
}

// Next waits for events and returns all that are due. One goroutine may call it at a time.
func (s *Subscription) Next(ctx context.Context) ([]*Event, error) {
	for {
		s.hub.mu.Lock()
		events, dropped := s.backlog, s.dropped
		s.backlog = nil
		s.hub.mu.Unlock()
		if dropped {
			return nil, ErrTooSlow
		}
		if len(events) > 0 {
			return events, nil
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the subscription. Calling it again is safe.
func (s *Subscription) Close() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.hub.remove(s)
}

type pluginChange struct {
	Reason   Reason `json:"reason"`
	PluginID string `json:"pluginId"`
}

func (c pluginChange) ForViewer() any { return c }

// PluginChanged tells clients to fetch a plugin again.
func (h *Hub) PluginChanged(user plugin.UserID, pluginID string, reason Reason) {
	h.Publish(user, "plugin.changed", pluginChange{reason, pluginID})
}

// PluginChangedHere is to PluginChanged what PublishHere is to Publish.
func (h *Hub) PluginChangedHere(user plugin.UserID, pluginID string, reason Reason) {
	h.PublishHere(user, "plugin.changed", pluginChange{reason, pluginID})
}

// Announce is the listener that passes the change bus, which every node has, on to clients.
func (h *Hub) Announce(change Change) {
	switch change.Reason {
	case Session:
		h.hint(hint{user: change.User, eventType: "sessions.changed"})
	case Providers, Grants:
		h.PublishHere(change.User, string(change.Reason)+".changed", struct{}{})
	case MemberChanged, MemberRemoved:
	default:
		h.PluginChangedHere(change.User, change.PluginID, change.Reason)
	}
}
