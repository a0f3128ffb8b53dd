package edge

import (
	"net/http"
	"strings"

	"plughost/domain/cluster"
)

// AsNode makes one node of several answer as they all would. It refuses while it may have missed a change, and
// acknowledges a change only once the others have it.
func (e *Edge) AsNode(link cluster.Link, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An operator needs the metrics most when the node is in trouble.
		if !link.IsCurrent() && !isProbe(r) && !e.isScrape(r) {
			if err := link.Current(r.Context()); err != nil {
				w.Header().Set("Retry-After", "1")
				e.Fail(w, err)
				return
			}
		}
		if !mayChange(r) {
			next.ServeHTTP(w, r)
			return
		}
		held := &settling{ResponseWriter: w, settle: func() { link.Settle(r.Context()) }}
		next.ServeHTTP(held, r)
		held.release()
	})
}

// isScrape is false of a plugin's page that has the same path.
func (e *Edge) isScrape(r *http.Request) bool { return r.URL.Path == "/metrics" && e.knownHost(r) }

// mayChange leaves out calls, which are many, and a client's first steps, which store nothing. It counts the
// redirects of OAuth, which change things by GET.
func mayChange(r *http.Request) bool {
	switch path := r.URL.Path; r.Method {
	case http.MethodGet:
		return path == "/callback" || (path != "/oauth/authorize" && r.URL.RawQuery != "" && r.URL.Query().Has("state"))
	case http.MethodHead, http.MethodOptions:
		return false
	default:
		return path != "/v1/calls" && path != "/oauth/register" && path != "/mcp" && !strings.HasPrefix(path, "/mcp/")
	}
}

// settling holds a response's first byte back.
type settling struct {
	http.ResponseWriter
	settle func()
}

func (s *settling) release() {
	if settle := s.settle; settle != nil {
		s.settle = nil
		settle()
	}
}

func (s *settling) WriteHeader(status int) {
	// A stranger has changed nothing, and must not make work for every node.
	if status == http.StatusUnauthorized || status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
		s.settle = nil
	}
	s.release()
	s.ResponseWriter.WriteHeader(status)
}

func (s *settling) Write(body []byte) (int, error) {
	s.release()
	return s.ResponseWriter.Write(body)
}

// Unwrap lets http.ResponseController flush and set deadlines.
func (s *settling) Unwrap() http.ResponseWriter { return s.ResponseWriter }
