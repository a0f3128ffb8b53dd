package consent

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	refreshPrefix = "ph_refresh_"
	// refreshLifetime starts again with each refresh.
	refreshLifetime = 90 * 24 * time.Hour
	// repeatWindow is for a client whose parallel requests each refresh, or whose answer was lost.
	repeatWindow = 30 * time.Second
)

// Grant ties a client's values to its token. Every refresh value begins with the same secret, the family, so that
// a spent one is recognised however old it is, without a row for each.
type Grant struct {
	TokenID    string
	TokenHash  permission.Hash
	User       plugin.UserID
	ClientID   string
	Resource   Resource
	CodeHash   permission.Hash
	FamilyHash permission.Hash

	// Salt and the refresh value that was spent last make the present values. Neither does alone.
	Salt        string
	RefreshHash permission.Hash
	// The Earlier access value lasts its time, for requests that were under way at the refresh.
	Latest, Earlier Issue
}

// Issue is an access value as it is stored.
type Issue struct {
	AccessHash permission.Hash
	At         time.Time
}

// GrantFilter selects the grants that match every field that is set.
type GrantFilter struct {
	TokenID                   string
	User                      plugin.UserID
	CodeHash, FamilyHash      *permission.Hash
	IssuedAfter, IssuedBefore time.Time
}

// Values is what a client is handed.
type Values struct {
	Access, Refresh string
	ExpiresIn       time.Duration
}

// after returns the values that follow a spent refresh value.
func (g *Grant) after(family, spent string) Values {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(spent))
		mac.Write([]byte(purpose + g.Salt))
		return hex.EncodeToString(mac.Sum(nil))
	}
	return Values{
		Access: accessPrefix + derive(accessPrefix), Refresh: refreshPrefix + family + "_" + derive(refreshPrefix),
		ExpiresIn: time.Until(g.Latest.At.Add(accessLifetime)).Round(time.Second),
	}
}

func (g *Grant) rotate(family, spent string) Values {
	g.Salt, g.Earlier, g.Latest = rand.Text(), g.Latest, Issue{At: now()}
	values := g.after(family, spent)
	g.RefreshHash, g.Latest.AccessHash = hashOf(values.Refresh), hashOf(values.Access)
	return values
}

func familyOf(refresh string) string {
	family, _, _ := strings.Cut(strings.TrimPrefix(refresh, refreshPrefix), "_")
	return family
}

// Refresh spends a refresh value on the next pair. The token stays as it is, and with it its sessions and calls.
// A value has one successor: soon after, it gets the same answer again, and later it is taken for stolen.
func (s *Service) Refresh(ctx context.Context, claim Claim, value string) (Values, error) {
	family := familyOf(value)
	g, err := s.find(ctx, claim.ClientID, GrantFilter{FamilyHash: new(hashOf(family))})
	switch {
	case err != nil:
		return Values{}, err
	case g == nil:
		return Values{}, plugin.Errorf(plugin.CodeUnauthorized, "The refresh token is unknown, was revoked, or is another client's. Sign in again.")
	case !claim.within(g.Resource):
		return Values{}, ErrOtherResource
	}
	values, age := g.after(family, value), time.Since(g.Latest.At)
	switch {
	case age > refreshLifetime:
		return Values{}, s.end(ctx, g, "has gone unused for 90 days")
	case hashOf(value) == g.RefreshHash:
		values = g.rotate(family, value)
		first, err := s.repo.RotateClientGrant(ctx, *g, hashOf(value))
		if err != nil {
			return Values{}, err
		}
		if !first {
			return s.Refresh(ctx, claim, value)
		}
	case age > repeatWindow || hashOf(values.Refresh) != g.RefreshHash:
		return Values{}, s.end(ctx, g, "was already used")
	}
	return values, s.reload(context.WithoutCancel(ctx), g.TokenID)
}

// Revoke ends the token that a client's access or refresh value stands for. Any other value is no error (RFC 7009).
func (s *Service) Revoke(ctx context.Context, clientID, value string) error {
	filter := GrantFilter{FamilyHash: new(hashOf(familyOf(value)))}
	if held, found := s.accessOf(value); found {
		filter = GrantFilter{TokenID: held.tokenID}
	}
	g, err := s.find(ctx, clientID, filter)
	if g == nil {
		return err
	}
	return s.revoke(plugin.WithActor(ctx, g.TokenID), *g)
}

func (s *Service) find(ctx context.Context, clientID string, filter GrantFilter) (*Grant, error) {
	grants, err := s.repo.ClientGrants(ctx, filter)
	if err != nil || len(grants) == 0 || grants[0].ClientID != clientID {
		return nil, err
	}
	return &grants[0], nil
}

// end revokes a grant for a fault of its refresh value, and returns the refusal.
func (s *Service) end(ctx context.Context, g *Grant, fault string) error {
	return cmp.Or(s.revoke(ctx, *g), error(plugin.Errorf(plugin.CodeUnauthorized, "The refresh token %s, so the client's access is revoked. Sign in again.", fault)))
}

func (s *Service) revokeAll(ctx context.Context, filter GrantFilter) error {
	grants, err := s.repo.ClientGrants(ctx, filter)
	for _, g := range grants {
		err = cmp.Or(err, s.revoke(ctx, g))
	}
	return err
}

// revoke ends the token, whose grant goes with it.
func (s *Service) revoke(ctx context.Context, g Grant) error {
	err := s.authority.Revoke(ctx, g.User, g.TokenID)
	if err == nil {
		s.OnToken(g.User, g.TokenID)
	} else if plugin.CodeOf(err) != plugin.CodeNotFound {
		return err
	}
	return nil
}
