package broker

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// The format's limits on a picker.
const (
	maxPickTitle = 80
	pickGap      = 3 * time.Second
)

type pickInput struct {
	Mode    string `json:"mode"`
	Title   string `json:"title"`
	Deposit bool   `json:"deposit"`
	CallID  string `json:"callId"`
}

func (h *host) pick(ctx context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	in, err := decode[pickInput](params)
	// Only native code has a use for a path.
	takesPaths := h.scope.Plugin.Manifest.Has(plugin.PermissionNode) && !h.revoked(plugin.PermissionNode)
	switch {
	case err != nil:
		return nil, err
	case in.Mode != "directory":
		return nil, invalid(`mode must be "directory".`)
	case utf8.RuneCountInString(in.Title) > maxPickTitle:
		return nil, invalid("title is longer than %d characters.", maxPickTitle)
	case !in.Deposit && !takesPaths:
		return nil, invalid("A plugin with no Node worker must set deposit, since it is given no path.")
	}
	if err := h.pace("pick", pickGap); err != nil {
		return nil, err
	}
	picked, err := h.Files.Pick(ctx, h.holder(), in.Title, in.Deposit, h.audience(in.CallID))
	if err == nil && !takesPaths {
		picked.Path = ""
	}
	return picked, err
}
