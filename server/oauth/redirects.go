package oauth

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"plughost/domain/plugin"
)

// callbackGrace lets the request that ends a flow finish its exchange and show its page.
const callbackGrace = time.Minute

// Redirects implements setup.Redirects. A loopback port is open only while a sign-in needs it.
type Redirects struct {
	// PublicURL and Own are where the host itself is reached and listens.
	PublicURL string
	Own       netip.AddrPort
	// Callback serves a redirect, whatever its path.
	Callback http.Handler

	serving sync.WaitGroup
	mu      sync.Mutex
	ports   map[netip.AddrPort]*port
}

type port struct {
	listener net.Listener
	flows    int
}

// Default implements setup.Redirects.
func (r *Redirects) Default() string { return r.PublicURL + "/callback" }

// Listen implements setup.Redirects.
func (r *Redirects) Listen(redirectURI string) (func(), error) {
	if redirectURI == r.Default() {
		return func() {}, nil
	}
	u, err := url.Parse(redirectURI)
	if err != nil {
		return nil, err
	}
	host := u.Host
	if u.Hostname() == "localhost" {
		// Browsers try both of its addresses.
		host = net.JoinHostPort("127.0.0.1", u.Port())
	}
	address, err := netip.ParseAddrPort(host)
	if err != nil || !address.Addr().IsLoopback() {
		return nil, plugin.Errorf(plugin.CodeConflict, "The redirect URI %s does not lead to this host.", redirectURI)
	}
	if address == r.Own || (address.Port() == r.Own.Port() && r.Own.Addr().IsUnspecified()) {
		return func() {}, nil
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ports[address] == nil {
		if err := r.open(address); err != nil {
			return nil, plugin.Errorf(plugin.CodeConflict,
				"The provider sends the sign-in back to port %d, which cannot be opened. Close the program that uses it and try again.", address.Port())
		}
	}
	r.ports[address].flows++
	return func() { r.release(address) }, nil
}

func (r *Redirects) open(address netip.AddrPort) error {
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	server := &http.Server{Handler: r.Callback, ReadHeaderTimeout: 5 * time.Second}
	server.SetKeepAlivesEnabled(false)
	r.serving.Go(func() {
		_ = server.Serve(listener)
		ctx, cancel := context.WithTimeout(context.Background(), callbackGrace)
		defer cancel()
		_, _ = server.Shutdown(ctx), server.Close()
	})
	if r.ports == nil {
		r.ports = map[netip.AddrPort]*port{}
	}
	r.ports[address] = &port{listener: listener}
	return nil
}

func (r *Redirects) release(address netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.ports[address]
	if p.flows--; p.flows == 0 {
		// The port is free at once, for a second try; the request under way finishes.
		_ = p.listener.Close()
		delete(r.ports, address)
	}
}

// Wait blocks until every released port has finished its requests.
func (r *Redirects) Wait() { r.serving.Wait() }
