package permission

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"plughost/domain/plugin"
)

// Provider is the team's OpenID provider.
type Provider interface {
	Issuer() string
	// SignInURL is where a browser begins. With chooseAccount the provider asks even someone who is signed in there.
	SignInURL(ctx context.Context, attempt Attempt, chooseAccount bool) (string, error)
	// Identify spends the code with which the browser came back.
	Identify(ctx context.Context, attempt Attempt, code string) (Identity, error)
}

// Attempt is the secret of one sign-in, which only the browser that began it keeps. All that the protocol needs derives
// from it, so the host stores nothing for a stranger, any node can finish, and a code is of no use in another browser.
type Attempt string

// State comes back with the code.
func (a Attempt) State() string { return a.derive("state") }

// Nonce comes back in the ID token.
func (a Attempt) Nonce() string { return a.derive("nonce") }

// Verifier is PKCE's.
func (a Attempt) Verifier() string { return a.derive("verifier") }

func (a Attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + "\x00" + string(a)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// BeginSignIn returns the provider's page for a new attempt.
func (t *Team) BeginSignIn(ctx context.Context, chooseAccount bool) (Attempt, string, error) {
	if t.Provider == nil {
		return "", "", errNoTeam
	}
	attempt := Attempt(rand.Text() + rand.Text())
	link, err := t.Provider.SignInURL(ctx, attempt, chooseAccount)
	return attempt, link, err
}

// ProviderAnswer is what a browser brings back from the provider, with the attempt that it kept.
type ProviderAnswer struct {
	Attempt Attempt `json:"attempt"`
	State   string  `json:"state"`
	Code    string  `json:"code"`
	// Name is the new token's.
	Name string `json:"name"`
}

// FinishSignIn returns a token for the person, if they are a member or may become one.
func (t *Team) FinishSignIn(ctx context.Context, answer ProviderAnswer) (*Token, string, error) {
	if t.Provider == nil {
		return nil, "", errNoTeam
	}
	if answer.State != answer.Attempt.State() {
		return nil, "", plugin.Errorf(plugin.CodeUnauthorized, "That sign-in was begun in another browser. Sign in again.")
	}
	who, err := t.Provider.Identify(ctx, answer.Attempt, answer.Code)
	if err != nil {
		return nil, "", err
	}
	m, err := t.change(ctx, MemberFilter{Email: who.verifiedEmail(), Subject: who.Subject}, func(known []Member) (MemberChange, error) {
		m, err := t.Admission.decide(who, known)
		return MemberChange{Member: m, Audit: plugin.Audited(ctx, m.ID, "member.sign_in", "", string(m.ID))}, err
	})
	if err != nil {
		return nil, "", err
	}
	name := cmp.Or(strings.TrimSpace(answer.Name), "browser")
	return t.Authority.issue(ctx, Token{User: m.ID, Name: name, Role: Owner, ExpiresAt: now().Add(t.SignInLifetime)}, true)
}
