package engine

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

// read handles the worker's frames until it ends or breaks the protocol. It never waits for the
// worker to read, since the worker may be waiting to write.
func (p *process) read() {
	in := bufio.NewReaderSize(p.child.out, wire.BufferSize)
	for {
		frame, err := wire.Read(in, roomForBody)
		if err == nil {
			p.spoke.Store(true)
			p.child.fit(len(frame.Body))
			err = p.handle(frame)
		}
		if violation, ok := errors.AsType[wire.Violation](err); ok {
			p.log.Warn("killed a JavaScript worker that broke the protocol", "pid", p.child.pid, "sent", violation)
			p.kill("the plugin's process broke the protocol: it sent " + string(violation))
		}
		if err != nil {
			return
		}
	}
}

func roomForBody(kind wire.Kind, size int) ([]byte, error) {
	var limit int
	switch kind {
	case wire.Result, wire.Request:
		limit = wire.MaxPayload
	case wire.Loaded:
		limit = wire.MaxBytecode
	default:
		limit = wire.MaxText
	}
	if size < 0 || size > limit {
		return nil, wire.Violation(fmt.Sprintf("a frame of over %d bytes", limit))
	}
	return make([]byte, size), nil
}

func (p *process) handle(frame wire.Frame) error {
	switch frame.Kind {
	case wire.Result:
		if !validJSON(frame.Body) {
			return wire.Violation("a result that is not JSON")
		}
		p.calls.settle(frame.ID, answer{result: frame.Body})
	case wire.Failure:
		p.calls.settle(frame.ID, answer{failure: &plugin.Error{Code: plugin.Code(frame.Name), Message: printable(frame.Body)}})
	case wire.Progress:
		p.calls.heartbeat(frame.ID)
	case wire.Request:
		return p.acceptRequest(frame)
	case wire.Log:
		if host := p.host.Load(); host != nil {
			p.logs.record(*host, frame.Name, frame.Body)
		}
	case wire.Yielded:
		finished, err := frame.Count()
		p.watchdog.yielded(finished)
		return err
	case wire.Sleep:
		nanoseconds, err := frame.Count()
		p.watchdog.setAlarm(nanoseconds)
		return err
	case wire.Loaded:
		if p.isLoaded() {
			return wire.Violation("a second report of having loaded")
		}
		if p.host.Load() == nil {
			p.bytecode = frame.Body
		}
		close(p.loaded)
	case wire.Fatal:
		p.kill(printable(frame.Body))
	default:
		return wire.Violation(fmt.Sprintf("a frame of unknown kind %d", frame.Kind))
	}
	return nil
}

func (p *process) isLoaded() bool {
	select {
	case <-p.loaded:
		return true
	default:
		return false
	}
}

// validJSON holds text to what JSON.stringify makes: one line of UTF-8, safe to splice into a larger
// message. That includes the escape of a lone surrogate, which any sliced string may end in.
func validJSON(text jsontext.Value) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0 && utf8.Valid(text) &&
		text.IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func printable(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }
