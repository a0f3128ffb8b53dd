package authserver

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"plughost/domain/consent"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

const maxRequest = 8 << 10

// Authorization is a request that waits for a person's answer. Nothing of it is stored, so any node can take the answer.
// The host sends no browser anywhere by itself: anyone can register a redirect URI, so that would be an open redirect.
type Authorization struct {
	consent.Request
	// Fault is why it cannot be allowed, if there is a reason that its client may be told.
	Fault *oidc.Error

	server *Server
	state  string
}

// Read checks the query of an authorization request. It fails if there is no address that an answer could go to.
func (s *Server) Read(ctx context.Context, user plugin.UserID, query string) (*Authorization, error) {
	if len(query) > maxRequest {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The authorization request is longer than %d KiB.", maxRequest>>10)
	}
	form, err := parseOnce(query)
	if err != nil {
		return nil, err
	}
	a := &Authorization{server: s, state: form.Get("state")}
	if a.Client, err = s.Directory.Find(ctx, user, form.Get("client_id")); err != nil {
		return nil, err
	}
	redirectURI := form.Get("redirect_uri")
	if redirectURI == "" && len(a.Client.RedirectURIs) == 1 {
		redirectURI = a.Client.RedirectURIs[0]
	}
	// The library's own match is wider: for loopback it disregards the scheme, the address, a user name and a fragment.
	if a.Redirect, err = a.Client.Redirect(redirectURI); err != nil {
		return nil, err
	}
	if err := a.check(ctx, form); err != nil {
		a.Fault = oidc.DefaultToServerError(err, describe(err))
	}
	return a, nil
}

func (a *Authorization) check(ctx context.Context, form url.Values) error {
	// Whatever scope is asked for, there is one to give.
	request := &oidc.AuthRequest{
		ClientID: a.Client.ID, RedirectURI: a.Redirect.URI, Scopes: []string{edge.Scope}, Prompt: strings.Fields(form.Get("prompt")),
		ResponseType: oidc.ResponseType(form.Get("response_type")), ResponseMode: oidc.ResponseMode(form.Get("response_mode")),
		CodeChallenge: form.Get("code_challenge"), CodeChallengeMethod: oidc.CodeChallengeMethod(form.Get("code_challenge_method")),
	}
	if _, err := op.ValidateAuthRequestClient(ctx, request, publicClient{a.Client.ID, a.Client.RedirectURIs}, nil); err != nil {
		return err
	}
	digest, err := base64.RawURLEncoding.DecodeString(request.CodeChallenge)
	switch {
	case err != nil || len(digest) != sha256.Size || request.CodeChallengeMethod != oidc.CodeChallengeMethodS256:
		return oidc.ErrInvalidRequest().WithDescription("The request needs a PKCE code_challenge of the method S256.")
	case request.ResponseMode != "" && request.ResponseMode != oidc.ResponseModeQuery:
		return oidc.ErrInvalidRequest().WithDescription("The only response_mode is query.")
	case form.Has("request") || form.Has("request_uri"):
		return oidc.ErrRequestNotSupported().WithDescription("Request objects are not read.")
	case slices.Contains(request.Prompt, oidc.PromptNone):
		return oidc.ErrInteractionRequired().WithDescription("A person answers every request.")
	}
	a.Challenge = request.CodeChallenge
	resource, err := a.server.resourceIn(form)
	if resource != nil {
		a.Resource = *resource
	}
	return err
}

// Allow returns the address that hands the client its code.
func (a *Authorization) Allow(ctx context.Context, by *permission.Token, ceiling permission.Ceiling) (string, error) {
	if a.Fault != nil {
		return "", plugin.Errorf(plugin.CodeInvalidRequest, "%s", a.Fault.Description)
	}
	code, err := a.server.Edge.Clients.Allow(ctx, by, a.Request, ceiling)
	if err != nil {
		return "", err
	}
	return a.answer(response{Code: code})
}

// Refusal returns the address that tells the client of the Fault, or else that the person said no.
func (a *Authorization) Refusal() (string, error) {
	fault := a.Fault
	if fault == nil {
		fault = oidc.ErrAccessDenied()
	}
	return a.answer(response{Error: string(fault.ErrorType), Description: fault.Description})
}

// response has the iss of RFC 9207, which the library's own types lack.
type response struct {
	Code        string `schema:"code,omitempty"`
	Error       string `schema:"error,omitempty"`
	Description string `schema:"error_description,omitempty"`
	State       string `schema:"state,omitempty"`
	Issuer      string `schema:"iss"`
}

func (a *Authorization) answer(r response) (string, error) {
	r.State, r.Issuer = a.state, a.server.issuer()
	return op.AuthResponseURL(a.Redirect.URI, oidc.ResponseTypeCode, oidc.ResponseModeQuery, r, oidc.NewEncoder())
}
