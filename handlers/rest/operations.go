package rest

import "net/http"

// GetReadiness implements ServerInterface.
func (a *API) GetReadiness(w http.ResponseWriter, r *http.Request) { a.done(w, a.Ready(r.Context())) }

// StopHost implements ServerInterface.
func (a *API) StopHost(w http.ResponseWriter, _ *http.Request) {
	a.Stop()
	a.done(w, nil)
}

// GetMetrics implements ServerInterface.
func (a *API) GetMetrics(w http.ResponseWriter, r *http.Request) { a.Metrics.ServeHTTP(w, r) }
