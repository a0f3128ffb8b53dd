package server

import (
	"context"
	"sync"

	"plughost/domain/broker"
	"plughost/domain/event"
	"plughost/domain/setup"
)

func (h *Host) wireDesk(ctx context.Context) error {
	s := &h.services
	s.broker.Desk = &broker.Desk{Version: h.config.Version, DataDir: s.native.DataDir}

	// One at a time, so that the last settings that a process hears of are the newest.
	var telling sync.Mutex
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason != event.Settings {
			return
		}
		telling.Lock()
		defer telling.Unlock()
		for _, seat := range s.instances.Scripts(change) {
			p, err := s.registry.Get(seat.Plugin.ID)
			if err != nil {
				continue
			}
			if settings, err := s.store.Settings(context.WithoutCancel(ctx), setup.Scope{User: seat.User, Plugin: p}); err == nil {
				s.instances.SendAll(seat.User, p.ID, "settings", settings)
			}
		}
	})
	return nil
}
