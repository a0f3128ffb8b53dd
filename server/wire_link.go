package server

import (
	"context"
	"log/slog"
	"net/http"

	"plughost/server/pglink"
	"plughost/storage"
)

// wireLink comes before every service that joins it, and so is closed after them.
func (h *Host) wireLink(ctx context.Context, db *storage.DB, log *slog.Logger) (err error) {
	s := &h.services
	if db.Postgres() == nil {
		return nil
	}
	s.node, err = pglink.Open(ctx, pglink.Options{
		Self: s.self, Database: db.Postgres().Config(), Secret: db.DeriveKey("link"), Addr: h.config.NodeAddr, Log: log,
		Fail: func(w http.ResponseWriter, err error) { s.edge.Fail(w, err) }, Prepare: closeUnusedOnShutdown,
	})
	if err != nil {
		return err
	}
	s.link, db.OnDoubt = s.node, s.node.Doubt
	h.onClose(s.node.Close)
	s.metrics.WatchNode(s.node)
	return nil
}

// asNode leaves a personal install's router as it is.
func (h *Host) asNode(router http.Handler) http.Handler {
	if s := &h.services; s.link != nil {
		return s.edge.AsNode(s.link, router)
	}
	return router
}

// joinNodes follows all the wiring, and comes before the first request.
func (h *Host) joinNodes(ctx context.Context) error {
	if h.services.node == nil {
		return nil
	}
	return h.services.node.Start(ctx, h.http)
}
