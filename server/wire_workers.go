package server

import "plughost/server/workers"

func (h *Host) wireWorkers() {
	s := &h.services
	s.broker.Workers.Launcher = workers.Launcher{Native: s.native}
	s.changes.Subscribe(s.broker.Workers.Changed)
	h.onClose(s.broker.Workers.Close)
}
