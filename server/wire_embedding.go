package server

import (
	"context"

	"plughost/domain/permission"
)

func (h *Host) wireEmbedding(ctx context.Context) (err error) {
	s := &h.services
	s.edge.Embedders, err = permission.LoadOrigins(ctx, s.db, s.hub, s.changes, s.sites.Serves)
	if s.link != nil {
		s.edge.Embedders.Join(s.link)
	}
	return err
}
