package rest

import (
	"net/http"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// summarize also returns the assessment, which is nil if the saved state cannot be read.
func (a *API) summarize(r *http.Request, p *plugin.Plugin, status registry.StatusFunc) (PluginSummary, *plugin.Assessment) {
	m := p.Manifest
	summary := PluginSummary{
		ID: p.ID, Name: m.Name, Version: m.Version, Author: m.Author, Description: m.Description, Format: m.Format,
		Source: p.Source, Digest: p.Digest, Enabled: p.Enabled, HasIcon: m.Icon != "", HasPanel: m.Panel != nil, AutoUpdate: p.AutoUpdate,
	}
	standing := a.Market.Standing(p)
	summary.UpdateAvailable, summary.UpdateVersion = standing.Update != "", standing.Update
	summary.Yanked, summary.YankReason = standing.Yanked, standing.YankReason
	summary.State, summary.Error = status(p)
	summary.Error = a.told(r, summary.Error)
	assessment, err := a.Store.Assess(r.Context(), setup.Scope{User: subjectOf(r), Plugin: p})
	if err != nil {
		a.Log.ErrorContext(r.Context(), "could not assess a plugin", "plugin", p.ID, "error", err)
		summary.Error = "Its saved credentials cannot be read. The host's log has the cause."
	}
	if tokenOf(r).Role == permission.Viewer {
		summary.Error = ""
	}
	summary.NeedsSetup = err != nil || assessment.State != plugin.Ready
	return summary, assessment
}

func (a *API) detail(r *http.Request, p *plugin.Plugin, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	a.Instances.Learn(r.Context(), tokenOf(r).User, registry.Only(p.ID))
	s, assessment := a.summarize(r, p, a.Instances.Statuses(r.Context(), tokenOf(r).User, p.ID))
	detail := PluginDetail{
		ID: s.ID, Name: s.Name, Version: s.Version, Author: s.Author, Description: s.Description, Format: s.Format,
		Source: s.Source, Digest: s.Digest, Enabled: s.Enabled, HasIcon: s.HasIcon, State: s.State, Error: s.Error,
		NeedsSetup: s.NeedsSetup, Setup: assessment, Tools: a.Contributions.Tools(tokenOf(r).User, p), Access: p.Manifest.Access(),
		Unavailable: p.Manifest.Unavailable, InstalledAt: p.InstalledAt, UpdatedAt: p.UpdatedAt,
		Approval: p.Approval, DisabledIn: a.Grants.Subjects(tokenOf(r).User, p.Installation, permission.GrantDisabledIn),
		OnlyIn: p.Reach.OnlyIn, ToolsOff: a.Contributions.ToolsOff(tokenOf(r).User, p), ToolsUnknown: len(a.Contributions.Unheard(tokenOf(r).User, p)) > 0,
		UsesWorkspace: p.Manifest.Runtime.PerWorkspace, HasSettings: len(p.Manifest.Settings) > 0, DevPath: p.DevPath,
		AutoUpdate: s.AutoUpdate, UpdateAvailable: s.UpdateAvailable, UpdateVersion: s.UpdateVersion, Yanked: s.Yanked, YankReason: s.YankReason,
		PreviousVersion: p.PreviousVersion(), PublisherKeyID: p.PublisherKeyID,
		Manuals: p.Manifest.Manuals, SettingsPage: pageInfo(p.Manifest.SettingsPage), Panel: pageInfo(p.Manifest.Panel),
	}
	if !a.isAdmin(r) {
		detail.Access, detail.DevPath, detail.OnlyIn = detail.Access.WithoutPaths(), "", nil
	}
	return detail, nil
}

func pageInfo(page *plugin.Page) *PageInfo {
	if page == nil {
		return nil
	}
	return &PageInfo{Title: page.Title, Width: page.Width, Height: page.Height}
}

// ListPlugins implements ServerInterface.
func (a *API) ListPlugins(w http.ResponseWriter, r *http.Request) {
	var list PluginList
	status := a.Instances.Statuses(r.Context(), tokenOf(r).User, "")
	for _, p := range a.Registry.List() {
		summary, _ := a.summarize(r, p, status)
		list.Plugins = append(list.Plugins, summary)
	}
	a.JSON(w, http.StatusOK, list)
}

// GetPlugin implements ServerInterface.
func (a *API) GetPlugin(w http.ResponseWriter, r *http.Request, id ID, _ GetPluginParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) { return a.detail(r, scope.Plugin, nil) })
}

// EnablePlugin implements ServerInterface.
func (a *API) EnablePlugin(w http.ResponseWriter, r *http.Request, id ID) {
	a.setEnabled(w, r, id, true)
}

// DisablePlugin implements ServerInterface.
func (a *API) DisablePlugin(w http.ResponseWriter, r *http.Request, id ID) {
	a.setEnabled(w, r, id, false)
}

func (a *API) setEnabled(w http.ResponseWriter, r *http.Request, id ID, enabled bool) {
	p, err := a.Registry.SetEnabled(r.Context(), tokenOf(r).User, id, enabled)
	detail, err := a.detail(r, p, err)
	a.answer(w, http.StatusOK, detail, err)
}

// UninstallPlugin implements ServerInterface.
func (a *API) UninstallPlugin(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Registry.Uninstall(r.Context(), tokenOf(r).User, id))
}

// GetPluginIcon implements ServerInterface.
func (a *API) GetPluginIcon(w http.ResponseWriter, _ *http.Request, id ID) {
	p, err := a.Registry.Get(id)
	if err != nil {
		a.Fail(w, err)
		return
	}
	image, mediaType, err := p.Icon()
	if err != nil {
		a.Fail(w, err)
		return
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(image)
}
