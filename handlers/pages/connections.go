package pages

import (
	"errors"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/handlers/edge"
)

func (e *Endpoints) routeConnections() {
	e.handle("GET", "/connections", func(r request) (any, error) { return e.Store.Connections(r.ctx, r.scope) })
	e.handle("POST", "/connections/{key}", e.saveConnection)
	e.handle("POST", "/connections/{key}/default", func(r request) (any, error) {
		var body struct {
			ID string `json:"connectionId"`
		}
		if err := edge.Decode(r.body, &body); err != nil {
			return nil, err
		}
		return nil, e.Store.SetDefaultConnection(r.ctx, r.scope, r.key(), body.ID)
	})
	e.handle("DELETE", "/connections/{key}/{id}", func(r request) (any, error) {
		return nil, e.Store.DeleteConnection(r.ctx, r.scope, r.key(), chi.URLParam(r.Request, "id"))
	})
}

// saveConnection asks the user before a new host joins the allowlist: the request may be the plugin's own idea.
func (e *Endpoints) saveConnection(r request) (any, error) {
	kinds, err := e.Store.Connections(r.ctx, r.scope)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(kinds, func(kind setup.ConnectionsStatus) bool { return kind.Key == r.key() })
	if i < 0 {
		return nil, plugin.Errorf(plugin.CodeNotFound, "The plugin declares no connection with that key.")
	}
	if kinds[i].Shared {
		return nil, denied("The team provides this connection. Only an administrator can change it.")
	}
	var given setup.Connection
	if err := edge.Decode(r.body, &given); err != nil {
		return nil, err
	}
	if given, err = setup.CleanConnection(given); err != nil {
		return refuseConnection(err), nil
	}
	if !slices.ContainsFunc(kinds[i].Connections, func(known setup.ConnectionStatus) bool { return known.Host == given.Host }) {
		if len(kinds[i].Connections) >= kinds[i].MaxConnections {
			return refuseConnection(setup.ErrConnectionLimit), nil
		}
		user := interaction.Audience{Board: e.Board, User: r.scope.User, Plugin: r.scope.Plugin, Present: e.Board.Watched(r.scope.User, "")}
		if _, err := user.Ask(r.ctx, interaction.Question{Topic: interaction.TopicConnection, Subjects: []string{given.Host}}); err != nil {
			return connectionFailure(http.StatusOK, "CONFIRM_DENIED"), nil
		}
	}
	status, err := e.Store.SaveConnection(r.ctx, r.scope, r.key(), given)
	if err != nil {
		return refuseConnection(&edge.Describe(r.ctx, e.Edge.Log, err).Error), nil
	}
	return map[string]any{"ok": true, "connection": status}, nil
}

func connectionFailure(status int, code string) withStatus {
	return withStatus{status, map[string]any{"ok": false, "error": code}}
}

// refuseConnection gives the format's code for a fault.
func refuseConnection(err error) withStatus {
	switch code := plugin.CodeOf(err); {
	case errors.Is(err, setup.ErrInvalidHost):
		return connectionFailure(http.StatusBadRequest, "INVALID_HOST")
	case errors.Is(err, setup.ErrInvalidLabel):
		return connectionFailure(http.StatusBadRequest, "INVALID_LABEL")
	case code == plugin.CodeInvalidRequest:
		return connectionFailure(http.StatusBadRequest, "INVALID_TOKEN")
	case code == plugin.CodeTooLarge:
		return connectionFailure(http.StatusRequestEntityTooLarge, "TOKEN_TOO_LONG")
	case code == plugin.CodeConflict:
		return connectionFailure(http.StatusOK, "LIMIT")
	default:
		return connectionFailure(http.StatusOK, "VAULT_WRITE_FAILED")
	}
}
