package rest

import (
	"net/http"
	"path/filepath"
	"strings"

	"plughost/domain/files"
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
		if err != nil || (strings.Contains(name, ":") && !scope.Plugin.Manifest.AnyPort) {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "host must be a host name, such as example.com. Only a PI-Desktop plugin's may have a port.")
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
	user := tokenOf(r).User
	held := a.Grants.List(user)
	err := a.Grants.Revoke(r.Context(), user, id)
	for _, grant := range held {
		if err == nil && grant.ID == id && grant.Kind == permission.GrantRoot {
			a.Instances.Evict(user, func(workspace string) bool { return files.Within(grant.Subject, workspace) })
		}
	}
	a.done(w, err)
}
