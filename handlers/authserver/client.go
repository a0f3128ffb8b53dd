package authserver

import (
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"plughost/handlers/edge"
)

// publicClient is how the library sees every client: one without a secret, which gets opaque tokens and no ID token.
type publicClient struct {
	id           string
	redirectURIs []string
}

func (c publicClient) GetID() string                     { return c.id }
func (c publicClient) RedirectURIs() []string            { return c.redirectURIs }
func (publicClient) ApplicationType() op.ApplicationType { return op.ApplicationTypeNative }
func (publicClient) AuthMethod() oidc.AuthMethod         { return oidc.AuthMethodNone }
func (publicClient) AccessTokenType() op.AccessTokenType { return op.AccessTokenTypeBearer }
func (publicClient) IsScopeAllowed(scope string) bool    { return scope == edge.Scope }
func (publicClient) LoginURL(string) string              { return authorizePath }
func (publicClient) DevMode() bool                       { return false }

func (publicClient) ResponseTypes() []oidc.ResponseType {
	return []oidc.ResponseType{oidc.ResponseTypeCode}
}

func (publicClient) GrantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
}

// The rest of op.Client concerns OpenID Connect and signed tokens.

func (publicClient) PostLogoutRedirectURIs() []string                             { return nil }
func (publicClient) IDTokenLifetime() time.Duration                               { return 0 }
func (publicClient) IDTokenUserinfoClaimsAssertion() bool                         { return false }
func (publicClient) ClockSkew() time.Duration                                     { return 0 }
func (publicClient) RestrictAdditionalIdTokenScopes() func([]string) []string     { return nil }
func (publicClient) RestrictAdditionalAccessTokenScopes() func([]string) []string { return nil }
