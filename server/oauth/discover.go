package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"plughost/domain/setup"
)

const (
	resourcePath = "/.well-known/oauth-protected-resource"
	providerPath = "/.well-known/oauth-authorization-server"
	openIDPath   = "/.well-known/openid-configuration"
	// maxProviders is how many of those that a server lists are tried.
	maxProviders = 3
	// maxScopeLength leaves room for scopes that are URLs.
	maxScopeLength = 256
)

// offlineParams holds, by issuer, what a provider must be asked before it gives a refresh token, where its metadata does not say.
var offlineParams = map[string]map[string]string{
	"https://accounts.google.com": {"access_type": "offline", "prompt": "consent"},
}

// Discoverer implements setup.Discoverer. It fetches metadata itself, because the SDK's functions
// refuse a provider on the owner's network and do not tell a missing document from a bad one.
type Discoverer struct {
	Transport http.RoundTripper
	// DocumentURL is where the host's client metadata document is published, if anywhere.
	DocumentURL string
}

// ReadRefusal implements setup.Discoverer. A header that cannot be parsed says nothing.
func (d *Discoverer) ReadRefusal(authenticate []string) setup.Refusal {
	for _, header := range authenticate {
		challenges, _ := oauthex.ParseWWWAuthenticate([]string{header})
		if i := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Scheme == "bearer" }); i >= 0 {
			params := challenges[i].Params
			return setup.Refusal{
				MetadataURL: params["resource_metadata"], Scopes: usableScopes(strings.Fields(params["scope"])),
				LacksScope: params["error"] == "insufficient_scope",
			}
		}
	}
	return setup.Refusal{}
}

// usableScopes keeps those that RFC 6749 allows.
func usableScopes(scopes []string) []string {
	return slices.DeleteFunc(scopes, func(scope string) bool {
		return scope == "" || len(scope) > maxScopeLength || strings.ContainsFunc(scope, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
	})
}

// Discover implements setup.Discoverer.
func (d *Discoverer) Discover(ctx context.Context, site setup.Site, refusal *setup.Refusal) (*setup.Discovery, error) {
	server, err := url.Parse(site.Address)
	if err != nil {
		return nil, errors.New("its address is not a URL")
	}
	site.Private = d.isPrivate(ctx, site, server)
	if refusal == nil {
		_, header, err := d.ask(ctx, site, http.MethodPost, site.Address, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		if err != nil {
			return nil, err
		}
		refusal = new(d.ReadRefusal(header.Values("WWW-Authenticate")))
	}
	found := &setup.Discovery{Site: site, Resource: strings.TrimSuffix(site.Address, "/"), Scopes: refusal.Scopes}
	root := origin(server)
	addresses := []string{refusal.MetadataURL, root + resourcePath + strings.TrimSuffix(server.EscapedPath(), "/"), root + resourcePath}
	resource, address, err := fetchFirst(ctx, d, site, addresses, func(m *oauthex.ProtectedResourceMetadata) bool { return m.Resource != "" })
	switch {
	case err != nil:
		return nil, err
	case resource == nil:
		return d.discoverAtRoot(ctx, found, root)
	case !covers(resource.Resource, server):
		return nil, fmt.Errorf("its metadata is for another server, %q", setup.Clip(resource.Resource))
	case len(resource.AuthorizationServers) == 0:
		return nil, nil
	}
	found.Resource, found.MetadataURL = resource.Resource, address
	if len(found.Scopes) == 0 {
		found.Scopes = usableScopes(resource.ScopesSupported)
	}
	var first error
	for _, issuer := range resource.AuthorizationServers[:min(len(resource.AuthorizationServers), maxProviders)] {
		provider, err := d.fetchProvider(ctx, site, issuer)
		if provider != nil {
			if err = d.adopt(found, provider); err == nil {
				return found, nil
			}
		}
		first = cmp.Or(first, err, fmt.Errorf("its provider %q publishes no metadata", setup.Clip(issuer)))
	}
	return nil, first
}

// covers reports whether a resource is the server, or a part of its origin that holds it.
func covers(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	return err == nil && len(resource) <= maxURL && u.Fragment == "" && origin(u) == origin(server) &&
		strings.HasPrefix(server.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// discoverAtRoot follows revision 2025-03-26, in which a server is its own provider and metadata is optional.
func (d *Discoverer) discoverAtRoot(ctx context.Context, found *setup.Discovery, root string) (*setup.Discovery, error) {
	provider, err := d.fetchProvider(ctx, found.Site, root)
	if err != nil {
		return nil, err
	}
	if provider == nil {
		provider = &oauthex.AuthServerMeta{
			Issuer: root, AuthorizationEndpoint: root + "/authorize", TokenEndpoint: root + "/token", RegistrationEndpoint: root + "/register",
			CodeChallengeMethodsSupported: []string{"S256"},
		}
		// Far more such servers want a key than a sign-in. They have no such page, or guard it like every other.
		status, _, err := d.ask(ctx, found.Site, http.MethodGet, provider.AuthorizationEndpoint, "")
		if err != nil || (status > http.StatusBadRequest && status < http.StatusUnprocessableEntity) {
			return nil, err
		}
	}
	return found, d.adopt(found, provider)
}

// fetchProvider returns an issuer's metadata, or nil if it has none.
func (d *Discoverer) fetchProvider(ctx context.Context, site setup.Site, issuer string) (*oauthex.AuthServerMeta, error) {
	if _, err := permit(site, issuer); err != nil {
		return nil, err
	}
	u, _ := url.Parse(issuer)
	root, path := origin(u), strings.TrimSuffix(u.EscapedPath(), "/")
	addresses := []string{root + providerPath + path, root + openIDPath + path, root + path + openIDPath}
	provider, _, err := fetchFirst(ctx, d, site, addresses, func(m *oauthex.AuthServerMeta) bool { return m.TokenEndpoint != "" })
	// Servers that pass an issuer through a URL type add a slash to it.
	if provider != nil && strings.TrimSuffix(provider.Issuer, "/") != strings.TrimSuffix(issuer, "/") {
		return nil, fmt.Errorf("the metadata of its provider %q names another issuer, %q", setup.Clip(issuer), setup.Clip(provider.Issuer))
	}
	return provider, err
}

// adopt checks a provider's metadata, and copies what a sign-in needs of it.
func (d *Discoverer) adopt(found *setup.Discovery, provider *oauthex.AuthServerMeta) error {
	next := *found
	next.Issuer, next.TokenURL = provider.Issuer, provider.TokenEndpoint
	next.AuthMethods = slices.DeleteFunc([]string{authNone, authPost, authBasic}, func(method string) bool {
		return !slices.Contains(provider.TokenEndpointAuthMethodsSupported, method)
	})
	grants := provider.GrantTypesSupported
	if slices.Contains(grants, "authorization_code") || !slices.Contains(grants, "client_credentials") {
		if provider.AuthorizationEndpoint == "" || !slices.Contains(provider.CodeChallengeMethodsSupported, "S256") {
			return fmt.Errorf("its provider %q does not offer a sign-in with PKCE (S256), which MCP requires", setup.Clip(provider.Issuer))
		}
		next.AuthorizeURL, next.RegistrationURL = provider.AuthorizationEndpoint, provider.RegistrationEndpoint
		next.NamesItself, next.ExtraParams = provider.AuthorizationResponseIssParameterSupported, offlineParams[provider.Issuer]
		next.Offline = slices.Contains(provider.ScopesSupported, offlineScope)
		if provider.ClientIDMetadataDocumentSupported {
			next.DocumentURL = d.DocumentURL
		}
	}
	for _, address := range []string{next.TokenURL, next.AuthorizeURL, next.RegistrationURL} {
		if _, err := permit(found.Site, address); address != "" && err != nil {
			return err
		}
	}
	if _, err := permit(found.Site, provider.RevocationEndpoint); err == nil {
		next.RevocationURL = provider.RevocationEndpoint
	}
	*found = next
	return nil
}

// fetchFirst returns the first document of its kind, and its address. Sites answer for a missing one with any
// page at all, but one that cannot be reached may have it, and must not be taken for one that has none.
func fetchFirst[T any](ctx context.Context, d *Discoverer, site setup.Site, addresses []string, isOne func(*T) bool) (*T, string, error) {
	client := &http.Client{Transport: asJSON{within{site, d.Transport}}}
	var trouble error
	for i, address := range addresses {
		if address == "" || slices.Contains(addresses[:i], address) {
			continue
		}
		if _, err := permit(site, address); err != nil {
			return nil, "", err
		}
		response, err := do(ctx, client, http.MethodGet, address, "")
		if err != nil {
			trouble = cmp.Or(trouble, err)
			continue
		}
		var document T
		err = errors.Join(json.UnmarshalRead(response.Body, &document), response.Body.Close())
		switch status := response.StatusCode; {
		case status == http.StatusOK && err == nil && isOne(&document):
			return &document, address, nil
		case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
			trouble = cmp.Or(trouble, fmt.Errorf("%s answered a request for metadata with status %d", setup.Clip(response.Request.URL.Host), status))
		}
	}
	return nil, "", trouble
}

// ask sends one request for the sake of its status and headers.
func (d *Discoverer) ask(ctx context.Context, site setup.Site, method, address, body string) (int, http.Header, error) {
	response, err := do(ctx, &http.Client{Transport: within{site, d.Transport}, CheckRedirect: noRedirect}, method, address, body)
	if err != nil {
		return 0, nil, err
	}
	return response.StatusCode, response.Header, response.Body.Close()
}

// do fails with an error that names the host alone, since a server's path may hold a key.
func do(ctx context.Context, client *http.Client, method, address, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("an address is not a URL")
	}
	request.Header.Set("Accept", "application/json, text/event-stream")
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s could not be reached: %w", setup.Clip(request.URL.Host), errors.Unwrap(err))
	}
	return response, nil
}
