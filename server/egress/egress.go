// Package egress is the one HTTP client through which anything leaves the host.
package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/http2"

	"plughost/domain/broker"
	"plughost/domain/plugin"
)

const (
	dialTimeout = 15 * time.Second
	// maxIdlePerHost keeps a connection for each request that a plugin may have in flight.
	maxIdlePerHost = 16
)

var errPrivate = errors.New("its address is private, and plugins may reach only public ones")

// Client follows no redirect and reaches no private address. It honours HTTPS_PROXY and SSL_CERT_FILE.
type Client struct {
	// Observe, if set, hears how each request ended: "2xx" and so on, "refused" for a private address, or "error".
	Observe func(outcome string)

	userAgent string
	guardian  *ssrf.Guardian
	// transports are built on first use, because reading the system's certificates is slow.
	transports func() (*transports, error)
}

type transports struct {
	direct *http.Transport
	// named dials what the owner named. Its connections are never reused for anyone else's request.
	named *http.Transport
	// proxied dials only the owner's proxy, which may well be private.
	proxied *http.Transport
}

// New returns a client that names itself with userAgent unless a request has its own.
func New(userAgent string) *Client {
	c := &Client{userAgent: userAgent, guardian: ssrf.New(ssrf.WithAnyPort())}
	c.transports = sync.OnceValues(func() (*transports, error) {
		roots, err := trustedRoots()
		if err != nil {
			return nil, err
		}
		build := func(dialer *net.Dialer, proxy func(*http.Request) (*url.URL, error)) *http.Transport {
			t := http.DefaultTransport.(*http.Transport).Clone()
			t.Proxy, t.DialContext, t.MaxIdleConnsPerHost = proxy, dialer.DialContext, maxIdlePerHost
			t.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
			// The HTTP/2 within Go 1.26 repeats a request whose stream was reset with PROTOCOL_ERROR, though the
			// server may have acted. This one repeats only what the server says that it never began.
			_ = http2.ConfigureTransport(t) //nolint:staticcheck // its successor picks Go's own; it fails only if called twice
			return t
		}
		return &transports{
			direct:  build(&net.Dialer{Timeout: dialTimeout, Control: c.guardian.Safe}, nil),
			named:   build(&net.Dialer{Timeout: dialTimeout, Control: refuseLinkLocal}, nil),
			proxied: build(&net.Dialer{Timeout: dialTimeout}, http.ProxyFromEnvironment),
		}, nil
	})
	return c
}

// refuseLinkLocal keeps a name that the owner trusted from being pointed at a cloud's metadata service.
func refuseLinkLocal(_, address string, _ syscall.RawConn) error {
	if dialled, err := netip.ParseAddrPort(address); err != nil || dialled.Addr().Unmap().IsLinkLocalUnicast() {
		return ssrf.ErrProhibitedIP
	}
	return nil
}

type namedKey struct{}

// Named marks the requests under ctx as being for a host and port that the owner named, which may be private.
func Named(ctx context.Context) context.Context { return context.WithValue(ctx, namedKey{}, true) }

// trustedRoots adds SSL_CERT_FILE on every system; Go itself reads it only on some.
func trustedRoots() (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if path := os.Getenv("SSL_CERT_FILE"); err == nil && path != "" {
		certificates, _ := os.ReadFile(path)
		if !roots.AppendCertsFromPEM(certificates) {
			return nil, errors.New("the host's SSL_CERT_FILE is unreadable or holds no certificate")
		}
	}
	return roots, err
}

// RoundTrip implements http.RoundTripper.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.roundTrip(request)
	if c.Observe != nil {
		c.Observe(outcomeOf(response, err))
	}
	return response, err
}

func outcomeOf(response *http.Response, err error) string {
	classes := [...]string{"1xx", "2xx", "3xx", "4xx", "5xx"}
	switch {
	case errors.Is(err, errPrivate):
		return "refused"
	case err != nil || response.StatusCode < 100 || response.StatusCode/100 > len(classes):
		return "error"
	}
	return classes[response.StatusCode/100-1]
}

func (c *Client) roundTrip(request *http.Request) (*http.Response, error) {
	transport, err := c.route(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", c.userAgent)
	}
	// net/http repeats a POST that has one of these, though the service may ignore it. It knows them only by this spelling.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, has := request.Header[name]; has {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	response, err := transport.RoundTrip(request)
	if errors.Is(err, ssrf.ErrProhibitedIP) {
		return nil, errPrivate
	}
	return response, err
}

func (c *Client) route(request *http.Request) (*http.Transport, error) {
	named := request.Context().Value(namedKey{}) != nil
	if !named && c.namesPrivateHost(request.URL.Hostname()) {
		return nil, errPrivate
	}
	t, err := c.transports()
	if err != nil {
		return nil, err
	}
	if proxy, err := http.ProxyFromEnvironment(request); proxy != nil || err != nil {
		return t.proxied, nil
	}
	if named {
		return t.named, nil
	}
	return t.direct, nil
}

// namesPrivateHost is the check that still holds behind a proxy, which does the resolving.
func (c *Client) namesPrivateHost(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return c.guardian.SafeAddr(address.Unmap()) != nil
	}
	// No top-level domain starts with a digit; resolvers read such names, like 127.1, as addresses.
	last := host[strings.LastIndex(host, ".")+1:]
	return last == "localhost" || last == "" || (last[0] >= '0' && last[0] <= '9')
}

// Send implements broker.Transport.
func (c *Client) Send(ctx context.Context, r broker.Request) (*broker.Response, error) {
	if r.Named {
		ctx = Named(ctx)
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL.String(), strings.NewReader(r.Body))
	if err != nil {
		return nil, fmt.Errorf("build a request: %w", err)
	}
	if r.Form != nil {
		request.Body, request.ContentLength = r.Form.Open(), r.Form.Size()
		request.GetBody = func() (io.ReadCloser, error) { return r.Form.Open(), nil }
	}
	for name, value := range r.Header {
		request.Header.Set(name, value)
	}
	response, err := c.RoundTrip(request) //nolint:bodyclose // the caller closes it
	if err != nil {
		return nil, plugin.Errorf(plugin.CodeNetwork, "The request to %s failed: %v", r.URL.Hostname(), err)
	}
	header := make(map[string]string, len(response.Header))
	for name, values := range response.Header {
		header[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return &broker.Response{Status: response.StatusCode, Header: header, Body: response.Body}, nil
}
