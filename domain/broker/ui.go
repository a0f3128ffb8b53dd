package broker

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

func (h *host) notify(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}

func (h *host) badge(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}

func (h *host) confirm(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}

func (h *host) preview(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}

func (h *host) card(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide it.")
}
