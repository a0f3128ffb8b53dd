package engine

import (
	"context"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/server/engine/wire"
)

type panickingHost struct{}

func (panickingHost) Request(context.Context, string, jsontext.Value) (jsontext.Value, error) {
	panic("a bug")
}

func (panickingHost) Log(string, string) { panic("a bug") }

func TestAPanicOverAWorkersFrameEndsOnlyTheWorker(t *testing.T) {
	for _, kind := range []wire.Kind{wire.Request, wire.Log} {
		p, says := fakeWorker(t, panickingHost{}, "")
		_, _ = says.Write(wire.Frame{Kind: kind, ID: "1", Name: "info", Body: []byte("{}")}.Append(nil))
		wantExit(t, p.Wait(), "a bug of its own")
	}
}
