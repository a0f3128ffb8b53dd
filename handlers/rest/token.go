package rest

import (
	"cmp"
	"net/http"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const tokensChanged = "tokens.changed"

// tokenChange is the data of that event.
type tokenChange struct {
	TokenID      string `json:"tokenId"`
	SignInLinkID string `json:"signInLinkId,omitzero"`
}

func tokenInfo(t *permission.Token) TokenInfo {
	return TokenInfo{ID: t.ID, Name: t.Name, Role: t.Role, Ceiling: t.Ceiling, CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, CommandLine: t.CommandLine}
}

// issued announces a new token, and returns the one answer that holds its value.
func (a *API) issued(t *permission.Token, value, signInLinkID string) IssuedToken {
	a.Events.Publish(t.User, tokensChanged, tokenChange{TokenID: t.ID, SignInLinkID: signInLinkID})
	return IssuedToken{ID: t.ID, Name: t.Name, Role: t.Role, Ceiling: t.Ceiling, CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, Token: value}
}

// AnnounceToken tells the user's consoles of a token that was made or revoked.
func (a *API) AnnounceToken(user plugin.UserID, id string) {
	a.Events.Publish(user, tokensChanged, tokenChange{TokenID: id})
}

// ListTokens implements ServerInterface.
func (a *API) ListTokens(w http.ResponseWriter, r *http.Request) {
	var list TokenList
	for _, t := range a.Authority.Tokens(tokenOf(r).User) {
		list.Tokens = append(list.Tokens, tokenInfo(t))
	}
	a.JSON(w, http.StatusOK, list)
}

// CreateToken implements ServerInterface.
func (a *API) CreateToken(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body TokenRequest) (any, error) {
		token, value, err := a.Authority.Issue(r.Context(), permission.Token{User: tokenOf(r).User, Name: body.Name, Role: body.Role, Ceiling: body.Ceiling})
		if err != nil {
			return nil, err
		}
		return a.issued(token, value, ""), nil
	})
}

// RevokeToken implements ServerInterface.
func (a *API) RevokeToken(w http.ResponseWriter, r *http.Request, id ID) {
	user := tokenOf(r).User
	err := a.Authority.Revoke(r.Context(), user, id)
	if err == nil {
		a.AnnounceToken(user, id)
	}
	a.done(w, err)
}

// CreateSignInLink implements ServerInterface.
func (a *API) CreateSignInLink(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body SignInLinkRequest) (any, error) {
		token, role := tokenOf(r), cmp.Or(body.Role, permission.Owner)
		// Whoever opened a member's link would type their own secrets into that member's account.
		if role == permission.Owner && a.Authority.IsTeam() && !token.CommandLine {
			return nil, plugin.Errorf(plugin.CodePermissionDenied, "A team's browsers sign in through its provider. Open %s.", a.PublicURL)
		}
		link, code, err := a.SignInLink(r.Context(), token.User, role)
		return SignInLink{ID: code.ID, URL: link, ExpiresAt: code.Expires}, err
	})
}

// CancelSignInLink implements ServerInterface.
func (a *API) CancelSignInLink(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Authority.CancelSignIn(r.Context(), tokenOf(r).User, id))
}

// SignIn implements ServerInterface.
func (a *API) SignIn(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body SignInRequest) (any, error) {
		signedIn, err := a.Authority.SignIn(r.Context(), body.Code, body.Name)
		if plugin.CodeOf(err) == plugin.CodeUnauthorized {
			a.Refused(r, "unknown sign-in code")
		}
		if err != nil {
			return nil, err
		}
		return a.issued(signedIn.Token, signedIn.Value, signedIn.OfferID), nil
	})
}

// SignOut implements ServerInterface.
func (a *API) SignOut(w http.ResponseWriter, r *http.Request) { a.RevokeToken(w, r, tokenOf(r).ID) }
