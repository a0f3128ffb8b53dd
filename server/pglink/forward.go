package pglink

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"plughost/domain/cluster"
)

const (
	// headerForwarded says how the request reached the first node. Only the second listener reads it.
	headerForwarded = "Plughost-Forwarded"
	headerRequestID = "X-Request-Id"
)

type forwardedKey struct{}

// Forward has another node answer the request through its own router, as if the client had reached it. Streams and
// WebSockets pass. The body must be unread. A request is never sent again, nor on to a third node.
func (l *Link) Forward(node cluster.Node, w http.ResponseWriter, r *http.Request) {
	if r.Context().Value(forwardedKey{}) != nil {
		l.options.Fail(w, cluster.ErrGone)
		return
	}
	alive, done := l.whileAlive(r.Context(), node)
	defer done()
	if r.Method == http.MethodGet && (r.Header.Get("Upgrade") != "" || strings.Contains(r.Header.Get("Accept"), "text/event-stream")) {
		defer context.AfterFunc(l.direct.streams, done)()
	}
	proxy := httputil.ReverseProxy{
		Transport: l.direct.transport, FlushInterval: -1, ErrorLog: l.direct.server.ErrorLog,
		Rewrite: func(p *httputil.ProxyRequest) {
			addressTo(node, p)
			p.Out.Header.Set(headerRequestID, w.Header().Get(headerRequestID))
		},
		ModifyResponse: func(*http.Response) error {
			// The other node's middleware has set them too.
			clear(w.Header())
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			l.options.Fail(w, l.unreached(r.Context(), alive, node, err))
		},
	}
	proxy.ServeHTTP(w, r.WithContext(alive))
}

func addressTo(node cluster.Node, p *httputil.ProxyRequest) {
	in, out := p.In, p.Out
	out.URL.Scheme, out.URL.Host, out.URL.RawQuery = "https", string(node), in.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		out.Header[name] = in.Header[name]
	}
	arrival := url.Values{"remote": {in.RemoteAddr}, "tls": {strconv.FormatBool(in.TLS != nil)}}
	if local, known := in.Context().Value(http.LocalAddrContextKey).(net.Addr); known {
		arrival.Set("local", local.String())
	}
	out.Header.Set(headerForwarded, arrival.Encode())

	if out.ContentLength > 0 {
		// The transport reads once past the end. If a quick answer has closed the client's body by then, it would cut that answer off.
		out.Body = io.NopCloser(io.LimitReader(out.Body, out.ContentLength))
	}
	// The transport repeats a request that looks idempotent, unless it has a body that cannot be read again.
	out.Header.Del("Idempotency-Key")
	out.Header.Del("X-Idempotency-Key")
	if out.Body == nil && slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, out.Method) {
		out.Body = io.NopCloser(strings.NewReader(""))
	}
}

func (d *direct) serveForwarded(router http.Handler, w http.ResponseWriter, r *http.Request) {
	arrival, _ := url.ParseQuery(r.Header.Get(headerForwarded))
	ctx := context.WithValue(r.Context(), forwardedKey{}, true)
	if local, err := netip.ParseAddrPort(arrival.Get("local")); err == nil {
		ctx = context.WithValue(ctx, http.LocalAddrContextKey, net.TCPAddrFromAddrPort(local))
	}
	r = r.WithContext(ctx)
	r.Header.Del(headerForwarded)
	r.RemoteAddr = arrival.Get("remote")
	if arrival.Get("tls") != "true" {
		r.TLS = nil
	}
	router.ServeHTTP(w, r)
}
