package server

import (
	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/server/devwatch"
)

func (h *Host) wireDev() {
	s := &h.services
	s.dev = &registry.Dev{
		Registry: s.registry, Watch: devwatch.Watch, Hub: s.hub, Logs: s.logs, Audit: s.audit.Record,
		Owner: plugin.LocalUser, DataDir: string(s.dir),
	}
	s.changes.Subscribe(func(change event.Change) {
		if change.Reason == event.Uninstall {
			s.dev.Resume()
		}
	})
}
