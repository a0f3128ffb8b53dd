// Package server configures, wires, starts and stops a host.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/server/logging"
)

const (
	readHeaderTimeout = 10 * time.Second
	idleConnTimeout   = 2 * time.Minute
	// lastWords lets calls that outlasted the grace send their error.
	lastWords = 2 * time.Second
)

// Host is a running plughost.
type Host struct {
	// URL is where browsers and clients reach it.
	URL string

	config    Config
	services  services
	http      *http.Server
	failed    chan error
	stopAsked chan struct{}
	stopping  atomic.Bool
	probeLog  *slog.Logger
	// closers run in reverse order.
	closers []func() error
}

// Start returns a host that is answering requests. The caller must Close it.
func Start(ctx context.Context, config Config, log *slog.Logger) (*Host, error) {
	h := &Host{config: config, stopAsked: make(chan struct{}), probeLog: logging.Sparing(log)}
	if err := h.start(ctx, log); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) start(ctx context.Context, log *slog.Logger) error {
	if err := h.config.Validate(); err != nil {
		return err
	}
	dir, err := datadir.At(h.config.DataDir)
	if err != nil {
		return err
	}
	release, err := dir.Claim(ctx)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, release)

	sockets, err := h.listen(log)
	if err != nil {
		return err
	}
	publicURL, listening := sockets.public, addressOf(sockets.plain)
	h.URL = publicURL.String()

	if err := h.wire(ctx, dir, publicURL, listening, log); err != nil {
		return err
	}
	handler, err := h.routes(dir)
	if err != nil {
		return err
	}
	h.http = &http.Server{
		Handler: handler, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleConnTimeout,
		ErrorLog: logging.ForHTTP(log),
	}
	closeUnusedOnShutdown(h.http)
	if err := h.joinNodes(ctx); err != nil {
		return err
	}
	h.onClose(h.services.edge.Authority.ExpireTokens())
	h.serveOn(sockets)
	h.onClose(h.drain)
	if err := dir.Write(datadir.PublicURL, h.URL); err != nil {
		return err
	}
	if self := h.services.self; self != "" {
		log = log.With("node", self)
	}
	log.Info("started", "version", h.config.Version, "url", h.URL, "data", string(dir))
	return dir.Announce(localURL("http", listening))
}

func (h *Host) onClose(stop func()) {
	h.closers = append(h.closers, func() error {
		stop()
		return nil
	})
}

// SignInLink returns a link that signs one browser in as the owner.
func (h *Host) SignInLink(ctx context.Context) (string, error) {
	link, _, err := h.services.edge.SignInLink(ctx, plugin.LocalUser, permission.Owner)
	return link, err
}

// Wait returns after the shutdown delay, once ctx has ended or an administrator has stopped the host; or with the listener's error.
func (h *Host) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-h.stopAsked:
	case err := <-h.failed:
		return err
	}
	h.withdraw()
	return nil
}

// drain answers every open request: waiting calls as cancelled, dispatched ones with their result
// if it comes within the grace.
func (h *Host) drain() {
	h.services.coordinator.Close()
	h.services.board.Close()
	h.services.logs.Close()
	othersStay := h.services.instances.HandOver(context.Background())
	if h.shutDownHTTP(h.config.ShutdownGrace, othersStay) != nil {
		h.services.instances.Close()
		_, _ = h.shutDownHTTP(lastWords, false), h.http.Close()
	}
}

// shutDownHTTP, if other nodes stay, answers them for as long as calls run: those need their questions and sessions.
func (h *Host) shutDownHTTP(within time.Duration, othersStay bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), within)
	defer cancel()
	err := h.http.Shutdown(ctx)
	if othersStay {
		h.services.gate.AwaitCalls(ctx)
	}
	if node := h.services.node; node != nil {
		err = errors.Join(err, node.Shutdown(ctx))
	}
	return err
}

// Close stops the host, with its plugins' processes, and waits for it. Calling it again is safe.
func (h *Host) Close() (err error) {
	for _, closer := range slices.Backward(h.closers) {
		err = errors.Join(err, closer())
	}
	h.closers = nil
	return err
}

// closeUnusedOnShutdown spares Shutdown its 5 s wait for connections that browsers and other nodes open ahead of need.
func closeUnusedOnShutdown(server *http.Server) {
	var unused sync.Map
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, true)
		} else {
			unused.Delete(conn)
		}
	}
	server.RegisterOnShutdown(func() {
		for conn := range unused.Range {
			_ = conn.(net.Conn).Close()
		}
	})
}
