package rest

import (
	"encoding/json"
	"net/http"

	"plughost/domain/registry"
	"plughost/domain/setup"
)

// ListShortcuts implements ServerInterface.
func (a *API) ListShortcuts(w http.ResponseWriter, r *http.Request) {
	user, list := tokenOf(r).User, ShortcutList{Shortcuts: []ShortcutInfo{}}
	a.Instances.Learn(r.Context(), user, registry.WithLifecycle)
	valuesByPlugin := map[string]map[string]json.RawMessage{}
	for _, entry := range a.Contributions.Commands(user) {
		p := entry.Plugin
		for _, setting := range p.Manifest.Settings {
			if setting.Type != "shortcut" || setting.Command != entry.Value.ID {
				continue
			}
			values, read := valuesByPlugin[p.ID]
			if !read {
				saved, err := a.Store.DeclaredSettings(r.Context(), setup.Scope{User: user, Plugin: p})
				if err == nil {
					err = json.Unmarshal(saved, &values)
				}
				if err != nil {
					a.Log.WarnContext(r.Context(), "a plugin's shortcuts are left out", "plugin", p.ID, "error", err)
				}
				valuesByPlugin[p.ID] = values
			}
			// The plugin's own writes to its settings are unchecked.
			var keys string
			if json.Unmarshal(values[setting.Key], &keys) == nil && keys != "" && len(keys) <= maxShortcutBytes {
				command := CommandInfo{ID: entry.Key, Title: entry.Value.Title, PluginID: p.ID, PluginName: p.Manifest.Name}
				list.Shortcuts = append(list.Shortcuts, ShortcutInfo{Keys: keys, Command: command})
			}
		}
	}
	a.JSON(w, http.StatusOK, list)
}

// maxShortcutBytes holds every modifier and the longest name of a key.
const maxShortcutBytes = 40
