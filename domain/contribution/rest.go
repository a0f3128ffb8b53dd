package contribution

import (
	"reflect"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Rest is Close for a process that stops only because nobody needs it: what it has registered goes on counting.
func (r *Registry) Rest(seat plugin.Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sets[seat.Life]; s != nil {
		s.resting = true
		delete(r.sets, seat.Life)
	}
}

// Known reports whether what counts for a plugin that Loads is what it would register now.
func (r *Registry) Known(user plugin.UserID, p *plugin.Plugin) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	s := r.loaded[owner{user, p.ID}]
	return s != nil && !s.outdated && s.plugin.SameRun(p)
}

// DropResting removes what stopped processes had registered. An empty user or id stands for all.
func (r *Registry) DropResting(user plugin.UserID, pluginID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.resting(event.Change{User: user, PluginID: pluginID}) {
		delete(r.loaded, s.owner)
		r.changed(s.user)
	}
}

// outdate is for new settings, by which a plugin may choose what it registers. The old set counts until the new one is
// known, so that a call that waits for those very settings keeps its tool.
func (r *Registry) outdate(change event.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.resting(change) {
		s.outdated = true
	}
}

func (r *Registry) resting(among event.Change) (sets []*set) {
	if among.User != "" && among.PluginID != "" {
		if s := r.loaded[owner{among.User, among.PluginID}]; s != nil && s.resting {
			sets = append(sets, s)
		}
		return sets
	}
	for _, s := range r.loaded {
		if s.resting && among.Concerns(s.user) && (among.PluginID == "" || among.PluginID == s.pluginID) {
			sets = append(sets, s)
		}
	}
	return sets
}

// repeats spares a member's indexes from being rebuilt each time that a plugin wakes.
func (s *set) repeats(before *set) bool {
	return before != nil && reflect.DeepEqual(s.tools, before.tools) && reflect.DeepEqual(s.commands, before.commands)
}
