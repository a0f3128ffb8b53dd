package ui

import "plughost/domain/plugin"

// Panel is the data of ui.openPanel and ui.closePanel.
type Panel struct {
	PluginID  string `json:"pluginId"`
	Title     string `json:"title,omitzero"`
	Workspace string `json:"workspace,omitzero"`
}

// OpenPanel asks the user's clients to show the plugin's panel.
func (s *Service) OpenPanel(user plugin.UserID, p *plugin.Plugin, panel Panel) error {
	if p.Manifest.Panel == nil {
		return plugin.Errorf(plugin.CodeNotFound, "%s has no panel.", p.Manifest.Name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.mayShow(ownerOf(user, p), plugin.PermissionPanel) {
		return plugin.Errorf(plugin.CodePermissionDenied, "%s is disabled, or does not hold the permission to show a panel.", p.Manifest.Name)
	}
	panel.PluginID = p.ID
	s.Hub.Publish(user, "ui.openPanel", panel)
	return nil
}

// ClosePanel asks them to close it, if it is open on that workspace.
func (s *Service) ClosePanel(user plugin.UserID, p *plugin.Plugin, workspace string) {
	s.Hub.Publish(user, "ui.closePanel", Panel{PluginID: p.ID, Workspace: workspace})
}
