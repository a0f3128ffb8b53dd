package registry

import (
	"fmt"
	"slices"
	"time"

	"plughost/domain/plugin"
)

const (
	// A plugin that crashes fuseCrashes times within fuseWindow is not started again until it is enabled or updated.
	fuseCrashes = 3
	fuseWindow  = time.Minute
	// A plugin that Loads is brought back for its services up to maxRestarts times. Staying up for stableAfter clears the count.
	maxRestarts = 5
	stableAfter = time.Minute
)

// Everything here runs under owner.mu.

// crashed decides what follows the end of a process that the host did not stop.
func (i *Instance) crashed(cause error) {
	s := i.owner
	s.Log.Warn("a plugin crashed", "plugin", i.key.pluginID, "cause", cause)
	i.note("The plugin's process ended: %v", cause)
	if i.key.workspace != "" && !i.running {
		return // A working directory that the plugin cannot start in fails only the call that came from it.
	}
	s.OnCrash(i.seat, cause.Error())
	switch {
	case i.draining: // An old version's crash is not held against the new one.
	case i.loads():
		i.takeDown(cause)
	default:
		health := s.slot(i.key.health())
		health.fail(cause)
		health.countCrash()
	}
}

func (place *slot) fail(cause error) { place.failure, place.failedAt = cause.Error(), time.Now() }

func (place *slot) countCrash() {
	recent := slices.DeleteFunc(place.crashes, func(at time.Time) bool { return time.Since(at) > fuseWindow })
	place.crashes = append(recent, time.Now())
	place.fused = len(place.crashes) >= fuseCrashes
}

// takeDown stops all of the plugin's processes, and keeps it down unless a service is to bring it back.
func (i *Instance) takeDown(cause error) {
	s, p := i.owner, i.plugin
	main := s.slot(slotKey{user: i.key.user, pluginID: p.ID})
	if main.current != nil && main.current.running && time.Since(main.current.loadedAt) >= stableAfter {
		main.restarts = 0
	}
	main.fail(cause)
	main.fused = true
	for sibling := range s.live {
		if sibling.key.user == i.key.user && sibling.key.pluginID == p.ID {
			sibling.stop(i.errCrashed(cause))
		}
	}
	s.Contributions.DropResting(i.key.user, p.ID)
	if !p.May(plugin.PermissionServices) {
		return
	}
	restartable := i.running && slices.ContainsFunc(p.Manifest.Services, func(s plugin.Service) bool { return s.AutoRestart })
	if s.Sharing != nil && s.holding(i.key.user, p.ID) == nil {
		if restartable {
			main.countCrash() // Its services are not here, so the next need brings it back.
		}
		return
	}
	status := ServiceStatus{State: ServiceFailed, Message: cause.Error()}
	switch {
	case !restartable: // What failed to load would fail again.
	case main.restarts >= maxRestarts:
		status.Message = "restart limit reached"
	default:
		wait := s.Budgets.Backoff << main.restarts
		main.restarts++
		status = ServiceStatus{State: ServiceStarting, Message: fmt.Sprintf("Restarting in %s: %v", wait, cause)}
		s.restartAfter(main, wait)
	}
	for _, service := range p.Manifest.Services {
		s.setService(main, service, status)
	}
}

func (s *Instances) restartAfter(main *slot, wait time.Duration) {
	var retry *time.Timer
	retry = time.AfterFunc(wait, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// Any change to the plugin clears the slot, and with it this restart.
		if main.retry == retry {
			main.retry, main.fused = nil, false
			s.revive(main.key.user, main.key.pluginID)
		}
	})
	main.retry = retry
}

func (i *Instance) errCrashed(cause error) error {
	manifest, words := i.plugin.Manifest, fmt.Sprint(cause)
	if sharing := i.owner.Sharing; sharing != nil {
		words = sharing.Readable(i.key.user, words)
	}
	return plugin.Errorf(manifest.Runtime.CrashCode, "%s crashed: %s", manifest.Name, words)
}

// errDown answers for a plugin that stays stopped.
func (s *Instances) errDown(p *plugin.Plugin, down *slot) error {
	runtime, name, failure := p.Manifest.Runtime, p.Manifest.Name, down.failure
	if down.key.server != "" {
		name = serverName(p, down.key.server)
	}
	if s.Sharing != nil {
		return plugin.Errorf(runtime.CrashCode, "%s has crashed, and stays stopped for up to a minute. Last cause: %s",
			name, s.Sharing.Readable(down.key.user, failure))
	}
	if runtime.Loads && down.key.server == "" {
		return plugin.Errorf(runtime.CrashCode, "%s is not loaded. The user can reload it. Last cause: %s", name, failure)
	}
	return plugin.Errorf(runtime.CrashCode,
		"%s crashed %d times within a minute, and stays stopped until the user enables it again. Last cause: %s", name, fuseCrashes, failure)
}
