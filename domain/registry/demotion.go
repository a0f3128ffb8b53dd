package registry

import "plughost/domain/plugin"

// Demoted stops, with no last words, the processes that may hold what only an administrator can give:
// a workspace, or an MCP server's folders and command line. It does not block.
func (s *Instances) Demoted(user plugin.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for instance := range s.live {
		if server := instance.seat.Server; instance.key.user == user && (instance.key.workspace != "" || server != nil && server.Local()) {
			instance.aborted = true
			instance.stop(plugin.Errorf(plugin.CodePermissionDenied, "The user is no longer an administrator."))
		}
	}
}
