package rest

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// logWait stays under the idle timeouts of common proxies.
	logWait      = 25 * time.Second
	auditPage    = 100
	maxAuditPage = 1000
)

// AuditLog answers queries, newest first, with everything recorded so far.
type AuditLog interface {
	Query(ctx context.Context, query plugin.AuditQuery) ([]plugin.StoredAuditEntry, error)
}

// GetLogs implements ServerInterface.
func (a *API) GetLogs(w http.ResponseWriter, r *http.Request, id ID, params GetLogsParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		var wait time.Duration
		if params.Wait {
			wait = logWait
		}
		lines, next := a.Logs.Read(r.Context(), scope.User, id, params.After, wait)
		return LogPage{Lines: lines, Next: next}, nil
	})
}

// ListAudit implements ServerInterface.
func (a *API) ListAudit(w http.ResponseWriter, r *http.Request, params ListAuditParams) {
	limit := cmp.Or(params.Limit, auditPage)
	if limit < 1 || limit > maxAuditPage {
		a.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "limit must be 1 to %d.", maxAuditPage))
		return
	}
	entries, err := a.Audit.Query(r.Context(), plugin.AuditQuery{
		User: tokenOf(r).User, PluginID: params.PluginID, Action: params.Action, Outcome: params.Outcome, Before: params.Before, Limit: limit + 1,
	})
	var page AuditPage
	if len(entries) > limit {
		entries, page.Next = entries[:limit], entries[limit-1].ID
	}
	for _, e := range entries {
		page.Entries = append(page.Entries, AuditRecord{
			ID: e.ID, At: e.At, Actor: e.Actor, Action: e.Action, PluginID: e.PluginID, Target: e.Target, Outcome: e.Outcome,
			DurationMs: float64(e.Duration.Microseconds()) / 1000, WaitMs: float64(e.Wait.Microseconds()) / 1000,
		})
	}
	a.answer(w, http.StatusOK, page, err)
}
