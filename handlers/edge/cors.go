package edge

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/rs/cors"

	"plughost/domain/consent"
	"plughost/domain/plugin"
)

type clientPageKey struct{}

// fromClientPage reports whether AdmitClientPages let the request in.
func fromClientPage(r *http.Request) bool { return r.Context().Value(clientPageKey{}) != nil }

// AdmitClientPages opens the MCP endpoints, and the routes that isSignIn names, to MCP clients that run in a browser.
// None of them trusts a cookie, so a page can do only what a person allowed it. It runs before routing, since no route
// takes a preflight.
func (e *Edge) AdmitClientPages(isSignIn func(path string) bool) func(http.Handler) http.Handler {
	policy := cors.New(cors.Options{
		AllowedOrigins: []string{"*"}, AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodDelete}, AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"WWW-Authenticate", "Mcp-Session-Id"}, MaxAge: preflightSeconds,
	})
	return func(next http.Handler) http.Handler {
		admitted := policy.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), clientPageKey{}, true)))
		}))
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if origins := r.Header["Origin"]; len(origins) == 1 && e.mayBeClient(origins[0]) && (isSignIn(r.URL.Path) || isClientsMCP(r)) {
				admitted.ServeHTTP(w, r)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// mayBeClient keeps websites from a host on loopback, which they could not reach but through its owner's browser.
func (e *Edge) mayBeClient(origin string) bool {
	page, err := url.Parse(origin)
	if err != nil || !slices.Contains([]string{"http", "https"}, page.Scheme) {
		return false
	}
	return plugin.IsLoopback(hostname(page.Host)) || (page.Scheme == "https" && !plugin.IsLoopback(hostname(e.PublicURL.Host)))
}

// isClientsMCP leaves out a request with a token's own value: nobody consented to the page that holds it.
func isClientsMCP(r *http.Request) bool {
	resource, exists := consent.ResourceAt(r.URL.Path)
	value := bearer(r)
	return exists && resource != "" && (value == "" || consent.IsAccessValue(value))
}
