package server

import (
	"context"

	"plughost/domain/files"
	"plughost/domain/media"
)

func (h *Host) wireFiles(ctx context.Context) error {
	s := &h.services
	s.media, s.files = &media.Library{}, &files.Service{}
	return nil
}
