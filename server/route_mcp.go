package server

import (
	"github.com/go-chi/chi/v5"

	"plughost/handlers/mcp"
)

func (h *Host) routeMCP(router chi.Router) {
	s := &h.services
	fixed := mcp.New(s.edge, s.gate, s.models, h.config.Version, h.config.MCPHold)
	if s.node != nil {
		fixed.Join(s.node)
	}
	router.Handle("/mcp", fixed)
	router.Handle("/mcp/tools", fixed.Direct())
	router.Handle("/mcp/plugins/{id}", fixed.Single())
}
