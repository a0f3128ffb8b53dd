package server

import (
	"context"

	"plughost/domain/importer"
	"plughost/handlers/edge"
	"plughost/server/locate"
)

func (h *Host) newImporter() *importer.Importer {
	s := &h.services
	return &importer.Importer{
		Registry: s.registry, Store: s.store, Folders: importer.Folders(s.store.Machine), Locate: locate.Finder{Home: s.store.Machine.Home}.Locate,
		Check: s.gate.Check, Tools: s.contributions.Tools, Describe: func(ctx context.Context, err error) string { return edge.Describe(ctx, s.log, err).Message },
		Key: s.db.DeriveKey("import review"),
	}
}
