package broker

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/bus"
	"plughost/domain/plugin"
)

// member is the process's place on the bus.
func (h *host) member() *bus.Member {
	h.desk.joining.Do(func() {
		h.desk.member = h.Desk.Bus.Join(h.seat, func() bool { return !h.revoked(plugin.PermissionSubscribe) })
	})
	return h.desk.member
}

type publishInput struct {
	Topic   string         `json:"topic"`
	Payload jsontext.Value `json:"payload"`
}

func (in publishInput) target() string { return in.Topic }

func (h *host) publish(_ context.Context, in publishInput) (any, error) {
	delivered, err := h.member().Publish(in.Topic, in.Payload, time.Now())
	return map[string]any{"ok": true, "delivered": delivered}, err
}

type patternInput struct {
	Pattern string `json:"pattern"`
}

func (in patternInput) target() string { return in.Pattern }

func (h *host) subscribe(ctx context.Context, in patternInput) (any, error) {
	id, err := h.member().Subscribe(in.Pattern)
	if err == nil {
		h.Desk.Bus.Settle(ctx)
	}
	return id, err
}

type subscriptionInput struct {
	ID string `json:"id"`
}

func (h *host) unsubscribe(_ context.Context, in subscriptionInput) (any, error) {
	h.member().Unsubscribe(in.ID)
	return nil, nil
}
