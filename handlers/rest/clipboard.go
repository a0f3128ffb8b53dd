package rest

import (
	"net/http"
	"time"
)

// GetClipboard implements ServerInterface.
func (a *API) GetClipboard(w http.ResponseWriter, r *http.Request) {
	a.JSON(w, http.StatusOK, ClipboardText{Text: a.Broker.Desk.Clipboard.Text(r.Context(), tokenOf(r).User)})
}

// SaveClipboard implements ServerInterface.
func (a *API) SaveClipboard(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body ClipboardText) (any, error) {
		return done(a.Broker.Desk.Clipboard.Write(tokenOf(r).User, body.Text, time.Now()))
	})
}

// ClearClipboard implements ServerInterface.
func (a *API) ClearClipboard(w http.ResponseWriter, r *http.Request) {
	a.Broker.Desk.Clipboard.Clear(r.Context(), tokenOf(r).User)
	a.done(w, nil)
}
