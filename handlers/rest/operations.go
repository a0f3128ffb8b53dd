package rest

import "net/http"

// GetReadiness implements ServerInterface.
func (a *API) GetReadiness(w http.ResponseWriter, r *http.Request) { a.done(w, a.Ready(r.Context())) }

// GetMetrics implements ServerInterface.
func (a *API) GetMetrics(w http.ResponseWriter, r *http.Request) { a.Metrics.ServeHTTP(w, r) }
