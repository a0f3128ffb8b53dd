package rest

import (
	"net/http"
	"slices"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

func permissionsOf(p *plugin.Plugin) PermissionState {
	declared := p.Manifest.Permissions
	return PermissionState{Declared: declared, Granted: slices.DeleteFunc(slices.Clone(declared), func(permission Permission) bool { return !p.May(permission) })}
}

// GetPermissions implements ServerInterface.
func (a *API) GetPermissions(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) { return permissionsOf(scope.Plugin), nil })
}

// GrantPermissions implements ServerInterface.
func (a *API) GrantPermissions(w http.ResponseWriter, r *http.Request, id ID) {
	a.setGranted(w, r, id, true)
}

// RevokePermissions implements ServerInterface.
func (a *API) RevokePermissions(w http.ResponseWriter, r *http.Request, id ID) {
	a.setGranted(w, r, id, false)
}

func (a *API) setGranted(w http.ResponseWriter, r *http.Request, id ID, granted bool) {
	withScope(a, w, r, id, func(scope setup.Scope, change PermissionChange) (any, error) {
		p, err := a.Registry.SetGranted(r.Context(), scope.User, id, change.Permissions, granted)
		if err != nil {
			return nil, err
		}
		return permissionsOf(p), nil
	})
}
