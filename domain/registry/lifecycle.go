package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"plughost/domain/plugin"
)

// Budgets say how long a plugin that Loads has for what it is asked.
type Budgets struct {
	Load time.Duration
	// Hook bounds the start and the stop of a service, and unloading.
	Hook time.Duration
	// Handler bounds a command, and a panel's request.
	Handler time.Duration
	// Backoff is the wait before a first restart. It doubles with each further one.
	Backoff time.Duration
}

var (
	errOverrun  = errors.New("the budget is used up")
	noArguments = jsontext.Value("{}")
)

func methodCall(method plugin.Method, args jsontext.Value) plugin.Call {
	return plugin.Call{ID: uuid.NewString(), Method: method, Args: args}
}

// ask sends a call. It leaves the process alone, whatever comes of it.
func (i *Instance) ask(ctx context.Context, call plugin.Call, budget time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, budget, errOverrun)
	defer cancel()
	_, err := i.process.Call(ctx, call)
	return err
}

// load runs the plugin's onLoad, and only then lets what it registered count.
func (i *Instance) load() error {
	budget := i.owner.Budgets.Load
	switch err := i.ask(i.life, methodCall(plugin.MethodLoad, noArguments), budget); {
	case errors.Is(err, errOverrun):
		return fmt.Errorf("onLoad did not finish within %s", budget)
	case err != nil:
		return fmt.Errorf("onLoad failed: %w", err)
	}
	i.owner.Contributions.Activate(i.seat)
	return nil
}

// unload gives a plugin that the host is stopping its last words. The first overrun ends them.
func (i *Instance) unload(services []plugin.Service) {
	tell := func(what string, method plugin.Method, args jsontext.Value) (responsive bool) {
		err := i.ask(context.Background(), methodCall(method, args), i.owner.Budgets.Hook)
		if err != nil {
			i.note("%s failed: %v", what, err)
		}
		return !errors.Is(err, errOverrun)
	}
	for _, service := range services {
		if !tell("Stopping the service "+service.ID, plugin.MethodStopService, serviceArguments(service)) {
			return
		}
	}
	tell("onUnload", plugin.MethodUnload, noArguments)
}

// Invoke runs a command or a panel's request within its budget.
func (i *Instance) Invoke(ctx context.Context, method plugin.Method, args jsontext.Value) (jsontext.Value, error) {
	i.seat.Restricted.Store(true)
	return i.Handle(ctx, methodCall(method, args), i.owner.Budgets.Handler, plugin.CodeTimeout)
}

// Handle is Call for a plugin that Loads. A handler that overruns the budget is stopped, even if its caller has left.
func (i *Instance) Handle(ctx context.Context, call plugin.Call, budget time.Duration, overrun plugin.Code) (jsontext.Value, error) {
	var result jsontext.Value
	var err error
	done := make(chan struct{})
	call.Args = bytes.Clone(call.Args)
	i.owner.mu.Lock()
	i.users++
	i.owner.mu.Unlock()
	go func() {
		defer close(done)
		defer i.Release()
		bounded, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), budget, errOverrun)
		defer cancel()
		if result, err = i.Call(bounded, call); errors.Is(err, errOverrun) {
			i.abort()
			err = plugin.Errorf(overrun, "%s did not answer within %s, and was stopped.", i.plugin.Manifest.Name, budget)
		}
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// abort really stops a handler that has overrun, by ending its process. That is no crash: a new process follows.
func (i *Instance) abort() {
	s, manifest := i.owner, i.plugin.Manifest
	s.mu.Lock()
	defer s.mu.Unlock()
	if i.life.Err() != nil {
		return
	}
	i.aborted = true
	i.note("A handler ran out of time, so the plugin's process was stopped.")
	i.stop(plugin.Errorf(manifest.Runtime.CrashCode, "%s was stopped, because another of its handlers ran out of time.", manifest.Name))
	s.revive(i.key.user, i.key.pluginID)
}

// note adds a line of the host's own to the plugin's log.
func (i *Instance) note(format string, args ...any) {
	i.owner.Logs.Add(i.key.user, i.key.pluginID, "error", fmt.Sprintf(format, args...))
}
