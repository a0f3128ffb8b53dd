package server

import "plughost/server/metrics"

// wireMetrics comes before what it measures, which is asked only once the host serves.
func (h *Host) wireMetrics() {
	s := &h.services
	s.metrics = metrics.New(h.config.Version, metrics.Sources{
		Installed: func(id string) bool {
			_, err := s.registry.Get(id)
			return err == nil
		},
		WaitingCalls: func() int { return s.gate.Waiting() },
		Cards:        func() int { return s.board.Open() },
		Processes:    func() int { return s.instances.Count() },
		AuditBacklog: func() int { return s.audit.Backlog() },
		AuditLost:    func() int { return s.audit.Lost() },
	})
}
