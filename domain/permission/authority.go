package permission

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Repository stores tokens and sessions. Each write is one transaction, with its audit entry.
type Repository interface {
	Tokens(ctx context.Context, filter Filter) ([]*Token, error)
	CreateToken(ctx context.Context, t *Token, audit plugin.AuditEntry) error
	// DeleteToken deletes the token's sessions too.
	DeleteToken(ctx context.Context, id string, audit plugin.AuditEntry) error
	DeleteExpiredToken(ctx context.Context, id string) error
	// Sessions returns them oldest first.
	Sessions(ctx context.Context, filter Filter) ([]*Session, error)
	CreateSession(ctx context.Context, s *Session) error
	// UpdateSession stores what update makes of the stored session. No two run at once, on any node. It returns nil if there is none.
	UpdateSession(ctx context.Context, id string, update func(*Session) error) (*Session, error)
	DeleteSession(ctx context.Context, id string) error

	// CreateSignInCode deletes the codes that have expired, and the user's oldest if they have more than keep.
	CreateSignInCode(ctx context.Context, code SignInCode, keep int) error
	// TakeSignInCode deletes the code and returns it, to one caller only. It returns nil if there is none.
	TakeSignInCode(ctx context.Context, hash Hash) (*SignInCode, error)
	DeleteSignInCode(ctx context.Context, user plugin.UserID, id string) error
}

// Filter selects records. An empty field selects all.
type Filter struct {
	User plugin.UserID
	ID   string
}

// Authority answers from memory, which committed writes keep current, so a call costs no query.
type Authority struct {
	// heldBytes is what the open requests of all tokens hold.
	heldBytes atomic.Int64

	repo    Repository
	changes *event.Changes
	roster  roster
	link    cluster.Link // nil on a personal install

	// writing orders writes, so that mu is never held across the database.
	writing  sync.Mutex
	expiring bool

	mu         sync.RWMutex
	tokens     map[Hash]*Token
	tokensOf   map[plugin.UserID]map[string]*Token // by id
	sessions   map[string]*Session
	sessionsOf map[string][]string // by token id, oldest first
}

func newAuthority(repo Repository, changes *event.Changes) *Authority {
	return &Authority{
		repo: repo, changes: changes, tokens: map[Hash]*Token{}, tokensOf: map[plugin.UserID]map[string]*Token{},
		sessions: map[string]*Session{}, sessionsOf: map[string][]string{},
	}
}

// Load reads the stored tokens and sessions.
func Load(ctx context.Context, repo Repository, changes *event.Changes) (*Authority, error) {
	a := newAuthority(repo, changes)
	tokens, err := repo.Tokens(ctx, Filter{})
	if err != nil {
		return nil, fmt.Errorf("load tokens: %w", err)
	}
	for _, t := range tokens {
		a.admit(t)
	}
	sessions, err := repo.Sessions(ctx, Filter{})
	if err != nil {
		return nil, fmt.Errorf("load sessions: %w", err)
	}
	for _, s := range sessions {
		a.remember(s)
	}
	return a, nil
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:16]) }

// now is the time at the precision that storage keeps.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
