package broker

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

func (h *host) model(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}

func (h *host) modelPreference(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}
