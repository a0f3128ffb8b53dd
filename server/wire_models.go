package server

import (
	"context"

	"plughost/domain/models"
)

func (h *Host) wireModels(ctx context.Context) error {
	h.services.models = &models.Service{}
	return nil
}
