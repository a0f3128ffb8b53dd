package rest

import (
	"net/http"

	"plughost/domain/setup"
	"plughost/handlers/pages"
)

// OpenPage implements ServerInterface.
func (a *API) OpenPage(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body PageRequest) (any, error) {
		page, err := a.Sites.Open(r, tokenOf(r), scope.Plugin, pages.Wanted{Page: body.Page, View: body.View, Workspace: body.Workspace, Theme: body.Theme})
		return OpenedPage{URL: page.URL, ExpiresAt: page.ExpiresAt, Height: page.Height}, err
	})
}
