package consent

import (
	"context"
	"maps"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	accessPrefix   = "ph_access_"
	accessLifetime = time.Hour
)

// access is what one access value stands for. Whether the token still exists is the Authority's to say.
type access struct {
	user      plugin.UserID
	tokenID   string
	tokenHash permission.Hash
	resource  Resource
	expires   time.Time
}

var errNoAccess = plugin.Errorf(plugin.CodeUnauthorized,
	"The access token has expired, was revoked, or is for another endpoint. Refresh it, or sign in again.")

// IsAccessValue tells the values that a client got by OAuth from a token's own.
func IsAccessValue(value string) bool { return strings.HasPrefix(value, accessPrefix) }

// Authenticate returns the token that an access value stands for at an MCP endpoint. It reads only memory.
func (s *Service) Authenticate(value string, endpoint Resource) (*permission.Token, error) {
	if held, found := s.accessOf(value); found && held.resource.Covers(endpoint) {
		if token, err := s.authority.TokenWithHash(held.tokenHash); err == nil {
			return token, nil
		}
	}
	return nil, errNoAccess
}

func (s *Service) accessOf(value string) (access, bool) {
	hash := hashOf(value)
	s.mu.RLock()
	held := s.access[hash]
	s.mu.RUnlock()
	return held, time.Now().Before(held.expires)
}

// reload reads one token's access values again, or all if tokenID is empty.
func (s *Service) reload(ctx context.Context, tokenID string) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	began := now()
	grants, err := s.repo.ClientGrants(ctx, GrantFilter{TokenID: tokenID, IssuedAfter: began.Add(-accessLifetime)})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.access, func(_ permission.Hash, held access) bool {
		return tokenID == "" || held.tokenID == tokenID || began.After(held.expires)
	})
	for _, g := range grants {
		for _, issue := range []Issue{g.Earlier, g.Latest} {
			s.access[issue.AccessHash] = access{g.User, g.TokenID, g.TokenHash, g.Resource, issue.At.Add(accessLifetime)}
		}
	}
	return nil
}

func (s *Service) forget(user plugin.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.access, func(_ permission.Hash, held access) bool { return held.user == user })
}
