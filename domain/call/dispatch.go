package call

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

var errDeadline = errors.New("the call's deadline passed")

// dispatch sends the call once. Only an error with NotExecuted set lets it enter the gate again.
func (c *passage) dispatch(ctx context.Context, instance *registry.Instance) (Outcome, error) {
	if server := instance.Seat().Server; server != nil {
		return c.dispatchToServer(ctx, instance, server)
	}
	args, err := c.arguments()
	if err != nil {
		return Outcome{}, c.fail(ctx, err, notExecuted)
	}
	call, seat := plugin.Call{ID: uuid.NewString(), Tool: c.Tool, Args: args}, instance.Seat()
	if c.session.Prompting != permission.FullAccess {
		seat.Restricted.Store(true)
	}
	running := c.Calls.Begin(call.ID, c.Caller, seat, c.Tool, c.holdEnds())
	defer c.Calls.End(running)
	var result jsontext.Value
	if runtime := &c.plugin.Manifest.Runtime; runtime.Loads {
		result, err = instance.Handle(ctx, call, cmp.Or(c.CallTimeout, runtime.CallTimeout), runtime.TimeoutCode)
	} else {
		result, err = c.callWhileAlive(ctx, instance, call, runtime.CallTimeout)
	}
	if err != nil {
		return Outcome{}, c.fail(ctx, err, mayHaveRun)
	}
	return c.conclude(result, running.CardID()), nil
}

// dispatchToServer passes the arguments and the result on untouched.
func (c *passage) dispatchToServer(ctx context.Context, instance *registry.Instance, server *plugin.Server) (Outcome, error) {
	call := plugin.Call{Method: c.Method, Args: c.Args, Client: c.Client}
	if c.tool != nil {
		call.Tool, call.Listed = c.tool.Listed.Name, c.tool.Listed
	}
	if call.Args == nil {
		call.Args = noArguments
	}
	result, err := c.callWhileAlive(ctx, instance, call, cmp.Or(server.CallTimeout, c.plugin.Manifest.Runtime.CallTimeout))
	switch {
	case err == nil:
		outcome := Outcome{Result: result, Whole: true}
		c.annotate(&outcome)
		return outcome, nil
	case refusedUnrun(err):
		return Outcome{}, err
	default:
		return Outcome{}, c.fail(ctx, err, mayHaveRun)
	}
}

// callWhileAlive waits for as long as the plugin keeps reporting progress, up to its format's limit.
func (c *passage) callWhileAlive(ctx context.Context, instance *registry.Instance, call plugin.Call, silence time.Duration) (jsontext.Value, error) {
	p := c.plugin
	runtime := &p.Manifest.Runtime
	timeout, began, report := cmp.Or(c.CallTimeout, silence), time.Now(), c.Progress
	bounded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(timeout, func() { cancel(errDeadline) })
	defer deadline.Stop()

	call.Progress = func() {
		deadline.Reset(min(timeout, max(runtime.CallLimit, timeout)-time.Since(began)))
		if report != nil {
			report("")
		}
	}
	result, err := plugin.Contained(func() (jsontext.Value, error) { return instance.Call(bounded, call) })
	if errors.Is(err, errDeadline) {
		err = plugin.Errorf(runtime.TimeoutCode, "%s did not answer within %s.", p.Manifest.Name, time.Since(began).Round(100*time.Millisecond))
	}
	return result, err
}
