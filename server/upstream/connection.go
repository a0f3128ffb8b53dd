package upstream

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/jsonrpc"
)

// maxMessage holds any picture or document that a model could use, and bounds what one server makes the host hold.
const maxMessage = 32 << 20

// transport carries messages to a server, and hands what comes back to connection.receive.
type transport interface {
	// send takes the frame over, and may return before or after the answer has come. Whatever its
	// error, the request may have run unless that is errStale or says otherwise.
	send(ctx context.Context, x *exchange, frame *jsonrpc.Frame) error
	// tell sends a notification or an answer, and waits until it is on its way.
	tell(ctx context.Context, agreed *agreement, line []byte) error
	// post is tell for a sender that cannot wait. A server that is not listening loses the line.
	post(line []byte)
	// close ends the connection's life, at once or as soon as the server has gone.
	close()
}

// errStale refuses a request of a session that the server has forgotten.
var errStale = errors.New("the server no longer knows the session")

// connection implements plugin.Connection.
type connection struct {
	launch   plugin.Launch
	version  string
	wire     transport
	secrets  secrets
	output   *plugin.OutputLimiter
	pending  jsonrpc.Pending[*exchange]
	agreed   atomic.Pointer[agreement]
	renewing chan struct{}
	asks     asks
	// subscribing is held while a subscription is made or ended.
	subscribing chan struct{}

	// life ends with an *ExitError. tasks is what runs until then.
	life  context.Context
	end   context.CancelCauseFunc
	tasks sync.WaitGroup

	mu sync.Mutex
	// subscribed holds, for each resource, what ends its subscription.
	subscribed map[string]context.CancelFunc
}

func (n *Connector) newConnection(launch plugin.Launch) *connection {
	c := &connection{
		launch: launch, version: n.config.Version, output: plugin.NewOutputLimiter(),
		renewing: make(chan struct{}, 1), subscribing: make(chan struct{}, 1), subscribed: map[string]context.CancelFunc{},
	}
	c.secrets.fix(launch.Endpoint.Secrets)
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// spawn runs a task that ends with the connection's life, unless that is over.
func (c *connection) spawn(task func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	alive := c.life.Err() == nil
	if alive {
		c.tasks.Go(func() { c.contain(task) })
	}
	return alive
}

// contain ends the connection if work panics.
func (c *connection) contain(work func()) {
	if fault := plugin.Contain(work); fault != nil {
		c.end(fault)
		c.wire.close()
	}
}

func (c *connection) Greeting() plugin.Greeting { return c.agreed.Load().greeting }

// Send does nothing: a server has no script to hear it.
func (c *connection) Send(string, jsontext.Value) {}

func (c *connection) Wait() *plugin.ExitError {
	<-c.life.Done()
	c.mu.Lock()
	exit, _ := errors.AsType[*plugin.ExitError](context.Cause(c.life))
	c.mu.Unlock() // no task is being spawned now, or will be
	c.tasks.Wait()
	return exit
}

func (c *connection) Stop() {
	c.wire.close()
	_ = c.Wait()
}

// maxLogged is enough of one line to see what it is.
const maxLogged = 4 << 10

func (c *connection) log(level, text string) {
	if c.output.Allow(c.launch.Host) {
		c.launch.Host.Log(level, clip(c.secrets.text(text), maxLogged))
	}
}

func (c *connection) hear(method string, params jsontext.Value) {
	if c.launch.Hear != nil {
		c.launch.Hear(method, params)
	}
}
