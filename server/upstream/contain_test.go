package upstream

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

type closingWire struct {
	transport
	closed bool
}

func (w *closingWire) close() { w.closed = true }

func TestAPanicOverAServersMessageEndsOnlyItsConnection(t *testing.T) {
	launch := plugin.Launch{Endpoint: &plugin.Endpoint{}, Hear: func(string, jsontext.Value) { panic("a bug") }}
	c, wire := new(Connector).newConnection(launch), new(closingWire)
	c.wire = wire
	c.spawn(func() { c.receive([]byte(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`), nil) })
	if exit := c.Wait(); !wire.closed || !strings.Contains(exit.Reason, "a bug of its own") {
		t.Fatalf("closed: %v, after %v", wire.closed, exit)
	}
}
