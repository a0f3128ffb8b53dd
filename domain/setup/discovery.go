package setup

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// Site is a remote MCP server, as far as it decides where a sign-in's requests may go.
type Site struct {
	// Address is its URL, with no query.
	Address string `json:"address"`
	// Named is set when the owner wrote the URL, and Private when that leads to this machine or its network.
	Named   bool `json:"named,omitzero"`
	Private bool `json:"private,omitzero"`
}

// Discovery is what a remote MCP server and its provider say of signing in. It is part of the stored format.
type Discovery struct {
	Site Site `json:"site"`
	// Declared is the manifest's resource, which this was found for. Resource is the server's own name for itself.
	Declared    string `json:"declared"`
	Resource    string `json:"resource"`
	MetadataURL string `json:"metadataUrl,omitzero"`

	Issuer string `json:"issuer"`
	// FirstIssuer is the only one that may see the manifest's client.
	FirstIssuer     string            `json:"firstIssuer"`
	AuthorizeURL    string            `json:"authorizeUrl,omitzero"`
	TokenURL        string            `json:"tokenUrl"`
	RegistrationURL string            `json:"registrationUrl,omitzero"`
	RevocationURL   string            `json:"revocationUrl,omitzero"`
	AuthMethods     []string          `json:"authMethods,omitempty"`
	ExtraParams     map[string]string `json:"extraParams,omitempty"`
	// DocumentURL is the host's client metadata document, if it has one and the provider takes them.
	DocumentURL string `json:"documentUrl,omitzero"`
	// NamesItself is the provider's promise that each of its redirects has an iss.
	NamesItself bool `json:"namesItself,omitzero"`
	// Offline is set when the provider knows the scope offline_access.
	Offline bool `json:"offline,omitzero"`
	// Scopes are what the next sign-in asks for.
	Scopes []string `json:"scopes,omitempty"`
}

// Refusal is what a server's WWW-Authenticate headers say.
type Refusal struct {
	MetadataURL string
	Scopes      []string
	// LacksScope is set when the token is good, but not for this request.
	LacksScope bool
}

// Discoverer finds a remote server's provider, and gets a client from it.
type Discoverer interface {
	ReadRefusal(authenticate []string) Refusal
	// Discover asks the server for a refusal if it is given none. Its Scopes are those that the
	// server lists. The result is nil for a server that has no OAuth; an error's text is fit to show.
	Discover(ctx context.Context, site Site, refusal *Refusal) (*Discovery, error)
	Register(ctx context.Context, found *Discovery, redirectURI string) (Client, error)
}

// forClientsOnly reports whether the provider signs in no users, and gives tokens for a client's own secret.
func (d *Discovery) forClientsOnly() bool { return d.AuthorizeURL == "" }

func isRemote(c *plugin.Credential) bool { return c.OAuth != nil && c.OAuth.Resource != "" }

// discovery returns what was found for the server that c now names, or nil.
func (s Saved) discovery(c *plugin.Credential) *Discovery {
	if s.Discovery == nil || !isRemote(c) || s.Discovery.Declared != c.OAuth.Resource {
		return nil
	}
	return s.Discovery
}

// grant describes requests to c's provider by the client that the user or the manifest gave.
func (s Saved) grant(c *plugin.Credential) Grant {
	grant := Grant{OAuth: c.OAuth, Client: s.client(c), Scopes: c.OAuth.Scopes, Found: s.discovery(c)}
	if found := grant.Found; found != nil {
		grant.Scopes = found.Scopes
		grant.OAuth = &plugin.OAuth{
			AuthorizeURL: found.AuthorizeURL, TokenURL: found.TokenURL, ScopeDelimiter: " ", PKCE: true, ExtraParams: found.ExtraParams,
		}
	}
	return grant
}

// destination is where c's value goes, a provider that was discovered included.
func (s Saved) destination(c *plugin.Credential) plugin.Destination {
	found := s.discovery(c)
	if found == nil {
		return c.Destination()
	}
	hosts := []plugin.HostPattern{plugin.HostPattern(hostname(found.Site.Address)), plugin.HostPattern(hostname(found.TokenURL))}
	return plugin.Destination{Hosts: slices.Compact(hosts), SignInHost: hostname(cmp.Or(found.AuthorizeURL, found.TokenURL))}
}

func hostname(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// siteOf leaves out of a server's URL the parts that may hold a key and do not name the resource.
func siteOf(server *plugin.Server, endpoint *plugin.Endpoint) Site {
	u, err := url.Parse(endpoint.URL)
	if err != nil {
		return Site{}
	}
	bare := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: u.Path, RawPath: u.RawPath}
	return Site{Address: bare.String(), Named: server.Named}
}

// discover finds a server's provider. It stores nothing.
func (a *Accounts) discover(ctx context.Context, scope Scope, site Site, refusal *Refusal, secrets []string) (*Discovery, error) {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	found, err := a.Discoverer.Discover(ctx, site, refusal)
	switch name := scope.Plugin.Manifest.Name; {
	case err != nil:
		return nil, plugin.Errorf(plugin.CodeNetwork, "The sign-in to %s cannot be started: %s.", name, Redact(err.Error(), secrets...))
	case found == nil:
		return nil, plugin.Errorf(plugin.CodeUnsupported, "%s offers no OAuth sign-in. %s", name, addHeaderAdvice)
	}
	return found, nil
}

const addHeaderAdvice = `If it takes a key, add that to its entry in the MCP configuration file, as in ` +
	`"headers": {"Authorization": "Bearer KEY"}, and run plughost import on the file again.`

// learn stores a discovery. The scopes that the server has named so far outlive it, unless the provider is another.
func (s *Saved) learn(c *plugin.Credential, found Discovery, named []string) {
	found.Declared, found.FirstIssuer = c.OAuth.Resource, found.Issuer
	wanted := union(c.OAuth.Scopes, named)
	if old := s.discovery(c); old == nil {
		s.Accounts, s.Demand = nil, nil // They were for the server that an update has replaced.
	} else {
		found.FirstIssuer = old.FirstIssuer
		if old.Issuer == found.Issuer {
			wanted = union(old.Scopes, wanted)
		}
	}
	if len(wanted) > 0 {
		found.Scopes = wanted
	}
	found.Scopes = found.Scopes[:min(len(found.Scopes), maxScopes)]
	if s.hasOwnClient(c) && s.Client.Issuer == "" {
		s.Client.Issuer = found.Issuer
	}
	s.Discovery = &found
}

// maxScopes bounds what a server can make the host keep; an address with more would be too long for providers.
const maxScopes = 200

// union keeps the order of first mention.
func union(first, second []string) []string {
	all := slices.Clone(first)
	for _, scope := range second {
		if len(all) < maxScopes && !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
