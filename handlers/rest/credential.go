package rest

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// ListSecrets implements ServerInterface.
func (a *API) ListSecrets(w http.ResponseWriter, r *http.Request, id ID, _ ListSecretsParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		secrets, err := a.Store.Secrets(r.Context(), scope)
		return SecretList{Secrets: secrets}, err
	})
}

// SaveSecret implements ServerInterface.
func (a *API) SaveSecret(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SaveSecretParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body SecretValue) (any, error) {
		return done(a.Store.SaveSecret(r.Context(), scope, key, body.Value))
	})
}

// DeleteSecret implements ServerInterface.
func (a *API) DeleteSecret(w http.ResponseWriter, r *http.Request, id ID, key Key, _ DeleteSecretParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		return done(a.Store.DeleteSecret(r.Context(), scope, key))
	})
}

// GetKv implements ServerInterface.
func (a *API) GetKv(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) { return a.Store.KV(r.Context(), scope) })
}

// SaveKv implements ServerInterface.
func (a *API) SaveKv(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body jsontext.Value) (any, error) {
		return done(a.Store.SaveKV(r.Context(), scope, body))
	})
}

// ListOAuth implements ServerInterface.
func (a *API) ListOAuth(w http.ResponseWriter, r *http.Request, id ID, _ ListOAuthParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		statuses, err := a.Accounts.List(r.Context(), scope)
		return OAuthList{Oauth: statuses}, err
	})
}

// ConnectAccount implements ServerInterface.
func (a *API) ConnectAccount(w http.ResponseWriter, r *http.Request, id ID, key Key, _ ConnectAccountParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		if scope.User == plugin.TeamUser {
			flow, err := a.Accounts.StartShared(r.Context(), tokenOf(r).User, scope.Plugin, key)
			return ActionResult{Ok: true, OpenURL: flow.URL}, err
		}
		flow, err := a.Accounts.Start(r.Context(), scope, key, nil)
		return ActionResult{Ok: true, OpenURL: flow.URL}, err
	})
}

// SetDefaultAccount implements ServerInterface.
func (a *API) SetDefaultAccount(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SetDefaultAccountParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body DefaultAccount) (any, error) {
		return done(a.Accounts.SetDefault(r.Context(), scope, key, body.AccountID))
	})
}

// DeleteAccount implements ServerInterface.
func (a *API) DeleteAccount(w http.ResponseWriter, r *http.Request, id ID, key Key, accountID string, _ DeleteAccountParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		return done(a.Accounts.Delete(r.Context(), scope, key, accountID))
	})
}

// SaveOAuthClient implements ServerInterface.
func (a *API) SaveOAuthClient(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SaveOAuthClientParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body OAuthClient) (any, error) {
		return done(a.Accounts.SaveClient(r.Context(), scope, key, body.ClientID, body.ClientSecret))
	})
}

// DeleteOAuthClient implements ServerInterface.
func (a *API) DeleteOAuthClient(w http.ResponseWriter, r *http.Request, id ID, key Key, _ DeleteOAuthClientParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		return done(a.Accounts.DeleteClient(r.Context(), scope, key))
	})
}

// SaveRedirect implements ServerInterface.
func (a *API) SaveRedirect(w http.ResponseWriter, r *http.Request, id ID, key Key, _ SaveRedirectParams) {
	withScope(a, w, r, id, func(scope setup.Scope, body Redirect) (any, error) {
		return done(a.Accounts.SaveRedirect(r.Context(), scope, key, body.RedirectURI))
	})
}

// DeleteRedirect implements ServerInterface.
func (a *API) DeleteRedirect(w http.ResponseWriter, r *http.Request, id ID, key Key, _ DeleteRedirectParams) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		return done(a.Accounts.SaveRedirect(r.Context(), scope, key, ""))
	})
}

// PasteCallback implements ServerInterface.
func (a *API) PasteCallback(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body PastedCallback) (any, error) {
		return done(a.Accounts.CompletePasted(r.Context(), tokenOf(r).User, body.URL))
	})
}
