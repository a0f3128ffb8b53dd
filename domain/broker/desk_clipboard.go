package broker

import (
	"context"
	"time"
)

func (h *host) readClipboard(ctx context.Context, _ noInput) (any, error) {
	return h.Desk.Clipboard.Text(ctx, h.scope.User), nil
}

func (h *host) clipboardHistory(ctx context.Context, _ noInput) (any, error) {
	history, size := h.Desk.Clipboard.History(ctx, h.scope.User, time.Now()), 0
	for _, entry := range history {
		size += len(entry.Text)
	}
	return history, h.newReplyText(ctx, ctx).reserve(size)
}

// A text counts once more for each copyUnit, since every client is sent all of it. One that is too large is refused as such.
const (
	copyUnit     = 64 << 10
	maxCopyUnits = 16
)

type clipboardInput struct {
	Text string `json:"text"`
}

func (h *host) writeClipboard(_ context.Context, in clipboardInput) (any, error) {
	if err := h.spendMany(copies, 1+min(len(in.Text)/copyUnit, maxCopyUnits)); err != nil {
		return nil, err
	}
	if err := h.Desk.Clipboard.Write(h.scope.User, in.Text, time.Now()); err != nil {
		return nil, err
	}
	h.Hub.Publish(h.scope.User, "ui.clipboard", map[string]string{"pluginId": h.scope.Plugin.ID, "text": in.Text})
	return nil, nil
}
