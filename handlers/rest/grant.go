package rest

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// UpdatePolicy implements ServerInterface.
func (a *API) UpdatePolicy(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body PolicyUpdate) (any, error) {
		if err := cmp.Or(cleanFolders("disabledIn", body.DisabledIn), cleanFolders("onlyIn", body.OnlyIn), a.checkSwitches(scope, body.Tools)); err != nil {
			return nil, err
		}
		if body.DisabledIn != nil {
			if err := a.Grants.Replace(r.Context(), scope.User, scope.Plugin, permission.GrantDisabledIn, body.DisabledIn); err != nil {
				return nil, err
			}
		}
		p, err := a.Registry.UpdatePolicy(r.Context(), scope.User, id, registry.PolicyUpdate{Approval: body.Approval, OnlyIn: body.OnlyIn, Tools: body.Tools})
		return a.detail(r, p, err)
	})
}

func cleanFolders(field string, folders []string) error {
	for i, dir := range folders {
		if !filepath.IsAbs(dir) {
			return plugin.Errorf(plugin.CodeInvalidRequest, "%s[%d] must be an absolute path.", field, i)
		}
		folders[i] = filepath.Clean(dir)
	}
	return nil
}

// checkSwitches refuses to switch off a name that is no tool, since a typing slip would leave the real one on.
func (a *API) checkSwitches(scope setup.Scope, switches map[string]bool) error {
	p := scope.Plugin
	if !a.Contributions.Loaded(scope.User, p) && p.Manifest.Runtime.Loads || len(a.Contributions.Unheard(scope.User, p)) > 0 {
		return nil
	}
	tools := slices.Concat(a.Contributions.Tools(scope.User, p), a.Contributions.ToolsOff(scope.User, p))
	for name := range switches {
		if !slices.Contains(p.Reach.ToolsOff, name) && !slices.ContainsFunc(tools, func(t plugin.Tool) bool { return t.Name == name }) {
			return plugin.Errorf(plugin.CodeToolNotFound, "%s has no tool %.80q.", p.Manifest.Name, name)
		}
	}
	return nil
}

// AllowHost implements ServerInterface.
func (a *API) AllowHost(w http.ResponseWriter, r *http.Request, id ID, _ AllowHostParams) {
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
func (a *API) ListGrants(w http.ResponseWriter, r *http.Request, _ ListGrantsParams) {
	var list GrantList
	for _, g := range a.Grants.List(subjectOf(r)) {
		list.Grants = append(list.Grants, GrantInfo{ID: g.ID, Kind: g.Kind, PluginID: g.PluginID, Subject: g.Subject, CreatedAt: g.CreatedAt})
	}
	a.JSON(w, http.StatusOK, list)
}

// RevokeGrant implements ServerInterface.
func (a *API) RevokeGrant(w http.ResponseWriter, r *http.Request, id ID, _ RevokeGrantParams) {
	user := subjectOf(r)
	held := a.Grants.List(user)
	err := a.Grants.Revoke(r.Context(), user, id)
	for _, grant := range held {
		if err == nil && grant.ID == id && grant.Kind == permission.GrantRoot {
			awaitEnd := a.Instances.Evict(user, grant.Subject)
			awaitEnd()
		}
	}
	a.done(w, err)
}
