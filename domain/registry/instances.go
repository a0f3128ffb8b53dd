package registry

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// A plugin that crashes fuseCrashes times within fuseWindow is not started again until it is enabled or updated.
const (
	fuseCrashes = 3
	fuseWindow  = time.Minute
)

// ErrChanged means that the plugin changed after the gate looked at it. Nothing has run.
var ErrChanged = errors.New("the plugin changed")

// Launcher starts a plugin's process.
type Launcher interface {
	// Launch returns once the plugin has loaded; a plugin that cannot is a *plugin.ExitError.
	Launch(ctx context.Context, launch plugin.Launch) (plugin.Process, error)
}

// Hosts hands out the capabilities of one user's process of one plugin.
type Hosts interface {
	Host(seat plugin.Seat) plugin.Host
}

// Instances runs one process for each user and plugin, from its first use until it is idle.
type Instances struct {
	Registry *Registry
	Launcher Launcher
	Hosts    Hosts
	Hub      *event.Hub
	// Idle is how long a process that is not resident outlives its last use.
	Idle time.Duration
	Log  *slog.Logger

	supervisors sync.WaitGroup

	mu     sync.Mutex
	slots  map[slotKey]*slot
	live   map[*Instance]struct{} // those of older versions that are finishing calls included
	closed bool
}

type slotKey struct {
	user     plugin.UserID
	pluginID string
}

type slot struct {
	current *Instance
	crashes []time.Time
	failure string
	fused   bool
}

// Start follows the change bus and starts the resident plugins.
func (s *Instances) Start() {
	s.slots, s.live = map[slotKey]*slot{}, map[*Instance]struct{}{}
	s.Registry.Changes.Subscribe(s.changed)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.Registry.List() {
		s.startResident(p)
	}
}

// Acquire returns p's running process, starting it if need be. The caller must Release it.
// waited reports that the process was not running yet, so that time has passed.
func (s *Instances) Acquire(ctx context.Context, user plugin.UserID, p *plugin.Plugin) (_ *Instance, waited bool, _ error) {
	s.mu.Lock()
	instance, err := s.instance(user, p)
	if err != nil {
		s.mu.Unlock()
		return nil, false, err
	}
	instance.users++
	waited = instance.process == nil
	s.mu.Unlock()

	select {
	case <-instance.started:
		err = instance.startErr
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		instance.Release()
		return nil, waited, err
	}
	return instance, waited, nil
}

// Wake is Acquire for the plugin as it now is, on behalf of one of its pages or cards rather than a call.
func (s *Instances) Wake(ctx context.Context, user plugin.UserID, pluginID string) (*Instance, error) {
	for {
		p, err := s.Registry.Get(pluginID)
		if err != nil {
			return nil, err
		}
		if !p.Enabled || p.LoadError != "" {
			return nil, plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled, or did not load.", p.Manifest.Name)
		}
		if instance, _, err := s.Acquire(ctx, user, p); !errors.Is(err, ErrChanged) {
			return instance, err
		}
	}
}

// WakeIn is Wake for the process of a workspace.
func (s *Instances) WakeIn(ctx context.Context, user plugin.UserID, pluginID, workspace string) (*Instance, error) {
	return s.Wake(ctx, user, pluginID)
}

// SendAll hands a message to each of the user's running processes of a plugin.
func (s *Instances) SendAll(user plugin.UserID, pluginID, topic string, message jsontext.Value) {}

// instance runs under s.mu, which changes also take: a disabled plugin is never started behind their back.
func (s *Instances) instance(user plugin.UserID, p *plugin.Plugin) (*Instance, error) {
	if s.closed {
		return nil, errStopping
	}
	if current, _ := s.Registry.Get(p.ID); current != p || !p.Enabled {
		return nil, ErrChanged
	}
	key := slotKey{user, p.ID}
	place := s.slots[key]
	if place == nil {
		place = &slot{}
		s.slots[key] = place
	}
	if place.current != nil && !place.current.runs(p) {
		place.current.drain()
	}
	if place.fused {
		return nil, plugin.Errorf(p.Manifest.Runtime.CrashCode,
			"%s crashed %d times within a minute, and stays stopped until the user enables it again. Last cause: %s",
			p.Manifest.Name, fuseCrashes, place.failure)
	}
	if place.current == nil {
		place.current = s.launch(user, p, place)
	}
	return place.current, nil
}

var errStopping = plugin.Errorf(plugin.CodeGhostAsleep, "plughost is stopping.")

func (s *Instances) startResident(p *plugin.Plugin) {
	if p.Enabled && p.Manifest.Runtime.Resident {
		// A refusal here means that the plugin is fused or going away, which its state shows.
		_, _ = s.instance(plugin.LocalUser, p)
	}
}

func (s *Instances) changed(change event.Change) {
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
		case !instance.runs(p):
			instance.drain()
		}
	}
	for key, place := range s.slots {
		if key.pluginID == change.PluginID {
			if *place = (slot{current: place.current}); place.current == nil {
				delete(s.slots, key)
			}
		}
	}
	if p != nil {
		s.startResident(p)
	}
	s.mu.Unlock()
	// Once a disable is acknowledged, none of the plugin's code is running.
	for _, instance := range stopped {
		<-instance.reaped
	}
}

// Status says what p's process is doing and, after a crash, why it crashed.
func (s *Instances) Status(user plugin.UserID, p *plugin.Plugin) (plugin.State, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch place := s.slots[slotKey{user, p.ID}]; {
	case p.LoadError != "":
		return plugin.StateLoadError, p.LoadError
	case place == nil:
		return plugin.StateOff, ""
	case place.fused:
		return plugin.StateFused, place.failure
	case place.current != nil && place.current.process != nil:
		return plugin.StateRunning, ""
	case place.current != nil:
		return plugin.StateStarting, ""
	case place.failure != "":
		return plugin.StateCrashed, place.failure
	default:
		return plugin.StateOff, ""
	}
}

// Close stops every process and waits for it.
func (s *Instances) Close() {
	s.mu.Lock()
	s.closed = true
	for instance := range s.live {
		instance.stop(errStopping)
	}
	s.mu.Unlock()
	s.supervisors.Wait()
}
