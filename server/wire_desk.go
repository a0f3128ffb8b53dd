package server

import (
	"context"
	"sync"

	"plughost/domain/broker"
	"plughost/domain/event"
	"plughost/domain/setup"
	"plughost/server/datadir"
	"plughost/storage"
)

func (h *Host) wireDesk(ctx context.Context) error {
	s := &h.services
	s.broker.Desk = &broker.Desk{Version: h.config.Version, DataDir: s.native.DataDir}
	s.files.Ledger, s.files.Trash = s.db, storage.NewTrash(s.shared.Path(datadir.Trash))

	// One at a time, so that the last settings that a process hears of are the newest.
	var telling sync.Mutex
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason != event.Settings {
			return
		}
		telling.Lock()
		defer telling.Unlock()
		p, err := s.registry.Get(change.PluginID)
		if err != nil {
			return
		}
		if settings, err := s.store.Settings(context.WithoutCancel(ctx), setup.Scope{User: change.User, Plugin: p}); err == nil {
			s.instances.SendAll(change.User, p.ID, "settings", settings)
		}
	})
	return nil
}
