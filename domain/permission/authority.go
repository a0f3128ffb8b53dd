package permission

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Repository stores tokens and sessions. Each write is one transaction, with its audit entry.
type Repository interface {
	Tokens(ctx context.Context) ([]*Token, error)
	CreateToken(ctx context.Context, t *Token, audit plugin.AuditEntry) error
	// DeleteToken deletes the token's sessions too.
	DeleteToken(ctx context.Context, id string, audit plugin.AuditEntry) error
	DeleteExpiredToken(ctx context.Context, id string) error
	// Sessions returns all sessions, oldest first.
	Sessions(ctx context.Context) ([]*Session, error)
	SaveSession(ctx context.Context, s *Session) error
	DeleteSession(ctx context.Context, id string) error
}

// Authority answers from memory, which committed writes keep current, so a call costs no query.
type Authority struct {
	// heldBytes is what the open requests of all tokens hold.
	heldBytes atomic.Int64

	repo    Repository
	changes *event.Changes
	roster  roster

	// writing orders writes, so that mu is never held across the database.
	writing sync.Mutex

	mu         sync.RWMutex
	tokens     map[Hash]*Token
	sessions   map[string]*Session
	sessionsOf map[string][]string // by token id, oldest first
	signIns    map[Hash]signIn
}

// Load reads the stored tokens and sessions.
func Load(ctx context.Context, repo Repository, changes *event.Changes) (*Authority, error) {
	a := &Authority{
		repo: repo, changes: changes,
		tokens: map[Hash]*Token{}, sessions: map[string]*Session{}, sessionsOf: map[string][]string{}, signIns: map[Hash]signIn{},
	}
	// A token that has run out ends as soon as it is admitted.
	a.writing.Lock()
	defer a.writing.Unlock()
	tokens, err := repo.Tokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("load tokens: %w", err)
	}
	for _, t := range tokens {
		a.admit(t)
	}
	sessions, err := repo.Sessions(ctx)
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
