package server

import (
	"net/http"
	"net/http/pprof" //nolint:gosec // the default mux is never served

	"github.com/go-chi/chi/v5"

	"plughost/domain/permission"
)

// routeProfiles gives administrators Go's profiles. The command line, which may hold a secret, is not among them.
func (h *Host) routeProfiles(router chi.Router) {
	edge := h.services.edge
	forOwner := func(serve http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			token, err := edge.Authenticate(r, permission.Owner)
			if err == nil {
				err = edge.Authority.RequireAdmin(token.User)
			}
			if err != nil {
				edge.Fail(w, err)
				return
			}
			serve(w, r)
		}
	}
	router.Get("/debug/pprof/profile", forOwner(pprof.Profile))
	router.Get("/debug/pprof/trace", forOwner(pprof.Trace))
	router.Get("/debug/pprof/{name:allocs|heap|goroutine|threadcreate}", forOwner(pprof.Index))
}
