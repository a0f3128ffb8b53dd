package rest

import (
	"io/fs"
	"net/http"

	"plughost/domain/plugin"
	"plughost/domain/theme"
)

// ListThemes implements ServerInterface.
func (a *API) ListThemes(w http.ResponseWriter, r *http.Request) {
	var list ThemeList
	a.Instances.Learn(r.Context(), tokenOf(r).User, func(p *plugin.Plugin) bool { return p.May(plugin.PermissionThemes) })
	for _, entry := range a.Contributions.Themes(tokenOf(r).User) {
		info := ThemeInfo{ID: entry.Key, PluginID: entry.Plugin.ID, ThemeID: entry.Value.ID, Label: entry.Value.Label, Base: entry.Value.Base}
		sheet, err := fs.ReadFile(entry.Plugin.Files, entry.Value.Path)
		if err == nil {
			info.CSS, err = theme.Sanitize(sheet)
		}
		if err != nil {
			a.Log.WarnContext(r.Context(), "a theme is left out", "theme", entry.Key, "error", err)
			continue
		}
		list.Themes = append(list.Themes, info)
	}
	a.JSON(w, http.StatusOK, list)
}

// ListViews implements ServerInterface.
func (a *API) ListViews(w http.ResponseWriter, r *http.Request) {
	var list ViewList
	a.Instances.Learn(r.Context(), tokenOf(r).User, func(p *plugin.Plugin) bool { return p.May(plugin.PermissionViews) })
	for _, entry := range a.Contributions.Views(tokenOf(r).User) {
		view := entry.Value
		list.Views = append(list.Views, ViewInfo{ID: entry.Key, PluginID: entry.Plugin.ID, ViewID: view.ID, Title: view.Title, Icon: view.Icon})
	}
	a.JSON(w, http.StatusOK, list)
}

// ListServices implements ServerInterface.
func (a *API) ListServices(w http.ResponseWriter, r *http.Request) {
	services := a.Instances.Services(r.Context(), tokenOf(r).User)
	for i := range services {
		services[i].Message = a.told(r, services[i].Message)
	}
	a.JSON(w, http.StatusOK, ServiceList{Services: services})
}
