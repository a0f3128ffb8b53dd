// Package event carries news: to the host's own services (Changes) and to connected clients (Hub).
package event

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

	once    sync.Once
	encoded []byte
	err     error
}

// JSON encodes the event once for all subscribers, and off the publisher's path.
func (e *Event) JSON() ([]byte, error) {
	e.once.Do(func() { e.encoded, e.err = json.Marshal(e, jsontext.AllowInvalidUTF8(true)) })
	return e.encoded, e.err
}

// Hub fans events out to subscribers. Publishing never blocks. The zero value is ready.
type Hub struct {
	mu          sync.Mutex
	subscribers map[*Subscription]struct{}
}

// Subscription is one client's ordered view of the events of one user.
type Subscription struct {
	hub  *Hub
	user plugin.UserID
	wake chan struct{}

	// Guarded by hub.mu.
	backlog []*Event
	dropped bool
}

// Subscribe starts a subscription whose first event is first.
func (h *Hub) Subscribe(user plugin.UserID, first *Event) *Subscription {
	s := &Subscription{hub: h, user: user, wake: make(chan struct{}, 1), backlog: []*Event{first}}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.subscribers == nil {
		h.subscribers = map[*Subscription]struct{}{}
	}
	h.subscribers[s] = struct{}{}
	return s
}

// Publish sends an event to the user's subscribers, or to all when user is empty.
func (h *Hub) Publish(user plugin.UserID, eventType string, data any) {
	e := &Event{Type: eventType, Data: data}
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.subscribers {
		if user != "" && s.user != user {
			continue
		}
		if len(s.backlog) < maxBacklog {
			s.backlog = append(s.backlog, e)
		} else {
			s.backlog, s.dropped = nil, true
			delete(h.subscribers, s)
		}
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Watched reports whether someone would see a card of the user's.
func (h *Hub) Watched(user plugin.UserID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.subscribers {
		if s.user == user {
			return true
		}
	}
	return false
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
	delete(s.hub.subscribers, s)
}

// PluginChanged tells clients to fetch a plugin again.
func (h *Hub) PluginChanged(user plugin.UserID, pluginID string, reason Reason) {
	h.Publish(user, "plugin.changed", struct {
		Reason   Reason `json:"reason"`
		PluginID string `json:"pluginId"`
	}{reason, pluginID})
}

// Announce is the listener that passes the change bus on to clients.
func (h *Hub) Announce(change Change) {
	if change.PluginID != "" {
		h.PluginChanged(change.User, change.PluginID, change.Reason)
	}
}
