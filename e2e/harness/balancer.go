package harness

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"testing"
)

// balancer gives each request to the next node that takes a connection. It knows nothing of sessions, and repeats nothing.
type balancer struct {
	server *httptest.Server

	mu    sync.Mutex
	nodes []string
	turn  int
}

func startBalancer(t testing.TB) *balancer {
	b := &balancer{}
	b.server = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "http", "nodes"
			p.SetXForwarded()
			if length := p.Out.ContentLength; length > 0 {
				p.Out.Body = io.NopCloser(io.LimitReader(p.Out.Body, length)) // for the same reason as in pglink's Forward
			}
		},
		Transport:     &http.Transport{DialContext: b.dial, DisableKeepAlives: true, DisableCompression: true},
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(b.server.Close)
	return b
}

func (b *balancer) add(addr string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.nodes = append(b.nodes, addr)
}

func (b *balancer) dial(context.Context, string, string) (conn net.Conn, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	err = net.ErrClosed
	for range b.nodes {
		b.turn++
		if conn, err = net.Dial("tcp", b.nodes[b.turn%len(b.nodes)]); err == nil {
			break
		}
	}
	return conn, err
}
