// Package jsonrpc is the calling end of JSON-RPC 2.0 over a pair of pipes, one message to a line.
// Payloads stay raw, so numbers keep their digits.
package jsonrpc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	version        = "2.0"
	methodNotFound = -32601
	// A peer that sends requests and does not read loses the refusals past maxRefusals.
	maxRefusals = 64
	// maxID is far above any real id, and bounds what a waiting refusal holds.
	maxID = 1024
)

// The reasons for which a connection ends.
var (
	ErrClosed  = errors.New("the connection has ended")
	ErrTooLong = errors.New("a line is too long")
)

// Sliced JavaScript strings may hold half a surrogate pair.
var lenient = jsontext.AllowInvalidUTF8(true)

// Error is the error with which the peer answered.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Request is a call or a notification.
type Request struct {
	Method string
	// Params is left out when it is empty.
	Params jsontext.Value
	// Extra holds further members of the message.
	Extra map[string]any
}

// Handler takes what the peer sends besides answers. Its functions run one at a time, in the
// order of arrival, and hold up the answers behind them.
type Handler struct {
	Notified func(method string, params jsontext.Value)
	// Junk gets a line that is no message. The line is valid only until it returns.
	Junk func(line []byte)
}

// Conn is one connection. Its methods may run concurrently.
type Conn struct {
	// requests has no buffer, so one that is given up while the peer is not reading is never sent.
	requests chan []byte
	refusals chan []byte
	ended    chan struct{}

	mu      sync.Mutex
	lastID  uint64
	waiting map[string]chan<- incoming
}

type outgoing struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Error   *Error         `json:"error,omitzero"`
	Extra   map[string]any `json:",embed"`
}

type incoming struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params"`
	Result  jsontext.Value `json:"result"`
	Error   jsontext.Value `json:"error"`
}

// NewConn returns a connection on which calls wait for Read and Write to run.
func NewConn() *Conn {
	return &Conn{
		requests: make(chan []byte), refusals: make(chan []byte, maxRefusals), ended: make(chan struct{}),
		waiting: map[string]chan<- incoming{},
	}
}

// Call sends the request once and returns its result. The error is an *Error, ErrClosed or
// context.Cause(ctx); a later answer is then dropped.
func (c *Conn) Call(ctx context.Context, request Request) (jsontext.Value, error) {
	answered := make(chan incoming, 1)
	c.mu.Lock()
	c.lastID++
	id := strconv.FormatUint(c.lastID, 10)
	c.waiting[id] = answered
	c.mu.Unlock()
	defer c.take(id)

	if err := c.send(ctx, jsontext.Value(`"`+id+`"`), request); err != nil {
		return nil, err
	}
	select {
	case answer := <-answered:
		return answer.outcome()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.ended:
		if len(answered) > 0 {
			return (<-answered).outcome()
		}
		return nil, ErrClosed
	}
}

// Notify sends a request that needs no answer.
func (c *Conn) Notify(ctx context.Context, request Request) error { return c.send(ctx, nil, request) }

func (c *Conn) send(ctx context.Context, id jsontext.Value, request Request) error {
	line, err := encode(outgoing{ID: id, Method: request.Method, Params: request.Params, Extra: request.Extra})
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case c.requests <- line:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.ended:
		return ErrClosed
	}
}

func encode(message outgoing) ([]byte, error) {
	message.Version = version
	line, err := json.Marshal(message, lenient)
	return append(line, '\n'), err
}

func (c *Conn) take(id string) chan<- incoming {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := c.waiting[id]
	delete(c.waiting, id)
	return answered
}

// Write sends messages to w until that fails or Read has returned. It is called once.
func (c *Conn) Write(w io.Writer) error {
	for {
		var line []byte
		select {
		case line = <-c.requests:
		case line = <-c.refusals:
		case <-c.ended:
			return ErrClosed
		}
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
}

// Read takes messages from r, and returns ErrClosed at its end or ErrTooLong at a line longer than
// limit. Either ends the connection. It is called once.
func (c *Conn) Read(r io.Reader, limit int, handler Handler) error {
	defer close(c.ended)
	for line, whole := range Lines(r, limit) {
		if !whole {
			return ErrTooLong
		}
		var message incoming
		if json.Unmarshal(line, &message, lenient) != nil || !c.dispatch(message, handler) {
			handler.Junk(line)
		}
	}
	return ErrClosed
}

// dispatch reports whether the message is one.
func (c *Conn) dispatch(message incoming, handler Handler) bool {
	switch hasID := present(message.ID); {
	case message.Version != version || len(message.ID) > maxID || (message.Method == "" && !hasID):
		return false
	case message.Method == "":
		// Some peers turn the id into a number.
		if answered := c.take(string(bytes.Trim(message.ID, `"`))); answered != nil {
			answered <- message
		}
	case hasID:
		line, _ := encode(outgoing{ID: message.ID, Error: &Error{Code: methodNotFound, Message: "The host takes no requests."}})
		select {
		case c.refusals <- line:
		default:
		}
	default:
		handler.Notified(message.Method, message.Params)
	}
	return true
}

func present(member jsontext.Value) bool { return len(member) > 0 && member.Kind() != 'n' }

func (m incoming) outcome() (jsontext.Value, error) {
	if present(m.Error) {
		// Whatever its shape, an error fails the call.
		var failure Error
		if json.Unmarshal(m.Error, &failure, lenient) != nil || failure.Message == "" {
			failure.Message = string(m.Error)
		}
		return nil, &failure
	}
	if len(m.Result) == 0 { // JavaScript leaves out an undefined result.
		return jsontext.Value("null"), nil
	}
	return m.Result, nil
}
