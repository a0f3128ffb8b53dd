package rest

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"plughost/domain/plugin"
)

const (
	auditPage    = 100
	maxAuditPage = 1000
)

// AuditLog answers with everything recorded so far.
type AuditLog interface {
	// Query returns the newest entries that match, and the id up to which it has looked.
	Query(ctx context.Context, query plugin.AuditQuery) (entries []plugin.StoredAuditEntry, latest int64, err error)
	// Tallies returns one tally for each bucket of the span that ends now, oldest first.
	Tallies(ctx context.Context, user plugin.UserID, span plugin.Span, now time.Time) ([]plugin.CallTally, error)
}

// ListAudit implements ServerInterface.
func (a *API) ListAudit(w http.ResponseWriter, r *http.Request, params ListAuditParams) {
	limit := cmp.Or(params.Limit, auditPage)
	if limit < 1 || limit > maxAuditPage {
		a.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "limit must be 1 to %d.", maxAuditPage))
		return
	}
	user, err := a.audited(r, params.User)
	if err != nil {
		a.Fail(w, err)
		return
	}
	entries, latest, err := a.Audit.Query(r.Context(), plugin.AuditQuery{
		User: user, PluginID: params.PluginID, Action: params.Action, Outcome: params.Outcome, Actor: params.Actor,
		Failed: params.Failed, Since: params.Since, Until: params.Until, After: params.After, Before: params.Before, Limit: limit + 1,
	})
	page := AuditPage{Latest: latest}
	if len(entries) > limit {
		entries, page.Next = entries[:limit], entries[limit-1].ID
	}
	for _, e := range entries {
		page.Entries = append(page.Entries, AuditRecord{
			ID: e.ID, At: e.At, UserID: string(e.User), Actor: e.Actor, Action: e.Action, PluginID: e.PluginID, Target: e.Target, Outcome: e.Outcome,
			DurationMs: milliseconds(e.Duration), WaitMs: milliseconds(e.Wait),
		})
	}
	a.answer(w, http.StatusOK, page, err)
}

// audited returns whose entries the caller asks for, and may read. Empty stands for everyone.
func (a *API) audited(r *http.Request, asked string) (plugin.UserID, error) {
	caller := tokenOf(r).User
	switch asked {
	case "", string(caller):
		return subjectOf(r), nil
	case "all":
		asked = ""
	}
	return plugin.UserID(asked), a.Authority.RequireAdmin(caller)
}

// GetCallStats implements ServerInterface.
func (a *API) GetCallStats(w http.ResponseWriter, r *http.Request, params GetCallStatsParams) {
	span, known := plugin.Spans()[cmp.Or(params.Span, "hour")]
	if !known {
		a.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "span must be hour, day or week."))
		return
	}
	now := time.Now()
	tallies, err := a.Audit.Tallies(r.Context(), tokenOf(r).User, span, now)
	stats := CallStats{Start: span.Start(now), BucketSeconds: int(span.Width.Seconds())}
	var total plugin.CallTally
	for _, tally := range tallies {
		total.Merge(tally)
		stats.Buckets = append(stats.Buckets, callFigures(tally))
	}
	stats.Total = callFigures(total)
	a.answer(w, http.StatusOK, stats, err)
}

func callFigures(t plugin.CallTally) CallFigures {
	return CallFigures{Calls: t.Calls(), Failures: t.Failures, MedianMs: milliseconds(t.Percentile(50)), P95Ms: milliseconds(t.Percentile(95))}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
