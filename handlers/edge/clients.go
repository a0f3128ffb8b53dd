package edge

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"plughost/domain/consent"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// ResourceMetadataPath, with an MCP endpoint's path after it, tells a client where to sign in (RFC 9728).
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	// Scope is the one OAuth scope. What a client may do is its token's ceiling, which the person chooses.
	Scope = "mcp"
)

// AuthenticateMCP is Authenticate for the MCP endpoints, which alone take the access values of clients that signed in.
func (e *Edge) AuthenticateMCP(r *http.Request) (*permission.Token, error) {
	value := bearer(r)
	if !consent.IsAccessValue(value) {
		return e.Authenticate(r, permission.Agent, permission.Owner)
	}
	token, err := e.Clients.Authenticate(value, consent.Resource(r.URL.Path))
	if err != nil {
		e.Refused(r, "unknown or expired access token")
	}
	return token, err
}

// FailMCP is Fail for an MCP endpoint, whose 401 tells the client where to sign in.
func (e *Edge) FailMCP(w http.ResponseWriter, r *http.Request, err error) {
	if _, exists := consent.ResourceAt(r.URL.Path); exists && plugin.CodeOf(err) == plugin.CodeUnauthorized {
		challenge := `Bearer resource_metadata="` + e.OriginFor(r) + ResourceMetadataPath + r.URL.Path + `", scope="` + Scope + `"`
		if bearer(r) != "" {
			challenge += `, error="invalid_token"`
		}
		w.Header().Set("WWW-Authenticate", challenge)
	}
	e.Fail(w, err)
}

// IsOwn reports whether the URL's origin is the public one. On 127.0.0.1, localhost is the same.
func (e *Edge) IsOwn(u *url.URL) bool {
	name := func(u *url.URL) string {
		if name := hostname(u.Host); name != "localhost" {
			return name
		}
		return "127.0.0.1"
	}
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return u.Scheme == e.PublicURL.Scheme && name(u) == name(e.PublicURL) && port(u) == port(e.PublicURL)
}

// OriginFor returns the public origin as the request spells it, since a client compares it with the URL that it was given.
func (e *Edge) OriginFor(r *http.Request) string {
	if asked := (&url.URL{Scheme: e.PublicURL.Scheme, Host: strings.ToLower(r.Host)}); e.IsOwn(asked) {
		return asked.String()
	}
	return e.PublicURL.String()
}
