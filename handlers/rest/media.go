package rest

import (
	"net/http"

	"plughost/handlers/pages"
)

// GetMedia implements ServerInterface.
func (a *API) GetMedia(w http.ResponseWriter, r *http.Request, name string) {
	blob, content, err := a.Media.Open(r.Context(), tokenOf(r).User, nil, name)
	if err != nil {
		a.Fail(w, err)
		return
	}
	defer content.Close()
	if err := a.Media.CheckCeiling(r.Context(), tokenOf(r), blob); err != nil {
		a.Fail(w, err)
		return
	}
	pages.ServeBlob(w, r, blob, content)
}

// DeleteMedia implements ServerInterface.
func (a *API) DeleteMedia(w http.ResponseWriter, r *http.Request, name string) {
	a.done(w, a.Media.Delete(r.Context(), tokenOf(r).User, name))
}
