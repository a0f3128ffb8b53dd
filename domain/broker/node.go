package broker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// The codes with which a request to a worker fails, besides the common ones.
const (
	CodeStartFailed   plugin.Code = "PROCESS_START_FAILED"
	CodeExited        plugin.Code = "PROCESS_EXITED"
	CodeProtocolError plugin.Code = "PROTOCOL_ERROR"
)

// WorkerLauncher starts Node workers.
type WorkerLauncher interface {
	// Start returns once the worker takes requests. A failure is a *plugin.Error, and leaves no process.
	Start(ctx context.Context, spec WorkerSpec) (WorkerProcess, error)
}

// WorkerSpec is one script to run. Its functions may run concurrently, do not block, and are
// not called once the process has been waited for.
type WorkerSpec struct {
	Seat   plugin.Seat
	Script string
	// Notified gets each notification.
	Notified func(method string, params jsontext.Value)
	// Stdout gets each line that is not a message, and Stderr every line.
	Stdout, Stderr func(line string)
}

// WorkerProcess is a running worker. Its methods may run concurrently.
type WorkerProcess interface {
	// Call sends one request. The error is a *WorkerError, what Wait returns, or context.Cause(ctx).
	Call(ctx context.Context, method string, params jsontext.Value, secrets map[string]string) (jsontext.Value, error)
	// LastOutput is when the worker last wrote anything.
	LastOutput() time.Time
	HasChildren() bool
	// Wait blocks until the worker and its descendants are gone, and says why they are.
	Wait() *plugin.Error
	// Stop ends them and waits. Calling it again is safe.
	Stop()
}

// WorkerError is the error with which a worker answered a request.
type WorkerError struct {
	Message string
	Data    jsontext.Value
}

func (e *WorkerError) Error() string { return e.Message }

// Workers knows every process that may have Node workers.
type Workers struct {
	Launcher WorkerLauncher

	mu    sync.Mutex
	hosts map[*host]struct{}
}

// Changed follows the change bus: revoking the permission stops a plugin's workers, also those of a process that is finishing its calls.
func (w *Workers) Changed(change event.Change) {
	if change.Reason != event.Permissions {
		return
	}
	w.each(func(h *host) {
		if h.scope.Plugin.ID == change.PluginID && h.revoked(plugin.PermissionNode) {
			h.stopWorkers(plugin.Errorf(plugin.CodePermissionDenied, "The user has revoked the permission node, so the worker was stopped."))
		}
	})
}

// Close stops every worker and waits for it.
func (w *Workers) Close() { w.each((*host).Close) }

func (w *Workers) each(visit func(*host)) {
	w.mu.Lock()
	hosts := slices.Collect(maps.Keys(w.hosts))
	w.mu.Unlock()
	var visits sync.WaitGroup
	for _, h := range hosts {
		visits.Go(func() { visit(h) })
	}
	visits.Wait()
}

// startWorkers runs as a process begins, and does not block.
func (h *host) startWorkers() {
	if h.scope.Plugin.Manifest.Workers == nil {
		return
	}
	h.workers.latest, h.workers.output = map[string]*worker{}, plugin.NewOutputLimiter()
	h.Workers.mu.Lock()
	if h.Workers.hosts == nil {
		h.Workers.hosts = map[*host]struct{}{}
	}
	h.Workers.hosts[h] = struct{}{}
	h.Workers.mu.Unlock()
	context.AfterFunc(h.seat.Life, h.Close)
	h.startResidentWorker()
}

// Close stops the process's workers for good, and waits for them. Calling it again is safe.
func (h *host) Close() {
	h.workers.mu.Lock()
	h.workers.closed = true
	h.workers.mu.Unlock()
	h.stopWorkers(errWorkerStopped)
	h.Workers.mu.Lock()
	defer h.Workers.mu.Unlock()
	delete(h.Workers.hosts, h)
}

// nodeFailure is a worker's own error. It goes out as a reply, since a refusal has no room for data.
type nodeFailure struct {
	OK      bool           `json:"ok"`
	Code    plugin.Code    `json:"errorCode"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (h *host) node(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	request, err := readNodeRequest(params, h.scope.Plugin.Manifest.Workers)
	if err != nil {
		return nil, err
	}
	audit.Target = request.script + " " + request.method
	secrets, err := h.boundSecrets(ctx, request)
	if err != nil {
		return nil, err
	}
	w, err := h.acquireWorker(request.script)
	if err != nil {
		return nil, err
	}
	defer w.release()
	given := &h.workers.given
	given.add(secrets)

	result, err := w.call(ctx, request, secrets)
	if failure, ok := errors.AsType[*WorkerError](err); ok {
		data, err := given.redactJSON(failure.Data)
		return nodeFailure{Code: CodeProtocolError, Message: given.redactLine(failure.Message), Data: data}, err
	}
	if err != nil {
		return nil, err
	}
	result, err = given.redactJSON(result)
	return map[string]jsontext.Value{"result": result}, err
}
