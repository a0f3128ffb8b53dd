// Package sse reads streams of server-sent events.
package sse

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"strconv"
	"time"

	"plughost/server/jsonrpc"
)

const (
	// EndSize is how much is kept of each end of data that is too long.
	EndSize = 256
	// maxField bounds an event's name and id.
	maxField = 4 << 10

	byteOrderMark = "\ufeff"
)

// Event is one server-sent event with data. Its bytes are valid until the next is asked for.
type Event struct {
	// Name is "message" unless the server gave another.
	Name string
	Data []byte
	// Tail is set for data past the limit, to its end. Data is then its beginning.
	Tail []byte
}

// Position is where a stream left off.
type Position struct {
	// LastID is the id of the last whole event, and Retry how long the server wants a client to wait before it returns.
	LastID string
	Retry  time.Duration
}

// Events yields a stream's events until it ends, and keeps at up to date.
func Events(stream io.Reader, limit int, at *Position) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		event, id := Event{Name: "message"}, at.LastID
		lines := jsonrpc.NewLineReader(&lineFeeds{from: stream}, limit+len(byteOrderMark+"data: "))
		mark := []byte(byteOrderMark)
		for line, whole := range lines.All {
			line, mark = bytes.TrimPrefix(line, mark), nil
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case len(line) == 0:
				at.LastID, event.Data = id, bytes.TrimSuffix(event.Data, []byte("\n"))
				if len(event.Data) > 0 && !yield(event) {
					return
				}
				event = Event{Name: "message"}
			case string(field) == "data" && whole && event.Tail == nil && len(event.Data)+len(value) <= limit:
				event.Data = append(append(event.Data, value...), '\n')
			case string(field) == "data":
				head := append(event.Data, value[:min(len(value), EndSize)]...)
				event.Data = bytes.Clone(head[:min(len(head), EndSize)])
				event.Tail = append(event.Tail[max(0, len(event.Tail)-EndSize):], bytes.TrimPrefix(lines.Tail(), []byte("data:"))...)
			case len(value) > maxField:
			case string(field) == "event":
				event.Name = cmp.Or(string(value), "message")
			case string(field) == "id" && bytes.IndexByte(value, 0) < 0:
				id = string(value)
			case string(field) == "retry":
				if milliseconds, err := strconv.ParseUint(string(value), 10, 31); err == nil {
					at.Retry = time.Duration(milliseconds) * time.Millisecond
				}
			}
		}
	}
}

// lineFeeds turns each of a stream's three kinds of line end into a line feed, without waiting for what follows a CR.
type lineFeeds struct {
	from    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	kept := 0
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR {
			rest = bytes.TrimPrefix(rest, []byte("\n"))
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte("\r"))
		if kept += copy(p[kept:], line); l.afterCR {
			p[kept] = '\n'
			kept++
		}
	}
	return kept, err
}
