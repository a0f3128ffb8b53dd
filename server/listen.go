package server

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"

	"plughost/server/connlimit"
)

// sockets are where a host answers.
type sockets struct {
	// plain is the address itself unless that has TLS. Then it is a loopback port for the CLI and the bridge,
	// which need trust no certificate, and still work on the day that it expires.
	plain  net.Listener
	secure net.Listener
	tls    *tls.Config
	public *url.URL
}

func (h *Host) listen(log *slog.Logger) (s sockets, err error) {
	if s.plain, err = h.open(h.config.Addr); err != nil {
		return s, fmt.Errorf("%w; choose another address with --addr", err)
	}
	if s.public, err = parsePublicURL(cmp.Or(h.config.PublicURL, localURL(h.config.scheme(), addressOf(s.plain)))); err != nil || !h.config.ServesTLS() {
		return s, err
	}
	names := []string{s.public.Hostname()}
	if h.config.PagesDomain != "" {
		names = append(names, "any-plugin."+h.config.PagesDomain)
	}
	if s.tls, err = h.config.TLS.Config(log, names...); err != nil {
		return s, err
	}
	s.secure = s.plain
	s.plain, err = h.open("127.0.0.1:0")
	return s, err
}

func (h *Host) open(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		h.onClose(func() { _ = listener.Close() })
	}
	return listener, err
}

// serveOn answers on the sockets until the server shuts down.
func (h *Host) serveOn(s sockets) {
	guarded := connlimit.Guard(h.http)
	listeners := []net.Listener{guarded(s.plain)}
	if s.secure != nil {
		listeners = append(listeners, tls.NewListener(guarded(s.secure), s.tls))
	}
	h.failed = make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { h.failed <- h.http.Serve(listener) }()
	}
}

func addressOf(listener net.Listener) netip.AddrPort {
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(bound.Addr().Unmap(), bound.Port())
}
