// Package engine runs plugins' scripts in QuickJS, each in a confined child process of this binary,
// or on Node.js, through the native launcher.
// The package itself is the host's side, which trusts nothing that a worker says.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
	"plughost/server/sandbox"
)

const (
	defaultHeap = 64 << 20
	defaultLoad = 15 * time.Second
	defaultTurn = 30 * time.Second
	// minHeap leaves a script some room beside the runtime.
	minHeap = 2 << 20
	// spareDelay keeps the start of the next spare away from the first call of the last one.
	spareDelay = 100 * time.Millisecond
)

var errClosed = &plugin.ExitError{Reason: "the host is shutting down"}

// Limits bound each script. A zero field takes its default.
type Limits struct {
	// Heap is how many bytes the script may allocate; 64 MiB by default.
	Heap int64
	// Load is the time for the script's top level; 15 s by default.
	Load time.Duration
	// Turn is the longest run without yielding, microtasks included; 30 s by default.
	Turn time.Duration
}

// Engine starts workers and owns them. Its methods may run concurrently.
type Engine struct {
	limits     Limits
	log        *slog.Logger
	executable string
	compiled   compiledScripts

	spareWanted chan struct{}
	closing     chan struct{}
	goroutines  sync.WaitGroup

	mu sync.Mutex
	// spare is a confined worker that waits for a plugin, so that Launch need not wait for a process.
	spare *process
	// processes is nil once the engine is closed.
	processes map[*process]struct{}
}

// New returns an Engine, and starts its first spare worker in the background.
func New(limits Limits, log *slog.Logger) (*Engine, error) {
	limits = Limits{
		Heap: cmp.Or(limits.Heap, defaultHeap),
		Load: cmp.Or(limits.Load, defaultLoad),
		Turn: cmp.Or(limits.Turn, defaultTurn),
	}
	if limits.Heap < minHeap || limits.Load < 0 || limits.Turn < 0 {
		return nil, fmt.Errorf("script limits must be positive, with a heap of at least %d MiB", minHeap>>20)
	}
	executable, err := ownExecutable()
	if err != nil {
		return nil, fmt.Errorf("find the program to run workers: %w", err)
	}
	// The spare is the first process that a host starts, so this serves native programs too.
	sandbox.WithholdDescriptors()
	e := &Engine{
		limits:      limits,
		log:         log,
		executable:  executable,
		compiled:    newCompiledScripts(),
		spareWanted: make(chan struct{}, 1),
		closing:     make(chan struct{}),
		processes:   map[*process]struct{}{},
	}
	e.goroutines.Go(e.keepSpare)
	return e, nil
}

// Launch runs a plugin's script and returns once its top level has finished. If that throws or does
// not finish, the error is a *plugin.ExitError. ctx bounds only the start.
func (e *Engine) Launch(ctx context.Context, l plugin.Launch) (plugin.Process, error) {
	frames, err := e.scriptFrames(l)
	if err != nil {
		return nil, err
	}
	defer signal(e.spareWanted)
	if spare := e.takeSpare(); spare != nil {
		spare.loads = l.Manifest.Runtime.Loads
		err := spare.load(ctx, l.Host, frames...)
		if err == nil {
			return spare, nil
		}
		// A spare that died on its own, without a word, did nothing that could now happen twice.
		if !spare.diedSilently() {
			return nil, err
		}
		e.log.WarnContext(ctx, "the spare JavaScript worker had died", "reason", err)
	}
	p, err := e.start()
	if err != nil {
		return nil, err
	}
	p.loads = l.Manifest.Runtime.Loads
	if err := p.load(ctx, l.Host, frames...); err != nil {
		return nil, err
	}
	return p, nil
}

// Compile checks the syntax of a script or a module, and runs none of it. A fault is a
// *plugin.ExitError that names its line. A later Launch of the same script is spared the parsing.
func (e *Engine) Compile(ctx context.Context, runtime plugin.Runtime, script []byte) error {
	// The spare is left for the call that tends to follow an install.
	p, err := e.start()
	if err != nil {
		return err
	}
	defer p.Stop()
	check := wire.Frame{Kind: wire.Check, Name: runtime.Entry, Body: script}
	if runtime.Loads {
		check.ID = wire.MayBeModule
	}
	if err := p.load(ctx, nil, check); err != nil {
		return err
	}
	e.compiled.keep(runtime.Entry, script, p.bytecode)
	return nil
}

// Close stops every worker and waits for all that the engine started. Calling it again is safe.
func (e *Engine) Close() {
	e.mu.Lock()
	running := maps.Keys(e.processes)
	if e.processes != nil {
		close(e.closing)
	}
	e.processes, e.spare = nil, nil
	e.mu.Unlock()

	for p := range running {
		p.kill(errClosed.Reason)
	}
	e.goroutines.Wait()
}

func (e *Engine) start() (*process, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.processes == nil {
		return nil, errClosed
	}
	child, err := startChild(e.executable, workerArguments(e.limits))
	if err != nil {
		return nil, fmt.Errorf("start a JavaScript worker: %w", err)
	}
	return e.adopt(child, e.limits), nil
}

// adopt serves a child until it ends. The caller holds the lock, and the engine is open.
func (e *Engine) adopt(child *child, limits Limits) *process {
	p := newProcess(child, limits, e.log)
	e.processes[p] = struct{}{}
	e.goroutines.Go(func() {
		p.run()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.processes, p)
	})
	return p
}

func (e *Engine) takeSpare() *process {
	e.mu.Lock()
	defer e.mu.Unlock()
	spare := e.spare
	e.spare = nil
	return spare
}

// keepSpare starts a spare only after a Launch, so a worker that cannot start causes no loop.
func (e *Engine) keepSpare() {
	for {
		e.replaceSpare()
		select {
		case <-e.spareWanted:
		case <-e.closing:
			return
		}
		select {
		case <-time.After(spareDelay):
		case <-e.closing:
			return
		}
	}
}

func (e *Engine) replaceSpare() {
	e.mu.Lock()
	present := e.spare != nil
	e.mu.Unlock()
	if present {
		return
	}
	spare, err := e.start()
	if err != nil {
		if !errors.Is(err, errClosed) {
			e.log.Warn("no spare JavaScript worker", "error", err)
		}
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.processes != nil {
		e.spare = spare
	}
}

// signal leaves a token in a channel with room for one, unless one is there.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
