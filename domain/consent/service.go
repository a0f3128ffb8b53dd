// Package consent lets an MCP client obtain an agent token by OAuth: who the client is, what a person allowed it,
// and the short-lived values by which it uses the token.
package consent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"plughost/domain/event"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// Repository stores codes and grants. A lookup that finds nothing returns nil.
type Repository interface {
	// SaveClientCode drops the expired codes, and stores this one unless its user has most unspent ones.
	SaveClientCode(ctx context.Context, code Code, most int) (saved bool, err error)
	ClientCode(ctx context.Context, hash permission.Hash) (*Code, error)
	// SpendClientCode reports true to one caller only.
	SpendClientCode(ctx context.Context, hash permission.Hash) (bool, error)

	CreateClientGrant(ctx context.Context, grant Grant) error
	ClientGrants(ctx context.Context, filter GrantFilter) ([]Grant, error)
	// RotateClientGrant stores the grant's values if its refresh hash is still spent, and reports whether it was.
	RotateClientGrant(ctx context.Context, grant Grant, spent permission.Hash) (bool, error)
}

// Service is the rules of the authorization server.
type Service struct {
	// OnToken hears that a user's token was made or revoked.
	OnToken func(user plugin.UserID, tokenID string)

	repo      Repository
	authority *permission.Authority

	// reading orders reloads, so that an older row never replaces a newer one.
	reading sync.Mutex
	mu      sync.RWMutex
	access  map[permission.Hash]access
}

// Load reads the access values that are still good.
func Load(ctx context.Context, repo Repository, authority *permission.Authority, changes *event.Changes) (*Service, error) {
	s := &Service{repo: repo, authority: authority, access: map[permission.Hash]access{}, OnToken: func(plugin.UserID, string) {}}
	changes.Subscribe(func(change event.Change) {
		if change.Reason == event.MemberRemoved {
			s.forget(change.User)
		}
	})
	if err := s.reload(ctx, ""); err != nil {
		return nil, fmt.Errorf("load the clients' grants: %w", err)
	}
	return s, nil
}

func hashOf(value string) permission.Hash { return sha256.Sum256([]byte(value)) }

// now is the time at the precision that storage keeps.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
