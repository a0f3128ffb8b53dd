package call

import (
	"context"
	"errors"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// What every failure that is not the plugin's own ends with.
const (
	notExecuted = " The call was not executed. Do not retry it until the user says so."
	mayHaveRun  = " The call may have run, so check its effect before repeating it."
)

var processFailures = []plugin.Code{plugin.CodeGhostCrashed, plugin.CodePluginCrashed, plugin.CodeLoadFailed, plugin.CodeToolNotFound}

// fail words the failure of a call, and says what became of it.
func (c *passage) fail(ctx context.Context, err error, fate string) *plugin.Error {
	if refusedUnrun(err) {
		// A server's last refusal may have left something for the user to do.
		if required, ok := errors.AsType[*plugin.Error](c.needsSetup(ctx, c.session.User, c.plugin)); ok {
			err = c.forChat(required, "needs to be set up")
		}
	}
	explained := c.explain(ctx, c.Caller.Token.User, c.PluginID, err)
	explained.PlanReplaced, explained.NotExecuted = c.planReplaced, false
	if !explained.FromPlugin {
		explained.Message = strings.TrimSuffix(explained.Message, ".") + "." + fate
	}
	return explained
}

// explain turns any failure into one that an agent may read, and that the caller may edit.
func (g *Gate) explain(ctx context.Context, user plugin.UserID, pluginID string, err error) *plugin.Error {
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		told := *coded
		// Why a process did not start, or its last words, may name the server's folders.
		if slices.Contains(processFailures, told.Code) {
			told.Message = g.Authority.Readable(user, told.Message)
		}
		return &told
	}
	if ctx.Err() != nil {
		return plugin.Errorf(plugin.CodeCancelled, "The caller withdrew.")
	}
	g.Log.ErrorContext(ctx, "a call failed", "plugin", pluginID, "error", err)
	if fault := plugin.DiskFault(err); fault != nil {
		return new(*fault)
	}
	return plugin.ErrInternal(ctx)
}
