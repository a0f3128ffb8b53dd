package consent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// codeLifetime leaves time to paste the address into a client on another machine.
	codeLifetime = 5 * time.Minute
	maxCodes     = 100
)

// Request is an authorization request that has been checked.
type Request struct {
	Client    *Client
	Redirect  Redirect
	Resource  Resource
	Challenge string
}

// tokenName adds a place to the client's own name, so that it cannot pass for another token in the list. A website
// that gets the code comes first: some hosts publish anyone's document.
func (r Request) tokenName() string {
	place := r.Redirect.Place
	if r.Redirect.Receiver != Site {
		place = cmp.Or(r.Client.Host, place)
	}
	return fmt.Sprintf("%s (%s)", r.Client.Name, place)
}

// Terms is what a person allowed, and to whom.
type Terms struct {
	ClientID    string             `json:"clientId"`
	RedirectURI string             `json:"redirectUri"`
	Resource    Resource           `json:"resource"`
	Challenge   string             `json:"challenge"`
	TokenName   string             `json:"tokenName"`
	Ceiling     permission.Ceiling `json:"ceiling"`
	// AllowedBy is the id of the token that consented.
	AllowedBy string `json:"allowedBy"`
}

// Code is an authorization code as it is stored.
type Code struct {
	Hash    permission.Hash
	User    plugin.UserID
	Expires time.Time
	Terms
}

// Allow returns the code for which the client gets an agent token of by's user, under the ceiling.
func (s *Service) Allow(ctx context.Context, by *permission.Token, request Request, ceiling permission.Ceiling) (string, error) {
	if id := request.Resource.Plugin(); id != "" {
		if !ceiling.Allows(id) {
			return "", plugin.Errorf(plugin.CodeInvalidRequest, "The client asks only for %s, which the ceiling leaves out.", id)
		}
		ceiling.Plugins = []string{id}
	}
	value := rand.Text() + rand.Text()
	saved, err := s.repo.SaveClientCode(ctx, Code{Hash: hashOf(value), User: by.User, Expires: now().Add(codeLifetime), Terms: Terms{
		ClientID: request.Client.ID, RedirectURI: request.Redirect.URI, Resource: request.Resource, Challenge: request.Challenge,
		TokenName: request.tokenName(), Ceiling: ceiling, AllowedBy: by.ID,
	}}, maxCodes)
	if err == nil && !saved {
		err = plugin.Errorf(plugin.CodeRateLimited, "%d clients that you allowed have not fetched their tokens. Try again in five minutes.", maxCodes)
	}
	return value, err
}

// Claim is who presents a code or a refresh value, and for what.
type Claim struct {
	ClientID string
	// Resource is nil if the client names none.
	Resource *Resource
}

// ErrOtherResource refuses a claim for more than the person allowed.
var ErrOtherResource = plugin.Errorf(plugin.CodeInvalidRequest, "The resource is not the one that was allowed.")

func (c Claim) within(allowed Resource) bool { return c.Resource == nil || allowed.Covers(*c.Resource) }

// Redeem spends a code on a new token. verify holds the client to the code's PKCE challenge. A claim that fails
// leaves the code alone, so that someone who only saw it cannot spoil it. redirectURI may be empty, as in OAuth 2.1.
func (s *Service) Redeem(ctx context.Context, claim Claim, value, redirectURI string, verify func(challenge string) error) (Values, error) {
	code, err := s.repo.ClientCode(ctx, hashOf(value))
	switch {
	case err != nil:
		return Values{}, err
	case code == nil || now().After(code.Expires) || code.ClientID != claim.ClientID || (redirectURI != "" && redirectURI != code.RedirectURI):
		return Values{}, plugin.Errorf(plugin.CodeUnauthorized, "The code is unknown, has expired, or is for another client or redirect URI.")
	case !claim.within(code.Resource):
		return Values{}, ErrOtherResource
	}
	if err := verify(code.Challenge); err != nil {
		return Values{}, err
	}
	first, err := s.repo.SpendClientCode(ctx, code.Hash)
	if err == nil && !first {
		reused := plugin.Errorf(plugin.CodeUnauthorized, "The code was already used, so what it gave is revoked. Sign in again.")
		err = cmp.Or(s.revokeAll(ctx, GrantFilter{CodeHash: &code.Hash}), error(reused))
	}
	if err != nil {
		return Values{}, err
	}
	return s.grant(ctx, code)
}

func (s *Service) grant(ctx context.Context, code *Code) (Values, error) {
	// Clients seldom sign out, and their tokens count towards the user's limit.
	if err := s.revokeAll(ctx, GrantFilter{User: code.User, IssuedBefore: now().Add(-refreshLifetime)}); err != nil {
		return Values{}, err
	}
	// The token's own value is dropped: nothing but the grant's values ever stands for it.
	token, _, err := s.authority.Issue(plugin.WithActor(ctx, code.AllowedBy),
		permission.Token{User: code.User, Name: code.TokenName, Role: permission.Agent, Ceiling: code.Ceiling})
	if err != nil {
		return Values{}, err
	}
	family := rand.Text()
	g := Grant{TokenID: token.ID, User: code.User, ClientID: code.ClientID, Resource: code.Resource, CodeHash: code.Hash, FamilyHash: hashOf(family)}
	values := g.rotate(family, rand.Text()+rand.Text())
	if err := s.repo.CreateClientGrant(ctx, g); err != nil {
		return Values{}, errors.Join(err, s.revoke(ctx, g))
	}
	s.OnToken(g.User, g.TokenID)
	return values, s.reload(context.WithoutCancel(ctx), g.TokenID)
}
