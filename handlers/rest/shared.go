package rest

import (
	"net/http"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"

	"plughost/domain/plugin"
)

// subjectOf returns whose credentials, grants or log a request concerns: the caller's own, unless it says shared.
func subjectOf(r *http.Request) plugin.UserID {
	if accepted(r).shared {
		return plugin.TeamUser
	}
	return tokenOf(r).User
}

// acceptShared lets an administrator act for the team, in an operation that has the parameter.
func (a *API) acceptShared(r *http.Request, operation *openapi3.Operation, request *acceptedRequest) error {
	// Any other text is refused when the parameters are bound.
	if shared, _ := strconv.ParseBool(r.URL.Query().Get("shared")); !shared {
		return nil
	}
	switch {
	case operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, "shared") == nil:
		return plugin.Errorf(plugin.CodeInvalidRequest, "This route does not take shared: what it concerns is never the team's.")
	case !a.Authority.IsTeam():
		return plugin.Errorf(plugin.CodeConflict, "Only a team's host shares anything. This one has no --oidc-issuer.")
	}
	request.shared = true
	return a.Authority.RequireAdmin(request.token.User)
}

func (a *API) isAdmin(r *http.Request) bool { return a.Authority.IsAdmin(tokenOf(r).User) }

// told returns a text of the host's as the caller may read it.
func (a *API) told(r *http.Request, text string) string {
	return a.Authority.Readable(tokenOf(r).User, text)
}
