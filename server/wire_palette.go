package server

import (
	"context"

	"github.com/go-chi/chi/v5"

	"plughost/handlers/mcp"
)

func (h *Host) wirePalette(ctx context.Context) error { return nil }

func (h *Host) routeMCP(router chi.Router) {
	s := &h.services
	router.Handle("/mcp", mcp.New(s.edge, s.gate, s.models, h.config.Version, h.config.MCPHold))
}
