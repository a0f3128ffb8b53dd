package authserver

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"plughost/domain/consent"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// describeResource serves RFC 9728. It keeps a final slash, since a client compares the resource with the URL that it was given.
func (s *Server) describeResource(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, edge.ResourceMetadataPath)
	if _, exists := consent.ResourceAt(path); !exists {
		s.Edge.Fail(w, plugin.Errorf(plugin.CodeNotFound, "There is no MCP endpoint at that path."))
		return
	}
	s.Edge.JSON(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource: s.Edge.OriginFor(r) + path, ResourceName: "plughost", AuthorizationServers: []string{s.issuer()},
		ScopesSupported: []string{edge.Scope}, BearerMethodsSupported: []string{"header"},
	})
}

// describeServer serves RFC 8414.
func (s *Server) describeServer(w http.ResponseWriter, _ *http.Request) {
	issuer, public := s.issuer(), []oidc.AuthMethod{oidc.AuthMethodNone}
	s.Edge.JSON(w, http.StatusOK, struct {
		oidc.DiscoveryConfiguration `json:",embed"`
		SendsIssuer                 bool `json:"authorization_response_iss_parameter_supported"`
	}{oidc.DiscoveryConfiguration{
		Issuer: issuer, AuthorizationEndpoint: issuer + authorizePath, TokenEndpoint: issuer + tokenPath,
		RevocationEndpoint: issuer + revokePath, RegistrationEndpoint: issuer + registerPath, ClientIDMetadataDocumentSupported: true,
		ScopesSupported: []string{edge.Scope}, ResponseTypesSupported: []string{string(oidc.ResponseTypeCode)},
		ResponseModesSupported: []string{string(oidc.ResponseModeQuery)}, GrantTypesSupported: publicClient{}.GrantTypes(),
		CodeChallengeMethodsSupported:     []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
		TokenEndpointAuthMethodsSupported: public, RevocationEndpointAuthMethodsSupported: public,
	}, true})
}

// issuer is always the public URL, since a browser's sign-in belongs to that origin.
func (s *Server) issuer() string { return s.Edge.PublicURL.String() }

// resourceIn returns the widest endpoint that a request's resource parameters name, or nil if it has none.
func (s *Server) resourceIn(form url.Values) (widest *consent.Resource, err error) {
	for _, named := range form["resource"] {
		if named == "" {
			continue
		}
		switch resource, own := s.resourceNamed(named); {
		case !own:
			return nil, oidc.ErrInvalidTarget().WithDescription("The resource is not an MCP endpoint of this host, such as %s/mcp.", s.issuer())
		case widest == nil || resource.Covers(*widest):
			widest = &resource
		case !widest.Covers(resource):
			return nil, oidc.ErrInvalidTarget().WithDescription("A token is for one resource. For several plugins, ask for %s/mcp.", s.issuer())
		}
	}
	return widest, nil
}

// resourceNamed refuses another server's URL: the client would hand that server the token.
func (s *Server) resourceNamed(named string) (consent.Resource, bool) {
	u, err := url.Parse(named)
	if err != nil || u.User != nil || strings.Contains(named, "#") || !s.Edge.IsOwn(u) {
		return "", false
	}
	return consent.ResourceAt(u.Path)
}
