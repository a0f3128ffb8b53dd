package server

import (
	"context"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// readyTimeout answers before a probe's usual patience of 3 to 5 s ends.
const readyTimeout = 2 * time.Second

// ready returns why the host should be sent no work, if there is a reason.
func (h *Host) ready(ctx context.Context) error {
	if h.stopping.Load() {
		return plugin.Errorf(plugin.CodeNotAvailable, "The host is stopping.")
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if err := h.services.db.Ping(ctx); err != nil {
		h.probeLog.WarnContext(ctx, "the database did not answer a readiness probe", "error", err)
		return plugin.Errorf(plugin.CodeNotAvailable, "The database does not answer. The host's log has the cause.")
	}
	// A node that has the database may still be catching up.
	if link := h.services.link; link != nil && link.Current(ctx) != nil {
		return cluster.ErrOutOfTouch
	}
	return nil
}

// withdraw fails readiness while everything else still works, so that a load balancer has time to notice.
func (h *Host) withdraw() {
	h.stopping.Store(true)
	h.services.log.Info("stopping", "delay", h.config.ShutdownDelay, "grace", h.config.ShutdownGrace)
	time.Sleep(h.config.ShutdownDelay)
}
