package engine

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// process is the host's side of one worker, from spare to reaped. It implements plugin.Process.
type process struct {
	child  *child
	limits Limits
	log    *slog.Logger

	// host is set once, when the worker is given a plugin.
	host atomic.Pointer[plugin.Host]
	// loads is Runtime.Loads of that plugin, and is set before any call.
	loads    bool
	outbox   *outbox
	calls    calls
	requests *requests
	logs     *logLimiter
	watchdog *watchdog

	// ctx ends when the worker has been reaped; done closes when its goroutines have ended too.
	ctx        context.Context
	cancel     context.CancelCauseFunc
	goroutines sync.WaitGroup
	done       chan struct{}

	loaded chan struct{}
	// bytecode is set before loaded closes, and only for a worker that was given no plugin to run.
	bytecode []byte
	spoke    atomic.Bool
	// killed is the first reason given for ending the worker, if it did not just die.
	killed atomic.Pointer[plugin.ExitError]
	exit   *plugin.ExitError
}

func newProcess(child *child, limits Limits, log *slog.Logger) *process {
	p := &process{
		child:    child,
		limits:   limits,
		log:      log,
		outbox:   newOutbox(),
		calls:    calls{open: map[string]openCall{}},
		requests: newRequests(),
		logs:     newLogLimiter(),
		watchdog: newWatchdog(),
		done:     make(chan struct{}),
		loaded:   make(chan struct{}),
	}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	return p
}

// run serves the worker until it ends, and then cleans up after it.
func (p *process) run() {
	p.goroutines.Go(p.write)
	p.goroutines.Go(p.watch)
	if fault := plugin.Contain(p.read); fault != nil {
		p.kill(fault.Reason)
	}

	p.child.kill()
	p.exit = p.explain(<-p.child.exited)
	p.cancel(p.exit)
	p.calls.failAll(p.exit)
	p.child.close()
	p.goroutines.Wait()
	close(p.done)
}

func (p *process) explain(e exit) *plugin.ExitError {
	stderr := printable([]byte(e.stderr))
	if host := p.host.Load(); host != nil && stderr != "" {
		(*host).Log("error", stderr)
	}
	if killed := p.killed.Load(); killed != nil {
		return killed
	}
	reason := e.reason
	if firstLine, _, _ := strings.Cut(stderr, "\n"); firstLine != "" {
		reason += ": " + firstLine
	}
	return &plugin.ExitError{Reason: reason}
}

// load sends the frames that end in Loaded. host is nil if they run no script. After an error the
// worker has ended.
func (p *process) load(ctx context.Context, host plugin.Host, frames ...wire.Frame) error {
	if host != nil {
		p.host.Store(&host)
	}
	if ctx.Err() == nil {
		p.outbox.force(frames...)
	}
	select {
	case <-p.loaded:
		return nil
	case <-p.done:
		return p.exit
	case <-ctx.Done():
		p.Stop()
		return context.Cause(ctx)
	}
}

func (p *process) diedSilently() bool { return p.killed.Load() == nil && !p.spoke.Load() }

func (p *process) Call(ctx context.Context, call plugin.Call) (jsontext.Value, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if !p.couldFit(call.Args) {
		return nil, plugin.Errorf(plugin.CodeTooLarge, "the arguments are larger than the plugin's heap")
	}
	answer, err := p.calls.add(call)
	if err != nil {
		return nil, err
	}
	frame := wire.Frame{Kind: wire.Call, ID: call.ID, Name: call.Tool, Body: call.Args}
	if call.Method != "" {
		frame.Kind, frame.Name = wire.Invoke, string(call.Method)
	}
	if p.sendToIdle(frame) || p.outbox.put(frame, ctx.Done(), p.ctx.Done()) || ctx.Err() == nil {
		select {
		case a := <-answer:
			if a.card != nil {
				select {
				case <-a.card:
				case <-ctx.Done():
				}
			}
			if a.failure != nil {
				return nil, p.pluginFailure(call, a.failure)
			}
			return a.result, a.err
		case <-ctx.Done():
		}
	}
	p.calls.take(call.ID)
	return nil, context.Cause(ctx)
}

func (p *process) Send(topic string, message jsontext.Value) {
	if !p.couldFit(message) || p.outbox.offer(wire.Frame{Kind: wire.Message, Name: topic, Body: message}) != nil {
		p.log.Debug("dropped a message that a JavaScript worker had no room for", "topic", topic)
	}
}

// couldFit keeps from the worker a payload that it could only choke on.
func (p *process) couldFit(payload []byte) bool { return int64(len(payload)) <= p.limits.Heap }

func (p *process) Wait() *plugin.ExitError {
	<-p.done
	return p.exit
}

func (p *process) Stop() {
	p.kill("the plugin was stopped")
	<-p.done
}

// kill is not gentle, because a worker holds nothing that it could save.
func (p *process) kill(reason string) {
	p.killed.CompareAndSwap(nil, &plugin.ExitError{Reason: reason})
	p.child.kill()
}
