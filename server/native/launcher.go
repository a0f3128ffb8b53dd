// Package native is the one launcher of code that runs outside the JavaScript engine.
package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/server/sandbox"
	"plughost/storage"
)

// Config is what a Launcher needs.
type Config struct {
	// Node is the path of Node.js. Empty means the one on PATH.
	Node string
	Dir  datadir.Dir
	Data *storage.NativeData
	Log  *slog.Logger
	// HostFiles are described by files.Machine.
	HostFiles []string
}

// Launcher starts confined processes. Its methods may run concurrently.
type Launcher struct {
	config   Config
	machine  files.Machine
	landlock sandbox.Landlock

	finding sync.Mutex
	node    nodeInstallation
}

// New returns a launcher. It starts nothing and touches no file.
func New(config Config) *Launcher {
	// A service's account may have neither.
	home, _ := os.UserHomeDir()
	configDir, _ := os.UserConfigDir()
	machine := files.Machine{Home: home, ConfigDir: configDir, DataDir: string(config.Dir), HostFiles: config.HostFiles}
	return &Launcher{config: config, machine: machine, landlock: sandbox.Available()}
}

// Spec is one program to run for one plugin, under that plugin's sandbox. It starts in the package's directory.
type Spec struct {
	Seat plugin.Seat
	// Argv[0] is an absolute path.
	Argv []string
	// Env is added to a clean environment, which has HOME, TMPDIR, PATH and the locale.
	Env []string
	// Files become descriptors 3 and up. The caller closes its own copies. Windows has no such descriptors.
	Files []*os.File

	// The rest is for MCP servers. dir replaces the package's directory, and folders are granted to read and write.
	dir     string
	folders []string
	// tools are further programs that it may run, as are all those in toolFolders.
	tools, toolFolders []string
	certificates       []string
	// escapes is set for a trusted program that is of no use confined.
	escapes bool
}

// plan is a Spec with everything decided.
type plan struct {
	Argv, Env []string
	Dir       string
	// Profile is nil for trusted code that cannot be confined.
	Profile *sandbox.Profile
}

// Confined reports whether this system can confine native code.
func (l *Launcher) Confined() bool { return l.landlock.Confines() }

// Start runs the program; ctx bounds only the start. A refusal, as on a system that cannot confine it, is a *plugin.ExitError.
func (l *Launcher) Start(ctx context.Context, spec Spec) (*Process, error) {
	process, err := l.start(ctx, spec)
	if _, worded := errors.AsType[*plugin.ExitError](err); err == nil || worded {
		return process, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, refused("the plugin's process could not be started: %v", err)
}

func (l *Launcher) start(ctx context.Context, spec Spec) (process *Process, err error) {
	p := spec.Seat.Plugin
	if !l.Confined() && !p.Sandbox.Trusted {
		return nil, refused("it runs native code, which this system cannot confine. An owner who trusts it with all their files and network can run `plughost sandbox %s --trust`", p.ID)
	}
	var own folders
	if own.data, err = l.DataDir(spec.Seat.User, p); err != nil {
		return nil, err
	}
	if own.home, err = l.folder(spec.Seat.User, p, "home"); err != nil {
		return nil, err
	}
	if own.temp, err = os.MkdirTemp(files.RealPath(l.config.Dir.Path(datadir.Temp)), "native-"); err != nil {
		return nil, err
	}
	tidy := func() {
		if err := storage.Erase(own.temp); err != nil {
			l.config.Log.WarnContext(ctx, "could not erase a plugin's temporary files", "plugin", p.ID, "error", err)
		}
		// A process that was still writing may have defeated the sweep of its uninstall.
		l.Sweep()
	}
	defer func() {
		if err != nil {
			tidy()
		}
	}()

	run := plan{Argv: spec.Argv, Env: environment(spec, own), Dir: cmp.Or(spec.dir, p.Dir)}
	if l.Confined() && !spec.escapes {
		if run.Profile, err = l.profile(spec, own); err != nil {
			return nil, err
		}
	}
	l.linkGrants(own.home, p.Sandbox)
	return startProcess(ctx, run, spec.Files, tidy)
}

// folders are those that a process has to itself.
type folders struct{ data, home, temp string }

// DataDir returns, having made it, the directory that is the user's installation's own.
func (l *Launcher) DataDir(user plugin.UserID, p *plugin.Plugin) (string, error) {
	return l.folder(user, p, "data")
}

func (l *Launcher) folder(user plugin.UserID, p *plugin.Plugin, name string) (string, error) {
	folder, err := l.config.Data.Folder(files.Holder{User: user, Installation: p.Installation}, name)
	return files.RealPath(folder), err
}

// Sweep erases the directories of plugins that are no longer installed.
func (l *Launcher) Sweep() {
	if err := l.config.Data.Sweep(); err != nil {
		l.config.Log.Warn("could not erase a plugin's files", "error", err)
	}
}

// refused makes a reason, which becomes part of another's sentence.
func refused(format string, arguments ...any) *plugin.ExitError {
	return &plugin.ExitError{Reason: strings.TrimSuffix(fmt.Sprintf(format, arguments...), ".")}
}
