package server

import (
	"context"

	"plughost/domain/files"
	"plughost/domain/media"
	"plughost/server/datadir"
	"plughost/storage"
)

func (h *Host) wireFiles(ctx context.Context) error {
	s := &h.services
	blobs, err := storage.OpenMedia(ctx, s.db, s.dir.Path(datadir.Media), media.Capacity)
	if err != nil {
		return err
	}
	s.media, s.files = &media.Library{Store: blobs, Grants: s.grants}, &files.Service{}
	return nil
}
