package server

import "plughost/domain/event"

// wireSeparation keeps a team's members from each other's sign-ins, and from what only administrators may give.
func (h *Host) wireSeparation() {
	s := &h.services
	s.store.IsAdmin, s.callback.Console = s.edge.Authority.IsAdmin, h.URL
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason == event.MemberChanged && !s.edge.Authority.IsAdmin(change.User) {
			s.instances.Demoted(change.User)
		}
	})
}
