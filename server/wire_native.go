package server

import (
	"context"

	"plughost/domain/event"
	"plughost/server/datadir"
	"plughost/server/native"
	"plughost/storage"
)

func (h *Host) wireNative() error {
	s := &h.services
	// The registry does not exist yet, so the first sweep asks the database.
	records, err := s.db.Plugins(context.Background())
	if err != nil {
		return err
	}
	data := &storage.NativeData{Dir: s.dir.Path(datadir.NativeData), Installations: func() (installations []string) {
		if s.registry == nil {
			for _, record := range records {
				installations = append(installations, record.Installation)
			}
			return installations
		}
		for _, p := range s.registry.List() {
			installations = append(installations, p.Installation)
		}
		return installations
	}}
	s.native = native.New(native.Config{Node: h.config.Node, Dir: s.dir, Data: data, Log: s.log})
	s.native.Sweep()
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason == event.Uninstall {
			s.native.Sweep()
		}
	})
	return nil
}
