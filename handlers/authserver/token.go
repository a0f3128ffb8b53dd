package authserver

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"plughost/domain/consent"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// VerifyClient implements op.Server. It looks nothing up: a code or a refresh value is good only with the id that it was given to.
func (s *Server) VerifyClient(_ context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	if r.Data.ClientSecret != "" || r.Data.ClientAssertion != "" {
		return nil, oidc.ErrInvalidClient().WithDescription("Clients of this host are public. Send client_id alone.")
	}
	return publicClient{id: r.Data.ClientID}, nil
}

// CodeExchange implements op.Server.
func (s *Server) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	if r.Data.RedirectURI == noRedirect {
		r.Data.RedirectURI = ""
	}
	return s.issue(ctx, r.Client, r.Form, func(claim consent.Claim) (consent.Values, error) {
		return s.Edge.Clients.Redeem(ctx, claim, r.Data.Code, r.Data.RedirectURI, func(challenge string) error {
			return op.AuthorizeCodeChallenge(r.Data.CodeVerifier, &oidc.CodeChallenge{Challenge: challenge, Method: oidc.CodeChallengeMethodS256})
		})
	})
}

// RefreshToken implements op.Server.
func (s *Server) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	return s.issue(ctx, r.Client, r.Form, func(claim consent.Claim) (consent.Values, error) {
		return s.Edge.Clients.Refresh(ctx, claim, r.Data.RefreshToken)
	})
}

// Revocation implements op.Server.
func (s *Server) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	if err := s.Edge.Clients.Revoke(ctx, r.Client.GetID(), r.Data.Token); err != nil {
		return nil, s.translate(ctx, err)
	}
	return op.NewResponse(struct{}{}), nil
}

func (s *Server) issue(ctx context.Context, client op.Client, form url.Values, spend func(consent.Claim) (consent.Values, error)) (*op.Response, error) {
	resource, err := s.resourceIn(form)
	if err != nil {
		return nil, err
	}
	values, err := spend(consent.Claim{ClientID: client.GetID(), Resource: resource})
	if err != nil {
		return nil, s.translate(ctx, err)
	}
	return op.NewResponse(oidc.AccessTokenResponse{
		AccessToken: values.Access, TokenType: oidc.BearerToken, ExpiresIn: uint64(values.ExpiresIn / time.Second),
		RefreshToken: values.Refresh, Scope: []string{edge.Scope},
	}), nil
}

// translate keeps a fault of the host's apart from invalid_grant, on which a client throws its tokens away.
func (s *Server) translate(ctx context.Context, err error) error {
	if _, worded := errors.AsType[*oidc.Error](err); worded {
		return err
	}
	if errors.Is(err, consent.ErrOtherResource) {
		return oidc.ErrInvalidTarget().WithDescription("%s", describe(err))
	}
	failure := edge.Describe(ctx, s.Edge.Log, err)
	if failure.Code == plugin.CodeUnauthorized {
		s.Edge.OnRefused()
	}
	if failure.Status() < 500 {
		return oidc.ErrInvalidGrant().WithDescription("%s", describe(&failure.Error))
	}
	return op.NewStatusError(oidc.ErrServerError().WithDescription("%s", describe(&failure.Error)), failure.Status())
}
