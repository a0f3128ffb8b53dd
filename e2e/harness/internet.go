package harness

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"plughost/e2e/standin"
)

// Internet is everything outside the host: stand-ins behind real host names, on loopback.
type Internet struct {
	proxy  *standin.Proxy
	caFile string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests map[string][]Seen
}

// Seen is a request that reached a stand-in.
type Seen struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
}

func newInternet(t testing.TB, dir string) *Internet {
	n := &Internet{caFile: filepath.Join(dir, "ca.pem"), handlers: map[string]http.HandlerFunc{}, requests: map[string][]Seen{}}
	var err error
	n.proxy, err = standin.StartProxy(http.HandlerFunc(n.serve))
	Must(t, err)
	t.Cleanup(func() { _ = n.proxy.Close() })
	Must(t, os.WriteFile(n.caFile, n.proxy.CA, 0o600))
	return n
}

// Handle serves a host name. One without a handler answers {"answer": 42}.
func (n *Internet) Handle(host string, handler http.HandlerFunc) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.handlers[host] = handler
}

// Requests returns what a host name has received.
func (n *Internet) Requests(host string) []Seen {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.requests[host]
}

func (n *Internet) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	n.mu.Lock()
	n.requests[r.Host] = append(n.requests[r.Host], Seen{r.Method, r.URL, r.Header, string(body)})
	handler := n.handlers[r.Host]
	n.mu.Unlock()
	if handler == nil {
		WriteJSON(w, http.StatusOK, M{"answer": 42})
		return
	}
	handler(w, r)
	if r.Context().Err() != nil {
		// A handler that waited for its client to give up must not end in an empty 200, which the client may still read.
		panic(http.ErrAbortHandler)
	}
}

// WriteJSON answers a stand-in's request.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}
