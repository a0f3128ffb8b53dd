package server

import (
	"context"
	"os"

	"plughost/domain/event"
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
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason != event.Uninstall {
			return
		}
		if err := data.Sweep(); err != nil {
			s.log.Warn("could not erase a plugin's files", "plugin", change.PluginID, "error", err)
		}
	})

	// A service's account may have neither.
	home, _ := os.UserHomeDir()
	configDir, _ := os.UserConfigDir()
	s.files = &files.Service{
		Machine:   files.Machine{Home: home, ConfigDir: configDir, DataDir: string(s.dir), HostFiles: h.config.hostFiles()},
		Authority: s.edge.Authority, Grants: s.grants, Media: s.media, Data: data,
	}
	return nil
}
