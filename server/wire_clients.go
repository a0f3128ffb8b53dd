package server

import (
	"context"

	"plughost/domain/consent"
	"plughost/handlers/authserver"
)

// wireClients lets MCP clients sign in to the host.
func (h *Host) wireClients(ctx context.Context) (err error) {
	s := &h.services
	s.authServer = &authserver.Server{Edge: s.edge, Directory: consent.NewDirectory(s.outside, s.changes)}
	s.edge.Clients, err = consent.Load(ctx, s.db, s.edge.Authority, s.changes)
	if err == nil && s.link != nil {
		s.edge.Clients.Join(s.link)
	}
	return err
}
