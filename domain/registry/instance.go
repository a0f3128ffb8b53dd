package registry

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// errUnused stops a process that nobody is using.
var errUnused = errors.New("unused")

const maxEarlyMessages = 256

type earlyMessage struct {
	topic   string
	message jsontext.Value
}

// Instance is one process of one version of a plugin.
type Instance struct {
	owner  *Instances
	key    slotKey
	slot   *slot
	plugin *plugin.Plugin
	seat   plugin.Seat
	// life ends with the reason for which the host stopped the process. The seat's lasts until the process is gone.
	life context.Context
	end  context.CancelCauseFunc
	// Each is closed in its turn: the process takes calls, its services have been started, it is gone.
	started, settled, reaped chan struct{}

	// Set before started is closed.
	host     plugin.Host
	process  plugin.Process
	startErr error

	// endpoint is what an MCP server was started with, and listing is held while it lists its tools.
	endpoint atomic.Pointer[plugin.Endpoint]
	listing  chan struct{}
	// standby is nil but for a main process under Sharing, and is closed when that is promoted.
	standby chan struct{}
	// away is true of a process that only shows what a plugin with another home offers.
	away bool
	// lastSent is set only under Sharing, where a message counts as a use.
	lastSent atomic.Pointer[time.Time]
	// leaving is held while the server is unsubscribed from a resource.
	leaving sync.Mutex

	// sending guards the messages that come while the script is still being run.
	sending  sync.Mutex
	launched bool
	early    []earlyMessage

	// Guarded by owner.mu.
	running  bool
	loadedAt time.Time
	users    int
	// wanted is set once it has been acquired for more than a Survey.
	wanted   bool
	lastUsed time.Time
	draining bool
	aborted  bool
	idle     *time.Timer
	// duty is what the process was promoted for.
	duty *duty
}

// launch runs under s.mu. evicted, unless it is nil, is the process whose room the new one takes.
func (s *Instances) launch(p *plugin.Plugin, place *slot, evicted *Instance) *Instance {
	i := &Instance{
		owner: s, key: place.key, slot: place, plugin: p, lastUsed: time.Now(),
		started: make(chan struct{}), settled: make(chan struct{}), reaped: make(chan struct{}), listing: make(chan struct{}, 1),
	}
	i.life, i.end = context.WithCancelCause(context.Background())
	seated, leave := context.WithCancel(context.Background())
	i.seat = plugin.Seat{
		User: i.key.user, Plugin: p, Workspace: i.key.workspace, Server: p.Manifest.Server(i.key.server),
		Life: seated, Send: i.Send, Restricted: new(atomic.Bool),
	}
	if s.Sharing != nil && i.resident() {
		i.standby = make(chan struct{})
		i.seat.Standby = i.standby
		i.promote()
		i.away = i.isAway()
	}
	i.idle = time.AfterFunc(i.idleLimit(), i.stopIfIdle)
	var predecessors []*Instance
	if evicted != nil {
		predecessors = append(predecessors, evicted)
	}
	if i.loads() || i.seat.Server != nil {
		for other := range s.live {
			// A server that is finishing long calls is not waited for.
			if other.key == i.key && (i.loads() || other.life.Err() != nil) {
				predecessors = append(predecessors, other)
			}
		}
	}
	s.live[i] = struct{}{}
	s.supervisors.Go(func() {
		// One onUnload ends before the next onLoad begins, and nothing that holds a lock or a port runs twice.
		awaitReaped(predecessors)
		i.supervise()
		leave()
		if closer, closes := i.host.(interface{ Close() }); closes {
			closer.Close()
		}
		close(i.reaped)
		s.Registry.sweepAfter(p)
	})
	return i
}

func awaitReaped(instances []*Instance) {
	for _, i := range instances {
		<-i.reaped
	}
}

func (i *Instance) supervise() {
	s := i.owner
	if err := i.start(); err != nil {
		i.startErr = i.ended(err)
		close(i.started)
		close(i.settled)
		return
	}
	s.mu.Lock()
	i.running, i.loadedAt = true, time.Now()
	if i.slot.current == i {
		i.slot.failure = ""
	}
	serves := i.kept()
	s.mu.Unlock()
	close(i.started)
	s.Hub.PluginChanged(i.key.user, i.key.pluginID, event.Start)
	var services []plugin.Service
	if serves {
		services = i.startServices()
	}
	close(i.settled)

	go func() {
		if !serves {
			select {
			case <-i.standby:
				services = i.startServices()
			case <-i.life.Done():
			}
		}
		<-i.life.Done()
		s.mu.Lock()
		_, alive := s.live[i]
		graceful := alive && !i.aborted && i.loads() && !i.isOutdated()
		s.mu.Unlock()
		if graceful {
			i.unload(services)
		}
		i.process.Stop()
	}()
	_ = i.ended(i.process.Wait())
}

func (i *Instance) start() error {
	if i.seat.Server != nil {
		return i.connect()
	}
	s, manifest := i.owner, i.plugin.Manifest
	script, err := fs.ReadFile(i.plugin.Files, manifest.Runtime.Entry)
	if err != nil {
		return &plugin.ExitError{Reason: "its script is missing from the installed files"}
	}
	if manifest.Runtime.Loads && i.key.workspace == "" {
		s.Contributions.Open(i.seat)
	}
	i.host = s.Hosts.Host(i.seat)
	if i.process, err = i.spawn(plugin.Launch{Manifest: manifest, Script: script, Host: i.host, Seat: i.seat}); err != nil {
		return err
	}
	i.sendEarlyMessages()
	if manifest.Runtime.Loads {
		if err = i.load(); err != nil {
			i.process.Stop()
		}
	}
	return err
}

// spawn makes resident plugins take turns, so that a hundred at start-up do not starve each other of their budgets.
func (i *Instance) spawn(launch plugin.Launch) (plugin.Process, error) {
	if i.resident() {
		select {
		case i.owner.spawning <- struct{}{}:
			defer func() { <-i.owner.spawning }()
		case <-i.life.Done():
			return nil, context.Cause(i.life)
		}
	}
	return i.owner.Launcher.Launch(i.life, launch)
}

func (i *Instance) resident() bool {
	return i.plugin.Manifest.Runtime.Resident && i.key.workspace == "" && i.seat.Server == nil
}

// kept is true of the one process of a resident plugin that runs its services and is never idle. It runs under owner.mu.
func (i *Instance) kept() bool { return i.resident() && (i.standby == nil || i.duty != nil) }

// loads is true of the script of a plugin that Loads, and not of its MCP servers.
func (i *Instance) loads() bool { return i.plugin.Manifest.Runtime.Loads && i.seat.Server == nil }

// ended records, once, that the process is gone, and returns what its callers are told.
func (i *Instance) ended(cause error) error {
	s := i.owner
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, live := s.live[i]; live {
		delete(s.live, i)
		reason, told := event.Crash, i.errCrashed(cause)
		switch {
		case i.life.Err() != nil:
			reason = event.Stop
		case i.seat.Server != nil:
			told = i.serverEnded(cause)
		default:
			i.crashed(cause)
		}
		i.stop(told)
		s.Hub.PluginChanged(i.key.user, i.key.pluginID, reason)
		if reason == event.Crash {
			s.revive(i.key.user, i.key.pluginID)
		}
	}
	return context.Cause(i.life)
}

// Call dispatches one call. If the process ends first, the error says why.
func (i *Instance) Call(ctx context.Context, call plugin.Call) (jsontext.Value, error) {
	result, err := i.process.Call(ctx, call)
	if exit, ok := errors.AsType[*plugin.ExitError](err); ok {
		// Recorded before the caller hears of it, so that its next call does not find the process.
		return nil, i.ended(exit)
	}
	return result, err
}

// Send hands the script a message that needs no answer.
func (i *Instance) Send(topic string, message jsontext.Value) {
	if i.owner.Sharing != nil {
		i.lastSent.Store(new(time.Now()))
	}
	i.sending.Lock()
	defer i.sending.Unlock()
	if i.launched {
		i.process.Send(topic, message)
	} else if len(i.early) < maxEarlyMessages {
		i.early = append(i.early, earlyMessage{topic, message})
	}
}

func (i *Instance) sendEarlyMessages() {
	i.sending.Lock()
	defer i.sending.Unlock()
	for _, m := range i.early {
		i.process.Send(m.topic, m.message)
	}
	i.launched, i.early = true, nil
}

// Request serves a capability as if the process had asked for it, on behalf of one of its pages.
func (i *Instance) Request(ctx context.Context, capability string, params jsontext.Value) (jsontext.Value, error) {
	i.seat.Restricted.Store(true)
	return i.host.Request(ctx, capability, params)
}

// Seat says whose process this is.
func (i *Instance) Seat() plugin.Seat { return i.seat }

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
	switch remaining := i.idleLimit() - time.Since(i.idleSince()); {
	case i.life.Err() != nil || i.kept():
	case i.busy():
		i.idle.Reset(i.idleLimit())
	case remaining > 0:
		i.idle.Reset(remaining)
	default:
		i.stop(errUnused)
	}
}

// The methods below run under owner.mu.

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
	if i.owner.Sharing != nil && errors.Is(reason, errUnused) {
		i.owner.Contributions.Rest(i.seat)
	} else {
		i.owner.Contributions.Close(i.seat)
	}
}

func (i *Instance) vacate() {
	if i.slot.current != i {
		return
	}
	if i.slot.current = nil; i.key.workspace != "" {
		delete(i.owner.slots, i.key)
	}
}
