package server

import (
	"context"

	"plughost/domain/models"
	"plughost/server/openai"
)

func (h *Host) wireModels(ctx context.Context) error {
	s := &h.services
	s.models = &models.Service{
		Repo: s.db, Client: &openai.Client{Outside: s.outside}, Media: s.media, Authority: s.edge.Authority,
		Changes: s.changes, Audit: s.audit, Plugins: s.registry, ConsoleURL: h.URL, Log: s.log,
	}
	if err := s.models.Load(ctx); err != nil {
		return err
	}
	h.onClose(s.models.Close)
	if s.link != nil {
		s.models.Join(s.link)
	}
	return nil
}
