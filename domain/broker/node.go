package broker

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// Workers starts a plugin's Node workers.
type Workers interface{}

// workerState is one process's workers.
type workerState struct{}

// startWorkers runs as a process begins, and does not block.
func (h *host) startWorkers() {}

func (h *host) node(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}
