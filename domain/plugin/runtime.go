package plugin

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Runtime says how a plugin's code runs and how its failures are named.
type Runtime struct {
	// Entry is the path of the script. It is empty for a plugin that is an MCP server.
	Entry string
	// Facade names the JavaScript global that the script expects, such as "cindy".
	Facade string
	// Node runs the entry in a Node process instead of the JavaScript engine.
	Node bool
	// Loads is set for a plugin with a lifecycle: it is sent the Methods, registers its tools and
	// commands as it runs, is stopped when a handler overruns, and stays down after a crash unless a service brings it back.
	Loads bool
	// PerWorkspace gives each working directory a process of its own.
	PerWorkspace bool
	// Resident plugins run while they are enabled; others from their first call until idle.
	Resident bool
	// CallTimeout restarts with each progress report, until the call has taken CallLimit in all.
	CallTimeout time.Duration
	CallLimit   time.Duration
	TimeoutCode Code
	CrashCode   Code
}

// Launch is what a process needs to run one plugin.
type Launch struct {
	Manifest *Manifest
	// Script is the entry file. A launcher that needs more of the package finds it through Seat.
	Script []byte
	Host   Host
	Seat   Seat
	// Endpoint is where an MCP server is, with its templates filled in.
	Endpoint *Endpoint
	// Hear takes an MCP server's notifications that belong to no request. It does not block.
	Hear func(method string, params jsontext.Value)
}

// Seat is one process's place in the host: whose it is, and what it may see.
type Seat struct {
	User   UserID
	Plugin *Plugin
	// Workspace is empty for the plugin's main process, whose registrations and services are the ones that count.
	Workspace string
	// Server is set when the process is one of the plugin's MCP servers.
	Server *Server
	// Standby is nil, or is closed once this is the one process of a resident plugin that runs unasked, on any node.
	Standby <-chan struct{}
	// Life ends with the process.
	Life context.Context
	// Restricted is set once the process has worked for anyone who lacks Full Access. What they left running
	// cannot be told from a later caller's work, so from then on nobody's Full Access counts in it.
	Restricted *atomic.Bool
	// Send hands the process a message that needs no answer. It does not block.
	Send func(topic string, message jsontext.Value)
}

// Method names what a plugin that Loads is asked to do, other than run a tool.
type Method string

// The methods. Their arguments are {} for the first two, {channel, payload} for the last, and otherwise {id}.
const (
	MethodLoad         Method = "load"
	MethodUnload       Method = "unload"
	MethodCommand      Method = "command"
	MethodStartService Method = "service.start"
	MethodStopService  Method = "service.stop"
	MethodPanel        Method = "panel"
)

// Host is the only way out of a plugin's process. It is bound to one user and plugin,
// so nothing that the process says can change who it is. Its methods may run concurrently.
type Host interface {
	// Request serves one capability. params is valid JSON. A failure is an *Error whose code and
	// message the plugin may see. ctx ends when the reply has been handed over, or with the process.
	Request(ctx context.Context, capability string, params jsontext.Value) (jsontext.Value, error)
	// Log records a line that the plugin printed, or an exception that it did not catch.
	Log(level, text string)
}

// Call is one tool call on its way to a process.
type Call struct {
	// ID is the UUID that the plugin sees, and names in its requests.
	ID string
	// Either Tool or Method is set.
	Tool   string
	Method Method
	// Args is a valid JSON object. It is not used after Process.Call has returned.
	Args jsontext.Value
	// Progress, if set, is called for each heartbeat. It must not block.
	Progress func()
	// Client is set when an MCP client made the call. Listed is set when Tool is an MCP server's.
	Client Client
	Listed *ListedTool
}

// Process is a running plugin. Its methods may run concurrently.
type Process interface {
	// Call sends the call once and returns its result, which is valid JSON owned by the caller.
	// The error is an *Error with FromPlugin set when the plugin reported a failure, an *ExitError
	// when the process ended first, or context.Cause(ctx); a later answer is then dropped.
	Call(ctx context.Context, call Call) (jsontext.Value, error)
	// Send hands the script a JSON message that needs no answer. It does not block.
	Send(topic string, message jsontext.Value)
	// Wait blocks until the process has ended and been reaped, and says why it ended.
	Wait() *ExitError
	// Stop ends the process and waits for it. Calling it again is safe.
	Stop()
}

// ExitError says why a plugin's process ended, in words fit for the agent and the user.
type ExitError struct {
	Reason string
}

func (e *ExitError) Error() string { return e.Reason }
