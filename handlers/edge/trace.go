package edge

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"plughost/domain/plugin"
)

const (
	headerRequestID = "X-Request-Id"
	// maxRequestID takes a UUID, a W3C traceparent and what load balancers make.
	maxRequestID = 128
	// maxLoggedMethod cuts a method that the caller made up.
	maxLoggedMethod = 16
)

// traced is a request's context and the value of its response header, in one allocation: every call pays for it.
type traced struct {
	context.Context
	id [1]string
}

func (t *traced) Value(key any) any {
	if _, wanted := key.(plugin.RequestIDKey); wanted {
		return &t.id[0]
	}
	return t.Context.Value(key)
}

// contextOf names the request that w answers, for code that has only w.
func contextOf(w http.ResponseWriter) context.Context {
	return &traced{context.Background(), [1]string{w.Header().Get(headerRequestID)}}
}

// Trace gives each request an id, in its context and its response. At the debug level it also logs the request.
func (e *Edge) Trace(next http.Handler) http.Handler {
	if e.Log.Enabled(context.Background(), slog.LevelDebug) {
		next = e.logAccess(next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := &traced{r.Context(), [1]string{requestID(r.Header[headerRequestID])}}
		w.Header()[headerRequestID] = ctx.id[:]
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func requestID(offered []string) string {
	if len(offered) == 1 && isSaneID(offered[0]) {
		return offered[0]
	}
	var random [8]byte
	var text [16]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64()) //nolint:gosec // an id grants nothing
	hex.Encode(text[:], random[:])
	return string(text[:])
}

// isSaneID admits nothing that could end a log's field, or read as a sentence in the error that a model sees.
func isSaneID(id string) bool {
	for _, c := range []byte(id) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		case c == '-', c == '_', c == '.', c == ':', c == '=', c == '+', c == '/':
		default:
			return false
		}
	}
	return id != "" && len(id) <= maxRequestID
}

// logAccess names the route's pattern and nothing else of the URL, any part of which may hold a secret.
func (e *Edge) logAccess(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, routing, response := time.Now(), chi.NewRouteContext(), &observed{ResponseWriter: w}
		next.ServeHTTP(response, r.WithContext(context.WithValue(r.Context(), chi.RouteCtxKey, routing)))
		e.Log.DebugContext(r.Context(), "request",
			"method", r.Method[:min(len(r.Method), maxLoggedMethod)], "route", cmp.Or(routing.RoutePattern(), "other"),
			"status", cmp.Or(response.status, http.StatusOK), "duration", time.Since(began), "remote", hostname(r.RemoteAddr))
	})
}

type observed struct {
	http.ResponseWriter
	status int
}

func (o *observed) WriteHeader(status int) {
	o.status = status
	o.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController flush and hijack.
func (o *observed) Unwrap() http.ResponseWriter { return o.ResponseWriter }

// Refused notes a request whose token or sign-in code was not accepted.
func (e *Edge) Refused(r *http.Request, reason string) {
	e.AuthLog.WarnContext(r.Context(), "authentication failed", "reason", reason, "remote", hostname(r.RemoteAddr))
	e.OnRefused()
}

// isProbe reports whether an orchestrator may send the request under any Host. Its answer tells nothing of a user.
func isProbe(r *http.Request) bool { return r.URL.Path == "/healthz" || r.URL.Path == "/readyz" }
