package broker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// maxPendingNodeRequests is the format's limit for one worker.
const maxPendingNodeRequests = 32

var errWorkerStopped = plugin.Errorf(CodeExited, "The worker was stopped.")

// workerState is one process's workers.
type workerState struct {
	given  givenSecrets
	output *plugin.OutputLimiter

	mu sync.Mutex
	// latest has each script's newest worker, running or not.
	latest map[string]*worker
	closed bool
}

// worker is one run of one script.
type worker struct {
	host   *host
	script string
	// life ends with what the worker's pending requests are told.
	life    context.Context
	end     context.CancelCauseFunc
	started chan struct{}
	// reaped closes when this worker, and each earlier one of its script, is gone.
	reaped    chan struct{}
	complaint atomic.Pointer[complaint]

	// Guarded by workerState.mu.
	process  WorkerProcess // set before started is closed
	pending  int
	lastUsed time.Time
	idle     *time.Timer // nil for a resident worker
}

// acquireWorker takes a place for one request at the script's worker. The caller must release it.
func (h *host) acquireWorker(script string) (*worker, error) {
	h.workers.mu.Lock()
	defer h.workers.mu.Unlock()
	if h.workers.closed {
		return nil, errWorkerStopped
	}
	// Asked under the lock, which a revocation also takes: no worker starts behind its back.
	if err := h.require(plugin.PermissionNode); err != nil {
		return nil, err
	}
	w := h.workers.latest[script]
	if w == nil || w.life.Err() != nil {
		w = h.launchWorker(script, w)
	}
	if w.pending == maxPendingNodeRequests {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "The worker already has %d unanswered requests.", maxPendingNodeRequests)
	}
	w.pending++
	return w, nil
}

func (w *worker) release() {
	w.host.workers.mu.Lock()
	defer w.host.workers.mu.Unlock()
	w.pending--
	w.lastUsed = time.Now()
}

func (h *host) startResidentWorker() {
	declared := h.scope.Plugin.Manifest.Workers
	if !declared.Resident || h.seat.Workspace != "" || h.revoked(plugin.PermissionNode) {
		return
	}
	start := func() {
		if w, err := h.acquireWorker(declared.Entry); err == nil {
			w.release()
		}
	}
	if h.seat.Standby == nil {
		start()
		return
	}
	go func() {
		select {
		case <-h.seat.Standby:
			start()
		case <-h.seat.Life.Done():
		}
	}()
}

// stopWorkers ends every worker and waits for it. Their pending requests fail with reason.
func (h *host) stopWorkers(reason error) {
	h.workers.mu.Lock()
	workers := slices.Collect(maps.Values(h.workers.latest))
	for _, w := range workers {
		w.end(reason)
	}
	h.workers.mu.Unlock()
	for _, w := range workers {
		<-w.reaped
	}
}

// launchWorker runs under the lock.
func (h *host) launchWorker(script string, previous *worker) *worker {
	w := &worker{host: h, script: script, started: make(chan struct{}), reaped: make(chan struct{})}
	w.life, w.end = context.WithCancelCause(h.seat.Life)
	if declared := h.scope.Plugin.Manifest.Workers; !declared.Resident {
		w.idle = time.AfterFunc(declared.Idle, w.stopIfIdle)
		context.AfterFunc(w.life, func() { w.idle.Stop() })
	}
	h.workers.latest[script] = w
	go func() {
		defer close(w.reaped)
		if previous != nil {
			<-previous.reaped
		}
		if w.life.Err() == nil {
			w.announce("starting", "")
			w.ended(w.run())
		}
	}()
	return w
}

// run starts the process and returns why it is gone.
func (w *worker) run() error {
	h := w.host
	process, err := h.Workers.Launcher.Start(w.life, WorkerSpec{
		Seat: h.seat, Script: w.script, Notified: w.notified, Stdout: w.printed, Stderr: w.complained,
	})
	if err != nil {
		return err
	}
	h.workers.mu.Lock()
	w.process = process
	h.workers.mu.Unlock()
	w.announce("running", "")
	close(w.started)
	defer context.AfterFunc(w.life, process.Stop)()
	return process.Wait()
}

func (w *worker) ended(cause error) {
	if w.life.Err() != nil {
		w.announce("stopped", "")
		return
	}
	message := w.host.workers.given.redactLine(cause.Error()) + w.lastWords()
	w.log("error", w.script+": "+message)
	// Under the lock, so that a request made in answer to the event gets a new worker.
	w.host.workers.mu.Lock()
	defer w.host.workers.mu.Unlock()
	w.announce("crashed", message)
	w.end(plugin.Errorf(plugin.CodeOf(cause), "%s", message))
}

func (w *worker) stopIfIdle() {
	w.host.workers.mu.Lock()
	defer w.host.workers.mu.Unlock()
	idle := w.host.scope.Plugin.Manifest.Workers.Idle
	switch remaining := idle - time.Since(w.lastUsed); {
	case w.life.Err() != nil:
	case w.pending > 0 || (w.process != nil && w.process.HasChildren()):
		w.idle.Reset(idle)
	case remaining > 0:
		w.idle.Reset(remaining)
	default:
		w.end(errWorkerStopped)
	}
}

// call sends the request once. Its time runs from when the worker has started.
func (w *worker) call(ctx context.Context, request nodeRequest, secrets map[string]string) (jsontext.Value, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(w.life, func() { fail(context.Cause(w.life)) })()
	select {
	case <-w.started:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	go func() { fail(w.awaitTimeout(ctx, request)) }()

	result, err := w.process.Call(ctx, request.method, request.params, secrets)
	if _, gone := errors.AsType[*plugin.Error](err); gone {
		// A crash is recorded before the caller hears of it, so that its next request starts a new worker.
		<-ctx.Done()
		return nil, context.Cause(ctx)
	}
	return result, err
}

// awaitTimeout returns when the request has run out of time, or ctx has ended.
func (w *worker) awaitTimeout(ctx context.Context, request nodeRequest) error {
	limit := time.Now().Add(request.total)
	for wait := request.silence; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		inAll, inSilence := time.Until(limit), request.silence-time.Since(w.process.LastOutput())
		switch wait = min(inAll, inSilence); {
		case inAll <= 0:
			return plugin.Errorf(plugin.CodeTimeout, "The worker did not answer %s within %s. It may have run.", request.method, request.total)
		case inSilence <= 0:
			return plugin.Errorf(plugin.CodeTimeout, "The worker was silent for %s without answering %s. It may have run.", request.silence, request.method)
		}
	}
}
