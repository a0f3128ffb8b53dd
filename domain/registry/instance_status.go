package registry

import (
	"cmp"
	"context"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// Status says what p's main process on this node is doing and, after a crash, why it crashed.
func (s *Instances) Status(user plugin.UserID, p *plugin.Plugin) (plugin.State, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch place := s.slots[slotKey{user: user, pluginID: p.ID}]; {
	case p.LoadError != "":
		return plugin.StateLoadError, p.LoadError
	case place == nil:
		return plugin.StateOff, ""
	case place.fused && p.Manifest.Runtime.Loads:
		return plugin.StateLoadError, place.failure
	case place.fused:
		return plugin.StateFused, place.failure
	case place.current != nil && place.current.running:
		return plugin.StateRunning, ""
	case place.current != nil:
		return plugin.StateStarting, ""
	case place.failure != "":
		return plugin.StateCrashed, place.failure
	default:
		return plugin.StateOff, ""
	}
}

// A cause may hold a process's last words, so it travels only directly.
const askStatuses cluster.Question[statusQuestion, map[string]claimedStatus] = "statuses"

// statusQuestion is about all plugins if it names none.
type statusQuestion struct {
	User     plugin.UserID
	PluginID string
}

type claimedStatus struct {
	State  plugin.State
	Cause  string
	AtHome bool
}

// StatusFunc is Status for one user.
type StatusFunc func(*plugin.Plugin) (plugin.State, string)

// Statuses is Status for the whole cluster, of one plugin or, for an empty id, of all. A plugin's home has the say.
// Where it has nothing to tell, a failure to list the plugin on another node shows.
func (s *Instances) Statuses(ctx context.Context, user plugin.UserID, pluginID string) StatusFunc {
	if s.link() == nil {
		return func(p *plugin.Plugin) (plugin.State, string) { return s.Status(user, p) }
	}
	asked, best := statusQuestion{user, pluginID}, map[string]claimedStatus{}
	for _, claims := range append(askStatuses.Gather(ctx, s.link(), asked), s.statusesHere(asked)) {
		for id, claim := range claims {
			if !best[id].AtHome && (claim.AtHome || best[id].Cause == "") {
				best[id] = claim
			}
		}
	}
	return func(p *plugin.Plugin) (plugin.State, string) {
		return cmp.Or(best[p.ID].State, plugin.StateOff), best[p.ID].Cause
	}
}

func (s *Instances) statusesHere(asked statusQuestion) map[string]claimedStatus {
	claims := map[string]claimedStatus{}
	for _, p := range s.Registry.List() {
		if asked.PluginID != "" && asked.PluginID != p.ID {
			continue
		}
		if state, cause := s.Status(asked.User, p); state != plugin.StateOff {
			claims[p.ID] = claimedStatus{state, cause, s.HomeElsewhere(asked.User, p.ID) == ""}
		}
	}
	return claims
}
