package rest

import (
	"net/http"

	"plughost/domain/registry"
)

// LoadDevPlugin implements ServerInterface.
func (a *API) LoadDevPlugin(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body DevRequest) (any, error) {
		p, err := a.Dev.Load(r.Context(), body.Path, registry.Install{
			User: tokenOf(r).User, Digest: body.Digest, Replace: body.Replace, Approval: body.Approval,
		})
		return a.detail(r, p, err)
	})
}

// ReloadPlugin implements ServerInterface.
func (a *API) ReloadPlugin(w http.ResponseWriter, r *http.Request, id ID) {
	p, err := a.Dev.Reload(r.Context(), tokenOf(r).User, id)
	detail, err := a.detail(r, p, err)
	a.answer(w, http.StatusOK, detail, err)
}
