package harness

import (
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/standin/idp"
)

// People is a team's stand-in OpenID provider, for one host or for the nodes of a cluster.
type People struct {
	*idp.Provider
	// Flags make a host use it. They admit nobody.
	Flags []string
	t     testing.TB
}

// NewPeople runs a provider until the test ends.
func NewPeople(t testing.TB) *People {
	provider, secretFile := idp.Start(), filepath.Join(t.TempDir(), "oidc-secret")
	t.Cleanup(provider.Close)
	Must(t, os.WriteFile(secretFile, []byte(idp.ClientSecret+"\n"), 0o600))
	return &People{provider, []string{"--oidc-issuer", provider.URL, "--oidc-client-id", idp.ClientID, "--oidc-client-secret-file", secretFile}, t}
}

// Answer does what a browser does up to the last step, and returns the body of that.
func (p *People) Answer(h *Host, who idp.Person) M {
	p.t.Helper()
	begun := h.As("").OK("POST", "/v1/sign-in/begin", nil)
	back := p.Approve(begun.Text("url"), who).Query()
	return M{"attempt": begun.Text("attempt"), "state": back.Get("state"), "code": back.Get("code")}
}

// Try signs in someone who may be refused.
func (p *People) Try(h *Host, who idp.Person) Reply {
	p.t.Helper()
	return h.As("").Do("POST", "/v1/sign-in/finish", p.Answer(h, who))
}

// SignIn invites the person and returns a client with their browser's token.
func (p *People) SignIn(h *Host, email string) *Client { return p.join(h, email, false) }

// Admin is SignIn for an administrator.
func (p *People) Admin(h *Host, email string) *Client { return p.join(h, email, true) }

func (p *People) join(h *Host, email string, admin bool) *Client {
	p.t.Helper()
	h.OK("POST", "/v1/members", M{"email": email, "admin": admin})
	return h.As(h.As("").OK("POST", "/v1/sign-in/finish", p.Answer(h, idp.Person{Email: email})).Text("token"))
}

// Team is one host with a provider. The host's own client is the local user, who is an administrator.
type Team struct {
	*Host
	People *People
}

// StartTeam is Start with a provider.
func StartTeam(t testing.TB, flags ...string) *Team {
	t.Helper()
	people := NewPeople(t)
	return &Team{Start(t, append(people.Flags, flags...)...), people}
}

// SignIn is People.SignIn.
func (team *Team) SignIn(email string) *Client { return team.People.SignIn(team.Host, email) }

// Admin is People.Admin.
func (team *Team) Admin(email string) *Client { return team.People.Admin(team.Host, email) }

// UserID returns the id of the person whose token the client has.
func (c *Client) UserID() string {
	c.host.t.Helper()
	return c.Get("/v1/host").Text("user.id")
}
