package server

import (
	"context"

	"plughost/domain/plugin"
)

// announceCrash audits the end of a process that nobody stopped, and tells the consoles if the plugin is down for it.
func (s *services) announceCrash(seat plugin.Seat, cause string) {
	user, p := seat.User, seat.Plugin
	entry := plugin.Audited(context.Background(), user, "plugin.crash", p.ID, p.Version)
	entry.Outcome = string(p.Manifest.Runtime.CrashCode)
	s.audit.Record(entry)
	if p.Manifest.Runtime.Loads && seat.Server == nil {
		s.hub.Publish(user, "plugin.loadError", map[string]string{"pluginId": p.ID, "message": s.edge.Authority.Readable(user, cause)})
	}
}
