package server

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/server/engine"
	"plughost/server/native"
)

func (h *Host) wireRuntimes(scripts *engine.Engine) registry.Compiler {
	return runtimes{Engine: scripts, native: h.services.native}
}

// runtimes starts each plugin where its manifest says that it runs.
type runtimes struct {
	*engine.Engine
	native *native.Launcher
}

func (r runtimes) Launch(ctx context.Context, l plugin.Launch) (plugin.Process, error) {
	switch {
	case !l.Manifest.Runtime.Node:
		return r.Engine.Launch(ctx, l)
	case l.Seat.User == "":
		return notStarted{}, nil
	default:
		return r.LaunchOnNode(ctx, r.native, l)
	}
}

// Compile holds only its syntax against an entry that Node is to run, and not that it is too much for the engine.
func (r runtimes) Compile(ctx context.Context, runtime plugin.Runtime, source []byte) error {
	err := r.Engine.Compile(ctx, runtime, source)
	fault, refused := errors.AsType[*plugin.ExitError](err)
	if refused && runtime.Node && !strings.HasPrefix(fault.Reason, "SyntaxError") {
		return nil
	}
	return err
}

// notStarted answers the trial load of an update, which only stops what it launched. Native code
// runs for a user, in that user's sandbox, and a package that is not yet installed has neither.
type notStarted struct{}

var errNotStarted = &plugin.ExitError{Reason: "native code runs only once it is installed"}

func (notStarted) Call(context.Context, plugin.Call) (jsontext.Value, error) {
	return nil, errNotStarted
}
func (notStarted) Send(string, jsontext.Value) {}
func (notStarted) Wait() *plugin.ExitError     { return errNotStarted }
func (notStarted) Stop()                       {}
