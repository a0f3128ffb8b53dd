package registry

import (
	"time"

	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/plugin"
)

// changed does not block. For a change to a plugin it runs under the registry's lock for writing.
func (s *Instances) changed(change event.Change) {
	if change.Reason == event.MemberRemoved && s.Sharing != nil {
		s.forget(change.User)
	}
	if change.Reason == event.MemberChanged {
		s.restartFor(change.User)
	}
	if !change.Lifecycle() {
		return
	}
	s.mu.Lock()
	p, _ := s.Registry.Get(change.PluginID)
	var stopped []*Instance
	for instance := range s.live {
		switch {
		case instance.plugin.ID != change.PluginID:
		case p == nil || !p.Enabled:
			instance.stop(plugin.Errorf(plugin.CodeGhostAsleep, "%s was disabled or uninstalled.", instance.plugin.Manifest.Name))
			stopped = append(stopped, instance)
		case change.Reason == event.Sandbox:
			// What the owner took away is not kept by a process that is finishing its calls.
			instance.stop(plugin.Errorf(plugin.CodeGhostAsleep, "%s was restarted, because its sandbox changed.", p.Manifest.Name))
			stopped = append(stopped, instance)
		case !instance.plugin.SameRun(p):
			instance.drain()
		}
	}
	for key, place := range s.slots {
		if key.pluginID == change.PluginID {
			if place.crashes, place.retry = nil, nil; place.current == nil {
				delete(s.slots, key)
			}
		}
	}
	next := s.runUncalled(change.PluginID, p)
	s.mu.Unlock()
	// Once a disable is acknowledged, none of the plugin's code is running.
	s.Registry.afterWriting = append(s.Registry.afterWriting, func() { awaitReaped(stopped) })
	// Once an install, enable or reload is, the plugin's contributions are there, or the reason why not.
	if next != nil && p.Manifest.Runtime.Loads {
		s.Registry.afterWriting = append(s.Registry.afterWriting, func() {
			select {
			case <-next.settled:
			case <-time.After(s.Budgets.Load + s.Budgets.Hook):
			}
		})
	}
}

// Evict stops, with no last words, the user's processes that work under a root, and returns a wait for their end.
func (s *Instances) Evict(user plugin.UserID, root string) (wait func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stopped := s.kill(plugin.Errorf(plugin.CodePermissionDenied, "The user withdrew the approval of the working directory."), func(i *Instance) bool {
		return i.key.user == user && i.key.workspace != "" && files.Within(root, i.key.workspace)
	})
	return func() { awaitReaped(stopped) }
}

// kill stops the chosen processes with no last words, and returns them. It runs under s.mu.
func (s *Instances) kill(reason error, chosen func(*Instance) bool) (stopped []*Instance) {
	for i := range s.live {
		if chosen(i) {
			i.aborted = true
			i.stop(reason)
			stopped = append(stopped, i)
		}
	}
	return stopped
}
