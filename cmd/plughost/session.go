package main

import (
	"context"
	"net/http"
	"path/filepath"

	"plughost/domain/permission"
	"plughost/handlers/rest"
)

// inSession does one piece of work in a session of its own, or in the default one ("") if that will do.
func inSession(ctx context.Context, c *client, workdir string, waits bool, work func(sessionID string) error) (err error) {
	settings := map[string]any{}
	if waits {
		settings["surface"] = permission.SurfaceInteractive
	}
	if workdir != "" {
		if settings["workdir"], err = filepath.Abs(workdir); err != nil {
			return err
		}
	}
	if len(settings) == 0 {
		return work("")
	}
	var session rest.SessionInfo
	if err := c.do(ctx, http.MethodPost, "/v1/sessions", settings, &session); err != nil {
		return err
	}
	defer func() { _ = c.do(context.WithoutCancel(ctx), http.MethodDelete, "/v1/sessions/"+session.ID, nil, nil) }()
	return work(session.ID)
}
