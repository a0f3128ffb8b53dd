package server

import (
	"context"
	"os"

	"plughost/domain/files"
	"plughost/domain/media"
	"plughost/server/datadir"
	"plughost/storage"
)

func (h *Host) wireFiles(ctx context.Context) error {
	s := &h.services
	blobs, err := storage.OpenMedia(ctx, s.db, s.shared.Path(datadir.Media), media.Capacity)
	if err != nil {
		return err
	}
	s.media = &media.Library{Store: blobs, Grants: s.grants}

	data, err := storage.OpenPluginData(s.shared.Path(datadir.PluginData), s.registry.Installations, s.clusterDB())
	if err != nil {
		return err
	}
	h.closers = append(h.closers, data.Close)
	h.onUninstall(func() {
		if err := data.Sweep(); err != nil {
			s.log.Warn("could not erase an uninstalled plugin's files", "error", err)
		}
	})
	trash := storage.NewTrash(s.shared.Path(datadir.Trash))
	s.memberFiles.DB, s.memberFiles.Media, s.memberFiles.Data, s.memberFiles.Trash = s.db, blobs, data, trash
	s.noteErasure(s.memberFiles.EraseOwed(ctx))

	// A service's account may have neither.
	home, _ := os.UserHomeDir()
	configDir, _ := os.UserConfigDir()
	s.files = &files.Service{
		Machine:   files.Machine{Home: home, ConfigDir: configDir, DataDir: string(s.dir), HostFiles: h.config.hostFiles()},
		Authority: s.edge.Authority, Grants: s.grants, Media: s.media, Data: data, Ledger: s.db, Trash: trash,
	}
	return nil
}
