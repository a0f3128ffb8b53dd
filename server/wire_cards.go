package server

import "plughost/domain/plugin"

// joinCards lets events, cards, saved state and sign-ins reach across nodes.
func (s *services) joinCards() {
	if s.link == nil {
		return
	}
	s.hub.Join(s.link)
	s.board.Join(s.link, func(pluginID string) string {
		if p, err := s.registry.Get(pluginID); err == nil {
			return p.IconDataURL()
		}
		return ""
	})
	s.store.Join(s.link, func(installation string) []*plugin.Plugin {
		return s.registry.Where(func(r *plugin.Record) bool { return installation == "" || r.Installation == installation })
	})
	s.accounts.Join(s.link)
	s.coordinator.Join(s.link)
}
