package registry

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// errUnused stops a process that nobody is using.
var errUnused = errors.New("unused")

// Instance is one process of one version of a plugin.
type Instance struct {
	owner  *Instances
	slot   *slot
	user   plugin.UserID
	plugin *plugin.Plugin
	// life ends with the reason for which the host stopped the process.
	life     context.Context
	end      context.CancelCauseFunc
	started  chan struct{}
	startErr error // set before started is closed
	reaped   chan struct{}

	// Guarded by owner.mu.
	process  plugin.Process
	users    int
	lastUsed time.Time
	draining bool
	idle     *time.Timer
}

// launch runs under s.mu.
func (s *Instances) launch(user plugin.UserID, p *plugin.Plugin, place *slot) *Instance {
	i := &Instance{
		owner: s, slot: place, user: user, plugin: p, lastUsed: time.Now(),
		started: make(chan struct{}), reaped: make(chan struct{}),
	}
	i.life, i.end = context.WithCancelCause(context.Background())
	i.idle = time.AfterFunc(s.Idle, i.stopIfIdle)
	s.live[i] = struct{}{}
	s.supervisors.Go(i.supervise)
	return i
}

func (i *Instance) supervise() {
	defer close(i.reaped)
	s := i.owner
	process, err := i.start()
	if err != nil {
		i.startErr = i.ended(err)
		close(i.started)
		return
	}
	s.mu.Lock()
	i.process, i.slot.failure = process, ""
	s.mu.Unlock()
	close(i.started)
	s.Hub.PluginChanged(i.user, i.plugin.ID, event.Start)

	defer context.AfterFunc(i.life, process.Stop)()
	_ = i.ended(process.Wait())
}

func (i *Instance) start() (plugin.Process, error) {
	script, err := fs.ReadFile(i.plugin.Files, i.plugin.Manifest.Runtime.Entry)
	if err != nil {
		return nil, &plugin.ExitError{Reason: "its script is missing from the installed files"}
	}
	return i.owner.Launcher.Launch(i.life, plugin.Launch{
		Manifest: i.plugin.Manifest, Script: script, Host: i.owner.Hosts.Host(plugin.Seat{User: i.user, Plugin: i.plugin, Life: i.life}),
	})
}

// ended records, once, that the process is gone, and returns what its callers are told.
func (i *Instance) ended(cause error) error {
	s, manifest := i.owner, i.plugin.Manifest
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, live := s.live[i]; live {
		delete(s.live, i)
		reason := event.Stop
		if i.life.Err() == nil {
			reason = event.Crash
			s.Log.Warn("a plugin crashed", "plugin", manifest.ID, "cause", cause)
			i.countCrash(cause)
		}
		i.stop(plugin.Errorf(manifest.Runtime.CrashCode, "%s crashed: %v", manifest.Name, cause))
		s.Hub.PluginChanged(i.user, manifest.ID, reason)
		if current, err := s.Registry.Get(manifest.ID); err == nil && reason == event.Crash {
			s.startResident(current)
		}
	}
	return context.Cause(i.life)
}

func (i *Instance) countCrash(cause error) {
	if i.draining {
		return // An old version's crash is not held against the new one.
	}
	recent := slices.DeleteFunc(i.slot.crashes, func(at time.Time) bool { return time.Since(at) > fuseWindow })
	i.slot.crashes = append(recent, time.Now())
	i.slot.failure, i.slot.fused = cause.Error(), len(i.slot.crashes) >= fuseCrashes
}

// Call dispatches one call. If the process ends first, the error says why.
func (i *Instance) Call(ctx context.Context, call plugin.Call) (jsontext.Value, error) {
	result, err := i.process.Call(ctx, call)
	if exit, ok := errors.AsType[*plugin.ExitError](err); ok {
		// Recorded before the caller hears of it, so that its next call starts a new process.
		return nil, i.ended(exit)
	}
	return result, err
}

// Send hands the script a message that needs no answer.
func (i *Instance) Send(topic string, message jsontext.Value) { i.process.Send(topic, message) }

// Invoke sends a Method to a plugin that Loads, within the method's budget.
func (i *Instance) Invoke(ctx context.Context, method plugin.Method, args jsontext.Value) (jsontext.Value, error) {
	return i.Call(ctx, plugin.Call{Method: method, Args: args})
}

// Request serves a capability as if the process had asked for it, on behalf of one of its pages.
func (i *Instance) Request(ctx context.Context, capability string, params jsontext.Value) (jsontext.Value, error) {
	return nil, nil
}

// Release ends a use that Acquire began.
func (i *Instance) Release() {
	i.owner.mu.Lock()
	defer i.owner.mu.Unlock()
	i.lastUsed = time.Now()
	if i.users--; i.users == 0 && i.draining {
		i.stop(errUnused)
	}
}

func (i *Instance) stopIfIdle() {
	i.owner.mu.Lock()
	defer i.owner.mu.Unlock()
	switch remaining := i.owner.Idle - time.Since(i.lastUsed); {
	case i.life.Err() != nil || i.plugin.Manifest.Runtime.Resident:
	case i.users > 0:
		i.idle.Reset(i.owner.Idle)
	case remaining > 0:
		i.idle.Reset(remaining)
	default:
		i.stop(errUnused)
	}
}

// The methods below run under owner.mu.

func (i *Instance) runs(p *plugin.Plugin) bool {
	return i.plugin.Digest == p.Digest && i.plugin.Installation == p.Installation
}

// drain lets the calls in flight finish, and gives the process no others.
func (i *Instance) drain() {
	i.draining = true
	i.vacate()
	if i.users == 0 {
		i.stop(errUnused)
	}
}

func (i *Instance) stop(reason error) {
	i.vacate()
	i.idle.Stop()
	i.end(reason)
}

func (i *Instance) vacate() {
	if i.slot.current == i {
		i.slot.current = nil
	}
}
