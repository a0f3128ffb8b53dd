package registry

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxSurveys keeps a large import from starting all of its servers at once.
const maxSurveys = 4

// Values knows what users have given their plugins.
type Values interface {
	Endpoint(ctx context.Context, seat plugin.Seat) (*plugin.Endpoint, error)
	// Ready reports whether the plugin needs no setup.
	Ready(ctx context.Context, user plugin.UserID, p *plugin.Plugin) bool
	// Unbound returns the labels of the credentials, saved by anyone, that an update to next would leave unusable.
	Unbound(ctx context.Context, installed *plugin.Plugin, next *plugin.Manifest) ([]string, error)
}

// Survey learns a server's tools afresh. A server that it had to start, and that nobody else wants, is stopped again.
func (s *Instances) Survey(ctx context.Context, user plugin.UserID, p *plugin.Plugin, place Place) error {
	instance, started, err := s.acquire(ctx, user, p, place, false)
	if err != nil {
		return err
	}
	defer instance.Release()
	if !started {
		return instance.ListTools(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !instance.wanted && instance.users == 1 {
		instance.drain()
	}
	return nil
}

// Running returns the server's process if it is taking calls, for the caller to Release; otherwise nil.
func (s *Instances) Running(user plugin.UserID, p *plugin.Plugin, place Place) *Instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot := s.slots[keyFor(user, p, place)]; slot != nil && slot.current != nil && slot.current.running {
		slot.current.users++
		return slot.current
	}
	return nil
}

// surveyable returns those of a plugin's servers that are unheard and can start with no caller's working directory.
func (s *Instances) surveyable(user plugin.UserID, p *plugin.Plugin) []*plugin.Server {
	if !p.Enabled || (p.Manifest.IsServer() && p.Manifest.Runtime.PerWorkspace) {
		return nil
	}
	return s.Contributions.Unheard(user, p)
}

// surveyLater learns, in the background, the tools of those of a plugin's servers that are unheard. It runs under s.mu.
func (s *Instances) surveyLater(user plugin.UserID, p *plugin.Plugin) {
	if s.closed {
		return
	}
	for _, server := range s.surveyable(user, p) {
		if key := keyFor(user, p, Place{Server: server.ID}); !s.queued[key] {
			s.queued[key] = true
			s.supervisors.Go(func() { s.surveyInTurn(key) })
		}
	}
}

func (s *Instances) surveyInTurn(key slotKey) {
	s.surveys <- struct{}{}
	defer func() { <-s.surveys }()
	s.mu.Lock()
	delete(s.queued, key)
	s.mu.Unlock()
	s.surveyUnheard(key)
}

// surveyUnheard reports nothing: a failure shows as the server's state, and in its log.
func (s *Instances) surveyUnheard(key slotKey) {
	ctx := context.Background()
	for err := ErrChanged; errors.Is(err, ErrChanged); {
		p, _ := s.Registry.Get(key.pluginID)
		if p == nil || !p.Enabled || !slices.Contains(s.Contributions.Unheard(key.user, p), p.Manifest.Server(key.server)) || !s.Values.Ready(ctx, key.user, p) {
			return
		}
		err = s.Survey(ctx, key.user, p, Place{Server: key.server})
	}
}

// ValuesChanged retires the servers that were started with other values, and tries those that could not start.
// It must hear of a change before any waiting call does.
func (s *Instances) ValuesChanged(change event.Change) {
	if change.Reason != event.Setup && change.Reason != event.Settings {
		return
	}
	for _, instance := range s.concerned(change) {
		if instance.seat.Server == nil {
			continue
		}
		// One that has not yet read its values may be about to store older ones.
		endpoint, err := s.Values.Endpoint(context.Background(), instance.seat)
		if err != nil || !reflect.DeepEqual(endpoint, instance.endpoint.Load()) {
			instance.Retire()
		}
	}
	p, err := s.Registry.Get(change.PluginID)
	if err != nil || len(p.Manifest.Servers) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, server := range p.Manifest.Servers {
		for _, slot := range s.slotsOf(keyFor(change.User, p, Place{Server: server.ID})) {
			slot.crashes, slot.failure, slot.fused = nil, "", false
		}
	}
	if s.Sharing == nil {
		s.surveyLater(plugin.LocalUser, p)
	}
}

// slotsOf takes a key with no user for everyone's. It runs under s.mu.
func (s *Instances) slotsOf(key slotKey) (slots []*slot) {
	if key.user != "" {
		if slot := s.slots[key]; slot != nil {
			slots = append(slots, slot)
		}
		return slots
	}
	for other, slot := range s.slots {
		if other.user = ""; other == key {
			slots = append(slots, slot)
		}
	}
	return slots
}
