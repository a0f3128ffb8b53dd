package server

import (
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
	s.dev.Resume()
	h.onClose(s.dev.Close)
}
