// Package native is the one launcher of code that runs outside the JavaScript engine.
package native

import (
	"context"
	"io"
	"os"

	"plughost/domain/plugin"
)

// LauncherCommand is the argument with which the binary confines itself and then runs a program.
const LauncherCommand = "native-launcher"

// RunLauncher is the main function of that process.
func RunLauncher() int { return 1 }

// Launcher starts confined processes.
type Launcher struct{}

// Spec is one program to run for one plugin, under that plugin's sandbox.
type Spec struct {
	Seat plugin.Seat
	// Argv[0] is an absolute path.
	Argv []string
	// Env is added to a clean environment, which has HOME, TMPDIR, PATH and the locale.
	Env []string
	// Files become descriptors 3 and up.
	Files []*os.File
}

// Process is a running program with all its descendants.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
}

// Wait blocks until the program has ended and no descendant is left, and says why it ended.
func (p *Process) Wait() *plugin.ExitError { return nil }

// Stop closes stdin, then sends SIGTERM, then SIGKILL, and waits. Calling it again is safe.
func (p *Process) Stop() {}

// Start runs the program. A refusal, as on a system that cannot confine it, is a *plugin.ExitError.
func (l *Launcher) Start(ctx context.Context, spec Spec) (*Process, error) {
	return nil, &plugin.ExitError{Reason: "no launcher"}
}

// Node returns the absolute path of Node.js, or a *plugin.ExitError that says how to get it.
func (l *Launcher) Node() (string, error) { return "", &plugin.ExitError{Reason: "no launcher"} }

// DataDir returns, having made it, the directory that is the user's installation's own.
func (l *Launcher) DataDir(user plugin.UserID, p *plugin.Plugin) (string, error) { return "", nil }
