package call

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

var errDeadline = errors.New("the call's deadline passed")

// dispatch sends the call once. Whatever comes of it, it never enters the gate again.
func (c *passage) dispatch(ctx context.Context, instance *registry.Instance) (Outcome, error) {
	p := c.plugin
	args, err := c.arguments()
	if err != nil {
		return Outcome{}, c.explain(ctx, err, notExecuted)
	}
	runtime := &p.Manifest.Runtime
	timeout, began, report := cmp.Or(c.CallTimeout, runtime.CallTimeout), time.Now(), c.Progress
	bounded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(timeout, func() { cancel(errDeadline) })
	defer deadline.Stop()

	call := plugin.Call{ID: uuid.NewString(), Tool: c.Tool, Args: args, Progress: func() {
		deadline.Reset(min(timeout, max(runtime.CallLimit, timeout)-time.Since(began)))
		if report != nil {
			report("")
		}
	}}
	running := c.Calls.Begin(call.ID, c.Caller, instance.Seat(), c.Tool, c.holdEnds())
	defer c.Calls.End(running)
	result, err := instance.Call(bounded, call)
	if errors.Is(err, errDeadline) {
		if runtime.Loads {
			instance.Abort()
		}
		err = plugin.Errorf(runtime.TimeoutCode, "%s did not answer within %s.", p.Manifest.Name, time.Since(began).Round(100*time.Millisecond))
	}
	if err != nil {
		return Outcome{}, c.explain(ctx, err, mayHaveRun)
	}
	return c.conclude(result, running.CardID()), nil
}
