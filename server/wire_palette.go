package server

import (
	"plughost/domain/call"
	"plughost/domain/palette"
)

func (h *Host) wirePalette() {
	s := &h.services
	s.palette = &palette.Palette{
		Authority: s.gate.Authority, Plugins: s.gate, Contributions: s.contributions, Instances: s.instances, Files: s.files,
		History: &palette.History{Repo: s.db}, Audit: s.audit, Log: s.log,
	}
	s.changes.Subscribe(s.palette.Changed)
	s.gate.Catalogue = call.NewCatalogue(s.db)
	if s.link != nil {
		s.contributions.Join(s.link)
		s.palette.Join(s.link)
		s.gate.Join(s.link)
	}
}
