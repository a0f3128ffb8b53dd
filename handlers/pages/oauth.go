package pages

import (
	"slices"

	"github.com/go-chi/chi/v5"

	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/handlers/edge"
)

// oauthBody holds the fields of all the requests below.
type oauthBody struct {
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret"`
	AccountID    string   `json:"accountId"`
	Scopes       []string `json:"scopes"`
}

func withOAuthBody(serve func(request, oauthBody) (any, error)) endpoint {
	return func(r request) (any, error) {
		var body oauthBody
		if len(r.body) > 0 {
			if err := edge.Decode(r.body, &body); err != nil {
				return nil, err
			}
		}
		return serve(r, body)
	}
}

func (e *Endpoints) routeOAuth() {
	e.handle("GET", "/oauth", func(r request) (any, error) { return e.Accounts.List(r.ctx, r.scope) })
	e.handle("POST", "/oauth/{key}/connect", withOAuthBody(e.connect))
	e.handle("PUT POST", "/oauth/{key}/client", withOAuthBody(func(r request, body oauthBody) (any, error) {
		return nil, e.Accounts.SaveClient(r.ctx, r.scope, r.key(), body.ClientID, body.ClientSecret)
	}))
	e.handle("DELETE", "/oauth/{key}/client", func(r request) (any, error) {
		return nil, e.Accounts.DeleteClient(r.ctx, r.scope, r.key())
	})
	e.handle("POST", "/oauth/{key}/default", withOAuthBody(func(r request, body oauthBody) (any, error) {
		return nil, e.Accounts.SetDefault(r.ctx, r.scope, r.key(), body.AccountID)
	}))
	e.handle("DELETE", "/oauth/{key}/accounts/{id}", func(r request) (any, error) {
		return nil, e.Accounts.Delete(r.ctx, r.scope, r.key(), chi.URLParam(r.Request, "id"))
	})
	e.handle("POST", "/oauth/{key}/insufficient-scopes", withOAuthBody(func(r request, body oauthBody) (any, error) {
		return nil, e.Accounts.LacksScopes(r.ctx, r.scope, r.key(), body.Scopes)
	}))
}

// connect stays open until the sign-in has ended. The format reports its failures with status 200.
func (e *Endpoints) connect(r request, body oauthBody) (any, error) {
	failed := func(code string, detail string) (any, error) {
		return map[string]any{"ok": false, "error": code, "detail": detail}, nil
	}
	statuses, err := e.Accounts.List(r.ctx, r.scope)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(statuses, func(s setup.OAuthStatus) bool { return s.Key == r.key() && !s.ClientConfigured }) {
		return failed("NO_CLIENT_CONFIG", "Save an OAuth client first.")
	}
	account, err := e.Coordinator.Connect(r.ctx, r.scope, r.key(), body.Scopes)
	switch code := plugin.CodeOf(err); {
	case err == nil:
		return map[string]any{"ok": true, "account": account}, nil
	case code == plugin.CodeNotFound || code == plugin.CodeInvalidRequest:
		return nil, err
	case code == plugin.CodeTimeout:
		return failed("TIMEOUT", err.Error())
	default:
		return failed("CANCELLED", edge.Describe(r.ctx, e.Edge.Log, err).Message)
	}
}
