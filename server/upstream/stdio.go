package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"plughost/domain/plugin"
	"plughost/server/jsonrpc"
	"plughost/server/native"
	"plughost/server/sse"
)

const (
	// maxPrinted is well above what is logged of a line, so that a credential is redacted whole before the cut.
	maxPrinted = 64 << 10
	// maxJunkTries bounds the search for a message at the end of a line of junk.
	maxJunkTries = 32
)

// stdio is the transport to a process of the host's own.
type stdio struct {
	c      *connection
	child  *native.Process
	outbox *jsonrpc.Outbox
	stderr lastWords
}

// start runs a local server. One that speaks both eras is given the older, in which it can ask its client in either way:
// under the newer, libraries refuse a tool that sends a request of its own.
func (n *Connector) start(ctx context.Context, launch plugin.Launch, expected era) (*connection, error) {
	c := n.newConnection(launch)
	child, err := n.config.Native.StartServer(ctx, launch.Seat, launch.Endpoint, n.config.Path)
	if err != nil {
		return nil, &plugin.ExitError{Reason: c.secrets.text(err.Error())}
	}
	s := attend(c, child)
	if err = c.greet(ctx, cmp.Or(expected, legacy)); err == nil {
		return c, nil
	}
	child.Kill()
	reason := c.Wait().Reason
	if _, exited := errors.AsType[*plugin.ExitError](err); !exited {
		reason = "its MCP server did not start: " + clip(c.secrets.text(err.Error()), maxFailureText) + s.stderr.sentence()
	}
	if fix := n.config.Native.Remedy(launch.Seat, launch.Endpoint, s.stderr.text()); fix != "" {
		reason += "\n" + c.secrets.text(fix)
	}
	return nil, &plugin.ExitError{Reason: reason}
}

// attend serves the child's pipes until it has ended.
func attend(c *connection, child *native.Process) *stdio {
	s := &stdio{c: c, child: child, outbox: jsonrpc.NewOutbox(c.life.Done(), c.pending.Len)}
	c.wire = s
	// A server that has lost either half of the connection is of no more use.
	c.spawn(func() {
		_ = s.outbox.Write(child.Stdin)
		child.Stop()
	})
	c.spawn(func() {
		var stderr sync.WaitGroup
		stderr.Go(func() { c.contain(s.readStderr) })
		c.contain(func() { s.read(child.Stdout) })
		child.Stop()
		stderr.Wait()
		c.end(&plugin.ExitError{Reason: child.Wait().Reason + s.stderr.sentence()})
	})
	return s
}

func (s *stdio) read(stdout io.Reader) {
	lines := jsonrpc.NewLineReader(stdout, maxMessage)
	for line, whole := range lines.All {
		if !whole {
			s.c.overlong(bytes.Clone(line[:sse.EndSize]), lines.Tail(), nil)
		} else if !s.c.receive(line, nil) {
			s.junk(line)
		}
	}
}

// messageStart finds where a message may begin, behind text that was printed without a newline.
var messageStart = lazyPattern(`\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:`)

func (s *stdio) junk(line []byte) {
	for _, found := range messageStart().FindAllIndex(line[:min(len(line), maxPrinted<<4)], maxJunkTries) {
		if found[0] > 0 && s.c.receive(line[found[0]:], nil) {
			line = line[:found[0]]
			break
		}
	}
	if line = bytes.TrimSpace(line); len(line) > 0 {
		s.c.log("info", string(line[:min(len(line), maxPrinted)]))
	}
}

func (s *stdio) readStderr() {
	for line := range jsonrpc.Lines(s.child.Stderr, maxPrinted) {
		s.stderr.add(s.c.secrets.text(string(line)))
		s.c.log("warn", string(line))
	}
}

func (s *stdio) send(ctx context.Context, _ *exchange, frame *jsonrpc.Frame) error {
	err := s.outbox.Send(ctx, frame)
	if errors.Is(err, jsonrpc.ErrClosed) {
		return context.Cause(s.c.life)
	}
	return err
}

func (s *stdio) tell(ctx context.Context, _ *agreement, line []byte) error {
	return s.send(ctx, nil, &jsonrpc.Frame{Bytes: line})
}

func (s *stdio) post(line []byte) { s.outbox.Post(line) }

func (s *stdio) close() { s.child.Stop() }
