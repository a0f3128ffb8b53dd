package server

import (
	"context"

	"github.com/go-chi/chi/v5"

	"plughost/domain/call"
	"plughost/domain/palette"
	"plughost/handlers/mcp"
)

func (h *Host) wirePalette(ctx context.Context) error {
	s := &h.services
	history, err := palette.LoadHistory(ctx, s.db)
	if err != nil {
		return err
	}
	s.palette = &palette.Palette{
		Authority: s.gate.Authority, Plugins: s.gate, Contributions: s.contributions, Instances: s.instances, Files: s.files,
		History: history, Audit: s.audit, Log: s.log,
	}
	s.gate.Catalogue, err = call.LoadCatalogue(ctx, s.db)
	return err
}

func (h *Host) routeMCP(router chi.Router) {
	s := &h.services
	fixed := mcp.New(s.edge, s.gate, s.models, h.config.Version, h.config.MCPHold)
	router.Handle("/mcp", fixed)
	router.Handle("/mcp/tools", fixed.Direct())
}
