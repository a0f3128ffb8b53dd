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
	for path, handler := range map[string]*mcp.Handler{"/mcp": fixed, "/mcp/tools": fixed.Direct(), "/mcp/plugins/{id}": fixed.Single()} {
		router.Handle(path, handler)
		// People type these URLs into their clients, and some clients add a slash.
		router.Handle(path+"/", handler)
	}
}
