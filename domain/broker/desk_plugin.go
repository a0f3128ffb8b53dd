package broker

import (
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
)

// folder is how a plugin is told of a directory.
type folder struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

func folderAt(path string) any {
	if path == "" {
		return nil
	}
	return folder{Path: path, Name: filepath.Base(path)}
}

func (h *host) workspace() any { return folderAt(h.seat.Workspace) }

// appearance follows the system, since each console chooses its own theme.
func (h *host) appearance() any {
	return map[string]any{"theme": "system", "base": "system", "locale": h.Locale, "pluginTheme": nil}
}

func (h *host) dataPath(context.Context, noInput) (any, error) {
	return h.Desk.DataDir(h.scope.User, h.scope.Plugin)
}

func (h *host) getSettings(ctx context.Context, _ noInput) (any, error) {
	return h.Store.Settings(ctx, h.scope)
}

type settingsInput struct {
	Settings jsontext.Value `json:"settings"`
}

func (h *host) setSettings(ctx context.Context, in settingsInput) (any, error) {
	return nil, h.Store.MergeSettings(ctx, h.scope, in.Settings)
}
