package rest

import (
	"net/http"
	"slices"
	"time"

	"plughost/domain/setup"
)

// logWait stays under the idle timeouts of common proxies.
const logWait = 25 * time.Second

// GetLogs implements ServerInterface.
func (a *API) GetLogs(w http.ResponseWriter, r *http.Request, id ID, params GetLogsParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		var wait time.Duration
		if params.Wait {
			wait = logWait
		}
		lines, next := a.Logs.Read(r.Context(), scope.User, id, params.After, wait)
		lines = slices.Clone(lines)
		for i := range lines {
			lines[i].Text = a.told(r, lines[i].Text)
		}
		return LogPage{Lines: lines, Next: next}, nil
	})
}
