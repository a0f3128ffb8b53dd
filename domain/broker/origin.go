package broker

import (
	"context"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// OriginRequest is a script's request to its own origin, such as GET /kv.
type OriginRequest struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	Body   string `json:"body"`
}

// OriginReply answers an OriginRequest.
type OriginReply struct {
	Status      int    `json:"status"`
	ContentType string `json:"contentType,omitzero"`
	Body        string `json:"body"`
}

// Origin serves a plugin's same-origin endpoints on behalf of the scope. It writes the reply's body to body.
type Origin interface {
	Serve(ctx context.Context, scope setup.Scope, request OriginRequest, body io.Writer) (OriginReply, error)
}

func (h *host) origin(ctx context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	request, err := decode[OriginRequest](params)
	if err != nil {
		return nil, err
	}
	body := h.newReplyText(ctx, ctx)
	reply, err := h.Origin.Serve(ctx, h.scope, request, body)
	reply.Body = body.text.String()
	return reply, err
}

// AppContext is what a plugin may know of the host.
type AppContext struct {
	Region string `json:"region"`
	Locale string `json:"locale"`
}

// NewAppContext describes a host with that locale. plughost has no regional edition.
func NewAppContext(locale string) AppContext { return AppContext{Region: "global", Locale: locale} }

func (h *host) appContext(context.Context, jsontext.Value, *plugin.AuditEntry) (any, error) {
	return map[string]AppContext{"context": NewAppContext(h.Locale)}, nil
}

// Channels carries a script's BroadcastChannel messages to the plugin's open pages. It does not block.
type Channels interface {
	ToPages(scope setup.Scope, message jsontext.Value)
}

func (h *host) broadcast(_ context.Context, message jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	h.Channels.ToPages(h.scope, message.Clone())
	return struct{}{}, nil
}
