package rest

import (
	"cmp"
	"context"
	"net/http"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// Launcher is the launcher of native code.
type Launcher interface {
	DataDir(user plugin.UserID, p *plugin.Plugin) (string, error)
	Confined() bool
	// CheckGrants returns the grants as they are to be saved, or says which cannot be given.
	CheckGrants(wanted, held plugin.Sandbox) (plugin.Sandbox, error)
	// Examine tries out the confinement. What is lacking is a fault if one of the plugins needs it.
	Examine(ctx context.Context, installed []*plugin.Plugin) []plugin.Finding
}

func (a *API) sandboxOf(p *plugin.Plugin) SandboxState {
	return SandboxState{Native: p.Manifest.Native, Grants: p.Sandbox, Confined: a.Native.Confined()}
}

// GetSandbox implements ServerInterface.
func (a *API) GetSandbox(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) { return a.sandboxOf(scope.Plugin), nil })
}

// SaveSandbox implements ServerInterface.
func (a *API) SaveSandbox(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, wanted Sandbox) (any, error) {
		// Such a grant would lie in wait for an update that brings native code. Taking all back is always possible.
		widens := wanted.Trusted || wanted.Network != "" || len(wanted.Read)+len(wanted.Write)+len(wanted.Sockets) > 0
		if widens && scope.Plugin.Manifest.Native == nil {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "Plugin %q runs no native code, so there is nothing to grant.", id)
		}
		grants, err := a.Native.CheckGrants(wanted, scope.Plugin.Sandbox)
		if err != nil {
			return nil, err
		}
		p, err := a.Registry.SetSandbox(r.Context(), scope.User, id, grants)
		if err != nil {
			return nil, err
		}
		return a.sandboxOf(p), nil
	})
}

// GetDirectories implements ServerInterface.
func (a *API) GetDirectories(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		data, err := a.Native.DataDir(scope.User, scope.Plugin)
		return PluginDirectories{Data: data, Install: cmp.Or(scope.Plugin.DevPath, scope.Plugin.Dir)}, err
	})
}

// GetConfinement implements ServerInterface.
func (a *API) GetConfinement(w http.ResponseWriter, r *http.Request) {
	a.JSON(w, http.StatusOK, ListFindings(a.Native.Examine(r.Context(), a.Registry.List())))
}

// ListFindings gives findings the form that they have in the API.
func ListFindings(findings []plugin.Finding) (list FindingList) {
	for _, f := range findings {
		list.Findings = append(list.Findings, Finding{Name: f.Name, Ok: f.OK, Detail: f.Detail, Fix: f.Fix})
	}
	return list
}
