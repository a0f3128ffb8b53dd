// Package setup keeps what users give their plugins, judges whether that is enough, and holds
// calls behind a card until it is.
package setup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// Scope is one user's relation to one plugin; all saved state belongs to one.
type Scope struct {
	User   plugin.UserID
	Plugin *plugin.Plugin
}

// State is an immutable snapshot of a scope's saved state.
type State struct {
	// Revision is the host's change counter as of the last write.
	Revision    int64
	Credentials map[string]Saved
	// KV is the plugin's own settings object, or nil.
	KV jsontext.Value

	// member is set for a user who is no administrator.
	member bool
}

// Saved is everything kept under one credential key. Its JSON is the vault's plaintext, and so
// part of the stored format.
type Saved struct {
	Secret            *Secret      `json:"secret,omitzero"`
	Client            *Client      `json:"client,omitzero"`
	RedirectURI       string       `json:"redirectUri,omitzero"`
	Accounts          []Account    `json:"accounts,omitempty"`
	DefaultAccount    string       `json:"defaultAccount,omitzero"`
	Connections       []Connection `json:"connections,omitempty"`
	DefaultConnection string       `json:"defaultConnection,omitzero"`
	// Imported is the digest of the value that an import last brought. The same one again does not displace what the user has entered since.
	Imported string `json:"imported,omitzero"`

	// These are for a remote MCP server's sign-in. Registered is the client that its provider made for the host.
	Discovery  *Discovery `json:"discovery,omitzero"`
	Demand     *Demand    `json:"demand,omitzero"`
	Registered *Client    `json:"registered,omitzero"`

	// team is set, in a user's state, for what is the team's. Nothing of its value is shown.
	team bool
}

// Secret is a value that the user pasted.
type Secret struct {
	Value   string `json:"value"`
	Binding string `json:"binding"`
	// Refused is set while the service answers it with 401.
	Refused bool `json:"refused,omitzero"`
}

// Client is an OAuth client.
type Client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitzero"`
	// TokenURL is the only endpoint that may see the secret.
	TokenURL string `json:"tokenUrl"`
	// Resource and Issuer stand for TokenURL where the endpoints are discovered. A client that is entered
	// before then belongs to the first issuer found.
	Resource string `json:"resource,omitzero"`
	Issuer   string `json:"issuer,omitzero"`
	// These are the terms of a registration.
	RedirectURI string    `json:"redirectUri,omitzero"`
	AuthMethod  string    `json:"authMethod,omitzero"`
	Expiry      time.Time `json:"expiry,omitzero"`
}

// Account is one sign-in.
type Account struct {
	ID string `json:"id"`
	// Identity is the provider's name for the account; signing in as it again renews this one.
	Identity  string    `json:"identity,omitzero"`
	Label     string    `json:"label,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
	// SignedInAt is the time of the latest sign-in.
	SignedInAt time.Time `json:"signedInAt"`
	Binding    string    `json:"binding"`
	// Tokens is zero once the provider has refused the grant.
	Tokens Tokens `json:"tokens,omitzero"`
	// Renewal is set while a node may have spent the refresh token, and has not stored what came of that.
	Renewal Renewal `json:"renewal,omitzero"`

	// These are for a remote MCP server. Client is the one that the host obtained, if nobody gave one; Asked holds
	// the scopes that the sign-in asked for, and StepUps how many sign-ins for more came in quick succession.
	Client  *Client  `json:"client,omitzero"`
	Asked   []string `json:"asked,omitempty"`
	StepUps int      `json:"stepUps,omitzero"`
}

// Tokens is what a provider granted.
type Tokens struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitzero"`
	// Expiry is zero when the provider named none: the token is then used until it is refused.
	Expiry time.Time `json:"expiry,omitzero"`
	Scopes []string  `json:"scopes,omitempty"`
}

func (t Tokens) ranOut() bool { return !t.Expiry.IsZero() && !time.Now().Before(t.Expiry) }

// binding names where a value saved now would go. A value whose binding differs was given for
// another destination, and is never used. The text is part of the stored format.
func (s Saved) binding(c *plugin.Credential) string {
	if found := s.discovery(c); found != nil {
		// Not by Sprintf, since every request to the server compares it.
		return strings.Join([]string{found.Declared, found.Site.Address, found.Resource, found.Issuer, s.client(c).ID}, "\n")
	}
	d := c.Destination()
	switch {
	case isRemote(c):
		return c.OAuth.Resource
	case c.OAuth != nil && d.NativeCode:
		return fmt.Sprintf("native %q %q %q", d.Hosts, c.OAuth.TokenURL, s.client(c).ID)
	// An update must not turn a text into a grant of files, or a secret into a value that can be read back.
	case isPath(c.Input):
		return fmt.Sprintf("granted to %q", d.Command)
	case c.Input != nil && c.Input.Plain:
		return fmt.Sprintf("plain %q %q", d.Hosts, d.Command)
	case d.Command != "":
		return fmt.Sprintf("native %q", d.Command)
	case d.NativeCode:
		return "native"
	case c.OAuth != nil:
		return fmt.Sprintf("%q %q %q", d.Hosts, c.OAuth.TokenURL, s.client(c).ID)
	default:
		return fmt.Sprintf("%q", d.Hosts)
	}
}

// secret returns the saved secret if it was given for c's destination.
func (s Saved) secret(c *plugin.Credential) *Secret {
	if s.Secret == nil || s.Secret.Binding != s.binding(c) {
		return nil
	}
	return s.Secret
}

// account returns the account with that id, or the default one for an empty id.
func (s Saved) account(id string) *Account {
	if id == "" {
		id = s.DefaultAccount
	}
	if i := slices.IndexFunc(s.Accounts, func(a Account) bool { return a.ID == id }); i >= 0 {
		return &s.Accounts[i]
	}
	return nil
}

// connected reports whether the account has a token that works or can be renewed.
func (s Saved) connected(c *plugin.Credential, a *Account) bool {
	return a.Tokens.Access != "" && a.Binding == s.binding(c) && (a.Tokens.Refresh != "" || !a.Tokens.ranOut())
}

// declared returns the plugin's credential of that key and kind.
func (s Scope) declared(key string, kind plugin.CredentialKind) (*plugin.Credential, error) {
	if c := s.Plugin.Manifest.Credential(key); c != nil && c.Kind == kind {
		return c, nil
	}
	return nil, plugin.Errorf(plugin.CodeNotFound, "Plugin %q declares no %s credential with that key.", s.Plugin.ID, kind)
}
