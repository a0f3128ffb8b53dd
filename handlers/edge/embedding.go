package edge

import (
	"context"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// cardScript defines the custom element.
	cardScript = "/card.js"
	// preflightSeconds delays no removal: the request that follows a preflight is checked again.
	preflightSeconds = 600
)

// cardRoutes matches all that an embedded card asks for. No other route is ever open to another origin.
func cardRoutes() *chi.Mux {
	routes := chi.NewRouter()
	for _, pattern := range []string{cardScript, "/v1/host", "/v1/events", "/v1/interactions", "/v1/directories"} {
		routes.Get(pattern, http.NotFound)
	}
	for _, pattern := range []string{"/v1/sign-in", "/v1/interactions/{id}/resolve", "/v1/interactions/{id}/secret", "/v1/oauth/callback"} {
		routes.Post(pattern, http.NotFound)
	}
	return routes
}

type embedderKey struct{}

// embedderOf returns the origin that AdmitEmbedders let in, if it let one in.
func embedderOf(r *http.Request) (string, bool) {
	origin, admitted := r.Context().Value(embedderKey{}).(string)
	return origin, admitted
}

// FromEmbedder reports whether a page of an allowed origin made the request.
func FromEmbedder(r *http.Request) bool {
	_, admitted := embedderOf(r)
	return admitted
}

// AdmitEmbedders opens the card's routes to the allowed origins. It runs before routing, since no route takes a
// preflight, and leaves every other request to CheckOrigin.
func (e *Edge) AdmitEmbedders(next http.Handler) http.Handler {
	routes := cardRoutes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origins := r.Header["Origin"]
		if len(origins) != 1 || fromClientPage(r) || e.isOwnOrigin(r, origins[0]) || !e.Embedders.AllowedByAnyone(origins[0]) {
			next.ServeHTTP(w, r)
			return
		}
		method, preflight := r.Method, r.Method == http.MethodOptions
		if preflight {
			method = r.Header.Get("Access-Control-Request-Method")
		}
		if !routes.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			e.Fail(w, plugin.Errorf(plugin.CodePermissionDenied, "Pages of the origin %.100q may use only the card's routes.", origins[0]))
			return
		}
		header := w.Header()
		header.Add("Vary", "Origin")
		header.Set("Access-Control-Allow-Origin", origins[0])
		if !preflight {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), embedderKey{}, origins[0])))
			return
		}
		header.Set("Access-Control-Allow-Methods", method)
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		header.Set("Access-Control-Max-Age", strconv.Itoa(preflightSeconds))
		w.WriteHeader(http.StatusNoContent)
	})
}

// Embedder returns the user's entry for the origin of the page that made the request, or nil if no such page did.
// It refuses an origin that only other users have allowed.
func (e *Edge) Embedder(r *http.Request, user plugin.UserID) (*permission.AllowedOrigin, error) {
	origin, admitted := embedderOf(r)
	if !admitted {
		return nil, nil
	}
	entry, found := e.Embedders.Find(user, origin)
	if !found {
		return nil, errForeignOrigin(origin)
	}
	return &entry, nil
}

func errForeignOrigin(origin string) error {
	return plugin.Errorf(plugin.CodePermissionDenied,
		"Pages of the origin %.100q may not use this host. To let them embed the card, allow it under Settings, Embedding.", origin)
}
