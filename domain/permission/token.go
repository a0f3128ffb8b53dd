// Package permission knows who is calling and how far they may go: tokens, ceilings and sessions.
package permission

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

const (
	// tokenPrefix lets people and secret scanners recognise a token.
	tokenPrefix = "ph_"
	// maxTokens is for one user, each of whose clients and signed-in browsers has one. Each role has as many,
	// so that an embedding page which signs in at every load cannot keep the owner out.
	maxTokens = 1000
)

// Role is what a token stands for.
type Role string

// The roles.
const (
	Owner  Role = "owner"
	Agent  Role = "agent"
	Viewer Role = "viewer"
	// Card follows and answers cards, for a page that embeds one.
	Card Role = "card"
)

// Ceiling is the most that an agent token's sessions may do.
type Ceiling struct {
	// Plugins is empty when all are allowed.
	Plugins    []string `json:"plugins,omitempty"`
	PlanOnly   bool     `json:"planOnly,omitzero"`
	FullAccess bool     `json:"fullAccess,omitzero"`
	// AsksItself says that the client asks its user about each tool that it lists directly.
	AsksItself bool `json:"asksItself,omitzero"`
}

// Allows reports whether the plugin is within reach.
func (c *Ceiling) Allows(pluginID string) bool {
	return len(c.Plugins) == 0 || slices.Contains(c.Plugins, pluginID)
}

// Hash is all that is kept of a token's value. The value is random, so a fast hash suffices.
type Hash = [sha256.Size]byte

// Token is a revocable bearer credential. It does not change.
type Token struct {
	ID      string
	User    plugin.UserID
	Name    string
	Role    Role
	Ceiling Ceiling
	// CommandLine marks the token that the CLI finds in the data directory.
	CommandLine bool
	Hash        Hash
	CreatedAt   time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time

	session *Session
	revoked chan struct{}
	load    *load
	expiry  *time.Timer
}

// Revoked is closed once the token has been revoked.
func (t *Token) Revoked() <-chan struct{} { return t.revoked }

var errUnknownToken = plugin.Errorf(plugin.CodeUnauthorized,
	"The token is missing, wrong or revoked. Send one from `plughost token create` as `Authorization: Bearer <token>`.")

// Authenticate returns the token with that value.
func (a *Authority) Authenticate(value string) (*Token, error) {
	return a.TokenWithHash(sha256.Sum256([]byte(value)))
}

// TokenWithHash is Authenticate for a caller who has established by other means that the request is that token's.
func (a *Authority) TokenWithHash(hash Hash) (*Token, error) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if t := a.tokens[hash]; t != nil && a.valid(t) {
		return t, nil
	}
	return nil, errUnknownToken
}

// Issue stores a token with the User, Name, Role, Ceiling and ExpiresAt of t, and returns it with its value.
func (a *Authority) Issue(ctx context.Context, t Token) (*Token, string, error) {
	return a.issue(ctx, t, false)
}

func (a *Authority) issue(ctx context.Context, t Token, signingIn bool) (*Token, string, error) {
	if t.Role != Agent {
		if len(t.Ceiling.Plugins) > 0 || t.Ceiling.PlanOnly {
			return nil, "", plugin.Errorf(plugin.CodeInvalidRequest, "Only an agent token can have a ceiling.")
		}
		t.Ceiling.FullAccess = t.Role == Owner
	}
	value := tokenPrefix + rand.Text() + rand.Text()
	t.ID, t.Hash, t.CreatedAt = newID("tok_"), sha256.Sum256([]byte(value)), now()
	t.Name = cmp.Or(strings.TrimSpace(t.Name), string(t.Role))

	a.writing.Lock()
	defer a.writing.Unlock()
	if err := a.makeRoomFor(ctx, &t, signingIn); err != nil {
		return nil, "", err
	}
	if err := a.repo.CreateToken(ctx, &t, plugin.Audited(ctx, t.User, "token.create", "", t.ID)); err != nil {
		return nil, "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.admit(&t)
	return &t, value, nil
}

// makeRoomFor needs a.writing. Browsers seldom sign out, so at the limit a sign-in replaces its oldest namesake that is not connected.
func (a *Authority) makeRoomFor(ctx context.Context, t *Token, signingIn bool) error {
	peers := slices.DeleteFunc(a.Tokens(t.User), func(other *Token) bool { return other.Role != t.Role || other.CommandLine })
	if t.CommandLine || len(peers) < maxTokens {
		return nil
	}
	for _, old := range peers {
		if signingIn && old.Name == t.Name && old.load.open[Following].Load() == 0 {
			return a.remove(ctx, old)
		}
	}
	return plugin.Errorf(plugin.CodeLimitExceeded, "There are %d %s tokens, which is the limit. Revoke one with `plughost token revoke`.", maxTokens, t.Role)
}

func (a *Authority) admit(t *Token) {
	t.revoked, t.load = make(chan struct{}), &load{ofHost: &a.heldBytes}
	t.session = newSession(t, defaultSessionID(t.ID))
	if a.tokensOf[t.User] == nil {
		a.tokensOf[t.User] = map[string]*Token{}
	}
	a.tokens[t.Hash], a.tokensOf[t.User][t.ID] = t, t
	a.expireInTime(t)
}

// Tokens lists the user's tokens, oldest first.
func (a *Authority) Tokens(user plugin.UserID) []*Token {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return slices.SortedFunc(maps.Values(a.tokensOf[user]), func(x, y *Token) int {
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.ID, y.ID))
	})
}

// Revoke ends a token, its sessions and their waiting calls.
func (a *Authority) Revoke(ctx context.Context, user plugin.UserID, id string) error {
	a.mu.RLock()
	t := a.tokensOf[user][id]
	a.mu.RUnlock()
	switch {
	case t == nil:
		return plugin.Errorf(plugin.CodeNotFound, "There is no token with that id.")
	// A node replaces its own when that is revoked.
	case t.CommandLine && a.link == nil:
		return plugin.Errorf(plugin.CodeConflict,
			"That is the command line's own token. To replace it, delete owner.token in the data directory and restart the host.")
	}
	return a.revoke(ctx, t)
}

func (a *Authority) revoke(ctx context.Context, t *Token) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	return a.remove(ctx, t)
}

// remove needs a.writing.
func (a *Authority) remove(ctx context.Context, t *Token) error {
	if err := a.repo.DeleteToken(ctx, t.ID, plugin.Audited(ctx, t.User, "token.revoke", "", t.ID)); err != nil {
		return err
	}
	a.end(t)
	return nil
}

// end needs a.writing.
func (a *Authority) end(t *Token) {
	a.forget(t)
	a.changes.Publish(event.Change{Reason: event.Session, User: t.User})
}

// forget needs a.writing.
func (a *Authority) forget(t *Token) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tokens[t.Hash] == t {
		close(t.revoked)
	}
	if t.expiry != nil {
		t.expiry.Stop()
	}
	delete(a.tokens, t.Hash)
	if delete(a.tokensOf[t.User], t.ID); len(a.tokensOf[t.User]) == 0 {
		delete(a.tokensOf, t.User)
	}
	for _, id := range a.sessionsOf[t.ID] {
		delete(a.sessions, id)
	}
	delete(a.sessionsOf, t.ID)
}
