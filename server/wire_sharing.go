package server

import (
	"context"

	"plughost/domain/bus"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// startProcesses runs the plugins that run unasked: for the owner of a personal install, or as a team or a cluster does.
func (h *Host) startProcesses(ctx context.Context) error {
	s := &h.services
	h.onClose(s.instances.Close)
	if !h.config.Team() && s.link == nil {
		s.instances.Start()
		return nil
	}
	desk := s.broker.Desk
	s.instances.Sharing = &registry.Sharing{
		Team: h.config.Team(), MaxProcesses: h.config.MaxProcesses, MaxOfMember: h.config.MaxMemberProcesses,
		Uses: s.db, IsMember: s.edge.Authority.IsMember, Readable: s.edge.Authority.Readable,
		OnGone: func(user plugin.UserID) {
			s.ui.Forget(user)
			desk.Clipboard.Forget(user)
			s.eraseFilesOf(user)
		},
	}
	desk.Bus.Processes = &bus.Processes{Installed: s.registry.List, HomeElsewhere: s.instances.HomeElsewhere, Rouse: s.instances.Rouse}
	if s.link != nil {
		s.instances.Join(s.link)
		s.logs.Join(s.link)
		s.ui.Join(s.link)
		s.sites.Join(s.node)
		desk.Bus.JoinNodes(s.link)
		desk.Clipboard.Join(s.link)
	}
	s.instances.Start()
	err := s.instances.LoadUses(ctx, "")
	if s.node != nil && !s.instances.HasDuties() {
		s.node.Uncontested()
	}
	return err
}
