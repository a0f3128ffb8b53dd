// Package bus carries messages between one user's plugins. It keeps none, and waits for no subscriber.
package bus

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// The format's limits.
const (
	maxPayloadBytes  = 64 << 10
	maxSubscriptions = 16
	maxPublishes     = 100
	publishWindow    = 10 * time.Second
)

// Bus is ready as its zero value. Its methods, and its members', may run concurrently.
type Bus struct {
	// Processes is nil where every plugin that can subscribe is running, on this node.
	Processes *Processes

	link      cluster.Link
	interests cluster.Presence[interest]

	mu sync.Mutex
	// subscriptions holds slices that are replaced and never changed, so that delivering needs no lock.
	subscriptions map[plugin.UserID][]subscription
	windows       map[participant]window
	// rousing holds the messages for each plugin that is being started for them.
	rousing map[participant][]letter
	lastID  int
}

type subscription struct {
	member      *Member
	id, pattern string
}

func (s subscription) interest() interest {
	return interest{s.member.seat.User, s.member.seat.Plugin.ID, s.pattern}
}

// participant is all of one user's processes of a plugin, which share one rate.
type participant struct {
	user     plugin.UserID
	pluginID string
}

type window struct {
	ends time.Time
	used int
}

// Member is one process on the bus.
type Member struct {
	bus       *Bus
	seat      plugin.Seat
	listening func() bool
}

// Join makes a member whose subscriptions end with the seat's life, and deliver only while listening says so.
func (b *Bus) Join(seat plugin.Seat, listening func() bool) *Member {
	m := &Member{bus: b, seat: seat, listening: listening}
	context.AfterFunc(seat.Life, func() { m.drop(func(subscription) bool { return true }) })
	return m
}

// receives is true only of a main process, so that a message reaches a plugin once.
func (m *Member) receives() bool { return m.seat.Workspace == "" }

// Subscribe takes a declared pattern, or a topic that one covers, and returns the subscription's id.
func (m *Member) Subscribe(pattern string) (string, error) {
	if !plugin.ValidTopicPattern(pattern) {
		return "", malformed("A pattern", ", or * for one of them, or at the end ** for one or more")
	}
	concrete := plugin.ValidTopic(pattern)
	if !slices.ContainsFunc(m.seat.Plugin.Manifest.Topics.Subscribe, func(declared string) bool {
		return declared == pattern || (concrete && matches(declared, pattern))
	}) {
		return "", undeclared("subscribe to", pattern)
	}
	b := m.bus
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.seat.Life.Err() != nil {
		return "", context.Cause(m.seat.Life)
	}
	all, own := b.subscriptions[m.seat.User], 0
	for _, s := range all {
		if s.member == m {
			own++
		}
	}
	if own >= maxSubscriptions {
		return "", plugin.Errorf(plugin.CodeLimitExceeded, "A plugin may have %d subscriptions.", maxSubscriptions)
	}
	if b.subscriptions == nil {
		b.subscriptions = map[plugin.UserID][]subscription{}
	}
	b.lastID++
	id := "sub-" + strconv.Itoa(b.lastID)
	made := subscription{m, id, pattern}
	if b.subscriptions[m.seat.User] = append(slices.Clip(all), made); m.receives() {
		b.interests.Enter(made.interest())
	}
	return id, nil
}

// Unsubscribe ends the member's own subscription with that id, if it has one.
func (m *Member) Unsubscribe(id string) { m.drop(func(s subscription) bool { return s.id == id }) }

func (m *Member) drop(chosen func(subscription) bool) {
	b, user := m.bus, m.seat.User
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(b.subscriptions[user]), func(s subscription) bool {
		dropped := s.member == m && chosen(s)
		if dropped && m.receives() {
			b.interests.Leave(s.interest())
		}
		return dropped
	})
	if len(kept) == 0 {
		delete(b.subscriptions, user)
	} else {
		b.subscriptions[user] = kept
	}
}

type message struct {
	Topic   string         `json:"topic"`
	From    string         `json:"from"`
	Payload jsontext.Value `json:"payload,omitzero"`
	At      string         `json:"at"`
}

// Publish sends a message on a declared topic to other plugins' subscriptions, and says to how many.
func (m *Member) Publish(topic string, payload jsontext.Value, now time.Time) (delivered int, err error) {
	from := m.seat.Plugin
	switch {
	case !plugin.ValidTopic(topic):
		return 0, malformed("A topic", "")
	case !slices.Contains(from.Manifest.Topics.Publish, topic):
		return 0, undeclared("publish", topic)
	case len(payload) > maxPayloadBytes:
		return 0, plugin.Errorf(plugin.CodeInvalidArgument, "The payload is %d bytes of JSON; the limit is %d.", len(payload), maxPayloadBytes)
	}
	if err := m.bus.admit(participant{m.seat.User, from.ID}, now); err != nil {
		return 0, err
	}
	encoded, err := json.Marshal(message{topic, from.ID, payload, now.UTC().Format(plugin.ScriptTime)}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return 0, err
	}
	l := letter{User: m.seat.User, From: from.ID, Topic: topic, Message: encoded}
	if m.bus.Processes != nil {
		return m.bus.route(l), nil
	}
	return m.bus.deliver(l), nil
}

// deliver serves this node's subscriptions, and counts them.
func (b *Bus) deliver(l letter) (delivered int) {
	b.mu.Lock()
	audience := b.subscriptions[l.User]
	b.mu.Unlock()
	for _, s := range audience {
		if to := s.member; l.isFor(to.seat.Plugin.ID) && matches(s.pattern, l.Topic) && to.receives() && to.seat.Life.Err() == nil && to.listening() {
			to.seat.Send("bus", slices.Concat([]byte(`{"subscriptionId":"`+s.id+`","message":`), l.Message, []byte("}")))
			delivered++
		}
	}
	return delivered
}

// admit counts a message against its publisher's rate.
func (b *Bus) admit(p participant, now time.Time) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.windows[p]
	if !now.Before(w.ends) {
		w = window{ends: now.Add(publishWindow)}
		running := map[participant]window{}
		for other, theirs := range b.windows {
			if now.Before(theirs.ends) {
				running[other] = theirs
			}
		}
		b.windows = running
	}
	if w.used == maxPublishes {
		return plugin.Errorf(plugin.CodeRateLimited, "A plugin may publish %d messages in %s.", maxPublishes, publishWindow)
	}
	w.used++
	b.windows[p] = w
	return nil
}

func malformed(what, wildcards string) error {
	return plugin.Errorf(plugin.CodeInvalidArgument,
		"%s has at most %d characters in at most %d dot-separated segments: names of letters, digits, _ and - that start with a letter or digit%s.",
		what, plugin.MaxTopicBytes, plugin.MaxTopicSegments, wildcards)
}

func undeclared(verb, topic string) error {
	return plugin.Errorf(plugin.CodePermissionDenied, "The plugin's manifest does not declare that it may %s %q.", verb, topic)
}
