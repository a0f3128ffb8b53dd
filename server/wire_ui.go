package server

import (
	"context"

	"plughost/domain/plugin"
	"plughost/domain/ui"
)

func (h *Host) wireUI() {
	s := &h.services
	s.ui = &ui.Service{
		Hub: s.hub, Media: s.media, Plugins: s.registry,
		Wake: func(ctx context.Context, user plugin.UserID, pluginID string) (ui.Script, error) {
			return s.instances.Wake(ctx, user, pluginID)
		},
	}
	s.changes.Subscribe(s.ui.Changed)
}
