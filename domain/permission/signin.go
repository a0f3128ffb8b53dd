package permission

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"time"

	"plughost/domain/plugin"
)

// signInLifetime covers a link that `serve` printed and that the user reaches a little later.
const signInLifetime = 15 * time.Minute

type signIn struct {
	user    plugin.UserID
	role    Role
	expires time.Time
}

// NewSignInCode returns a code that signs one browser in as the user.
func (a *Authority) NewSignInCode(user plugin.UserID, role Role) string {
	code := rand.Text()
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.signIns, func(_ Hash, s signIn) bool { return time.Now().After(s.expires) })
	a.signIns[sha256.Sum256([]byte(code))] = signIn{user: user, role: role, expires: time.Now().Add(signInLifetime)}
	return code
}

// SignIn spends a code on a new token.
func (a *Authority) SignIn(ctx context.Context, code string) (*Token, string, error) {
	hash := sha256.Sum256([]byte(code))
	a.mu.Lock()
	s, found := a.signIns[hash]
	delete(a.signIns, hash)
	a.mu.Unlock()
	if !found || time.Now().After(s.expires) {
		return nil, "", plugin.Errorf(plugin.CodeUnauthorized, "That sign-in link was used or has expired. Run `plughost open` for a new one.")
	}
	return a.Issue(ctx, Token{User: s.user, Name: "browser", Role: s.role})
}
