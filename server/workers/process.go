package workers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/broker"
	"plughost/domain/plugin"
	"plughost/server/jsonrpc"
	"plughost/server/native"
)

const (
	// maxMessage is as much as an entry script can parse and pass on within its default heap.
	maxMessage = 16 << 20
	// maxPrinted is well above what is logged of a line, so that a credential is redacted whole before the cut.
	maxPrinted = 64 << 10
	// maxStatus holds a count of children.
	maxStatus = 8
)

// process implements broker.WorkerProcess.
type process struct {
	child *native.Process
	conn  *jsonrpc.Conn
	mcp   bool
	// up closes when the bootstrap runs, just before it loads the script.
	up          chan struct{}
	hasChildren atomic.Bool
	lastOutput  atomic.Pointer[time.Time]

	// The fields below are set before gone is closed.
	gone    chan struct{}
	exit    *plugin.ExitError
	tooLong bool
	fault   atomic.Pointer[plugin.ExitError]
}

// attend serves the child's pipes until it has ended.
func attend(child *native.Process, status io.ReadCloser, spec broker.WorkerSpec) *process {
	p := &process{
		child: child, conn: jsonrpc.NewConn(), mcp: spec.Seat.Plugin.Manifest.Workers.MCP,
		up: make(chan struct{}), gone: make(chan struct{}),
	}
	p.lastOutput.Store(new(time.Now()))
	var pipes sync.WaitGroup
	read := func(pipe func()) {
		pipes.Go(func() {
			if fault := plugin.Contain(pipe); fault != nil {
				p.fault.Store(fault)
				child.Kill()
			}
		})
	}
	// A worker that has lost either half of the connection is of no more use.
	pipes.Go(func() {
		_ = p.conn.Write(child.Stdin)
		child.Stop()
	})
	read(func() {
		err := p.conn.Read(noting{child.Stdout, p}, maxMessage, jsonrpc.Handler{
			Notified: spec.Notified,
			Junk:     func(line []byte) { spec.Stdout(string(line[:min(len(line), maxPrinted)])) },
		})
		p.tooLong = errors.Is(err, jsonrpc.ErrTooLong)
		child.Stop()
		_, _ = io.Copy(io.Discard, child.Stdout) // The pipe closes when it has been read to its end.
	})
	read(func() {
		for line := range jsonrpc.Lines(noting{child.Stderr, p}, maxPrinted) {
			spec.Stderr(string(line))
		}
	})
	pipes.Go(func() {
		defer status.Close()
		cameUp := sync.OnceFunc(func() { close(p.up) })
		for count := range jsonrpc.Lines(status, maxStatus) {
			p.hasChildren.Store(string(count) != "0")
			cameUp()
		}
	})
	go func() {
		defer close(p.gone)
		pipes.Wait()
		p.exit = cmp.Or(p.fault.Load(), child.Wait())
	}()
	return p
}

// noting notes when its process writes, be it only part of a line.
type noting struct {
	io.Reader
	process *process
}

func (n noting) Read(buffer []byte) (int, error) {
	count, err := n.Reader.Read(buffer)
	n.process.lastOutput.Store(new(time.Now()))
	return count, err
}

func (p *process) Call(ctx context.Context, method string, params jsontext.Value, secrets map[string]string) (jsontext.Value, error) {
	request := jsonrpc.Request{Method: method, Params: params}
	// The format sends null for no params, which MCP's libraries do not take for a request.
	if len(params) == 0 && !p.mcp {
		request.Params = jsontext.Value("null")
	}
	if len(secrets) > 0 {
		request.Extra = map[string]any{"cindy": map[string]any{"secrets": secrets}}
	}
	result, err := p.conn.Call(ctx, request)
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, &broker.WorkerError{Message: failure.Message, Data: failure.Data}
	}
	if errors.Is(err, jsonrpc.ErrClosed) {
		return nil, p.Wait()
	}
	return result, err
}

func (p *process) LastOutput() time.Time { return *p.lastOutput.Load() }

func (p *process) HasChildren() bool { return p.hasChildren.Load() }

func (p *process) Wait() *plugin.Error {
	<-p.gone
	if p.tooLong {
		return plugin.Errorf(broker.CodeProtocolError, "The worker wrote a line longer than %d MiB, and was stopped.", maxMessage>>20)
	}
	return plugin.Errorf(broker.CodeExited, "The worker is gone: %s.", sentence(p.exit))
}

func (p *process) Stop() {
	p.child.Stop()
	<-p.gone
}

// sentence fits an error's text to the end of one.
func sentence(err error) string { return strings.TrimSuffix(err.Error(), ".") }
