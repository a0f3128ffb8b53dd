package rest

import (
	"context"
	"net/http"
	"net/url"

	"plughost/domain/setup"
	"plughost/domain/ui"
)

// GetSettings implements ServerInterface.
func (a *API) GetSettings(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) { return a.settingsOf(r.Context(), scope) })
}

// UpdateSettings implements ServerInterface.
func (a *API) UpdateSettings(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body SettingValues) (any, error) {
		if err := a.Store.UpdateSettings(r.Context(), scope, body); err != nil {
			return nil, err
		}
		return a.settingsOf(r.Context(), scope)
	})
}

// SaveSettings implements ServerInterface.
func (a *API) SaveSettings(w http.ResponseWriter, r *http.Request, id ID) { a.UpdateSettings(w, r, id) }

func (a *API) settingsOf(ctx context.Context, scope setup.Scope) (SettingsState, error) {
	values, err := a.Store.DeclaredSettings(ctx, scope)
	return SettingsState{Settings: scope.Plugin.Manifest.Settings, Values: values}, err
}

// OpenPanel implements ServerInterface.
func (a *API) OpenPanel(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body PanelRequest) (_ any, err error) {
		page := a.Gate.ConsoleURL + "/plugins/" + url.PathEscape(id) + "/panel"
		if body.Workspace != "" {
			if body.Workspace, err = a.Files.Root(scope.User, body.Workspace); err != nil {
				return nil, err
			}
			page += "?" + url.Values{"workspace": {body.Workspace}}.Encode()
		}
		return ActionResult{Ok: true, OpenURL: page}, a.UI.OpenPanel(scope.User, scope.Plugin, ui.Panel{Workspace: body.Workspace})
	})
}
