package rest

import "net/http"

// GetUI implements ServerInterface.
func (a *API) GetUI(w http.ResponseWriter, r *http.Request) {
	a.JSON(w, http.StatusOK, a.UI.State(r.Context(), tokenOf(r).User))
}

// ClearBadge implements ServerInterface.
func (a *API) ClearBadge(w http.ResponseWriter, r *http.Request, id ID) {
	_, err := a.Registry.Get(id)
	if err == nil {
		a.UI.ClearBadge(r.Context(), tokenOf(r).User, id)
	}
	a.done(w, err)
}

// CloseResultCard implements ServerInterface.
func (a *API) CloseResultCard(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.UI.CloseCard(r.Context(), tokenOf(r).User, id))
}

// RunResultCardAction implements ServerInterface.
func (a *API) RunResultCardAction(w http.ResponseWriter, r *http.Request, id ID) {
	withBody(a, w, r, http.StatusOK, func(body ResultCardAction) (any, error) {
		return done(a.UI.Press(r.Context(), tokenOf(r).User, id, body.ActionID, body.Prompt))
	})
}
