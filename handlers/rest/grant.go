package rest

import (
	"net/http"
	"path/filepath"
	"strings"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// UpdatePolicy implements ServerInterface.
func (a *API) UpdatePolicy(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body PolicyUpdate) (any, error) {
		for i, dir := range body.DisabledIn {
			if !filepath.IsAbs(dir) {
				return nil, plugin.Errorf(plugin.CodeInvalidRequest, "disabledIn[%d] must be an absolute path.", i)
			}
			body.DisabledIn[i] = filepath.Clean(dir)
		}
		p, err := scope.Plugin, error(nil)
		if body.DisabledIn != nil {
			err = a.Grants.Replace(r.Context(), scope.User, p, permission.GrantDisabledIn, body.DisabledIn)
		}
		if body.Approval != "" && err == nil {
			p, err = a.Registry.SetApproval(r.Context(), scope.User, id, body.Approval)
		}
		return a.detail(r, p, err)
	})
}

// AllowHost implements ServerInterface.
func (a *API) AllowHost(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body HostRequest) (any, error) {
		name, err := setup.CleanHost(body.Host)
		if err != nil || strings.Contains(name, ":") {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "host must be a host name with no port, such as example.com.")
		}
		return done(a.Grants.Allow(r.Context(), id, permission.Right{
			User: scope.User, Installation: scope.Plugin.Installation, Kind: permission.GrantHost, Subject: name,
		}))
	})
}

// ListGrants implements ServerInterface.
func (a *API) ListGrants(w http.ResponseWriter, r *http.Request) {
	var list GrantList
	for _, g := range a.Grants.List(tokenOf(r).User) {
		list.Grants = append(list.Grants, GrantInfo{ID: g.ID, Kind: g.Kind, PluginID: g.PluginID, Subject: g.Subject, CreatedAt: g.CreatedAt})
	}
	a.JSON(w, http.StatusOK, list)
}

// RevokeGrant implements ServerInterface.
func (a *API) RevokeGrant(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Grants.Revoke(r.Context(), tokenOf(r).User, id))
}
