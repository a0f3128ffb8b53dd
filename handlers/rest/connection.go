package rest

import (
	"net/http"

	"plughost/domain/setup"
)

// ListConnections implements ServerInterface.
func (a *API) ListConnections(w http.ResponseWriter, r *http.Request, id ID, _ ListConnectionsParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		statuses, err := a.Store.Connections(r.Context(), scope)
		return ConnectionList{Connections: statuses}, err
	})
}

// SaveConnection implements ServerInterface.
func (a *API) SaveConnection(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SaveConnectionParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body ConnectionRequest) (any, error) {
		status, err := a.Store.SaveConnection(r.Context(), scope, key, setup.Connection{Host: body.Host, Token: body.Token, Label: body.Label})
		return SavedConnection{Ok: true, Connection: status}, err
	})
}

// SetDefaultConnection implements ServerInterface.
func (a *API) SetDefaultConnection(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SetDefaultConnectionParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body DefaultConnection) (any, error) {
		return done(a.Store.SetDefaultConnection(r.Context(), scope, key, body.ConnectionID))
	})
}

// DeleteConnection implements ServerInterface.
func (a *API) DeleteConnection(w http.ResponseWriter, r *http.Request, id ID, key Key, connectionID string, _ DeleteConnectionParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		return done(a.Store.DeleteConnection(r.Context(), scope, key, connectionID))
	})
}
