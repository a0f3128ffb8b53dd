package rest

import (
	"net/http"
	"net/url"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// userInfo describes the person behind a token. Only an owner's token learns their name.
func (a *API) userInfo(token *permission.Token) UserInfo {
	info := UserInfo{ID: string(token.User), Admin: a.Authority.IsAdmin(token.User)}
	if m, _ := a.Authority.Member(token.User); token.Role == permission.Owner {
		info.Email, info.Name = m.Email, m.Name
	}
	return info
}

// ListMembers implements ServerInterface.
func (a *API) ListMembers(w http.ResponseWriter, _ *http.Request) {
	a.JSON(w, http.StatusOK, MemberList{Members: a.Authority.Members()})
}

// InviteMember implements ServerInterface.
func (a *API) InviteMember(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body permission.Invitation) (any, error) {
		return a.Team.Invite(r.Context(), tokenOf(r), body)
	})
}

// UpdateMember implements ServerInterface.
func (a *API) UpdateMember(w http.ResponseWriter, r *http.Request, id ID) {
	withBody(a, w, r, http.StatusOK, func(body MemberUpdate) (any, error) {
		return a.Team.SetAdmin(r.Context(), tokenOf(r), plugin.UserID(id), body.Admin)
	})
}

// RemoveMember implements ServerInterface.
func (a *API) RemoveMember(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Team.Remove(r.Context(), tokenOf(r), plugin.UserID(id)))
}

// GetSignInOptions implements ServerInterface.
func (a *API) GetSignInOptions(w http.ResponseWriter, _ *http.Request) {
	var options SignInOptions
	if a.Team.Provider != nil {
		issuer, _ := url.Parse(a.Team.Provider.Issuer()) // checked at the start
		options = SignInOptions{Provider: issuer.Host, URL: a.PublicURL.String()}
	}
	a.JSON(w, http.StatusOK, options)
}

// BeginProviderSignIn implements ServerInterface.
func (a *API) BeginProviderSignIn(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body ProviderSignInRequest) (any, error) {
		attempt, link, err := a.Team.BeginSignIn(r.Context(), body.ChooseAccount)
		return ProviderSignIn{URL: link, State: attempt.State(), Attempt: string(attempt)}, err
	})
}

// FinishProviderSignIn implements ServerInterface.
func (a *API) FinishProviderSignIn(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body permission.ProviderAnswer) (any, error) {
		token, value, err := a.Team.FinishSignIn(r.Context(), body)
		if code := plugin.CodeOf(err); code == plugin.CodeUnauthorized || code == plugin.CodePermissionDenied {
			a.Refused(r, "refused sign-in through the provider")
		}
		if err != nil {
			return nil, err
		}
		return a.issued(token, value, ""), nil
	})
}
