package permission

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"

	"plughost/domain/plugin"
)

const (
	// signInLifetime covers a link that `serve` printed and that the user reaches a little later.
	signInLifetime = 15 * time.Minute
	// maxSignIns bounds the unused codes of a user, far above what people make. A new one ends the oldest.
	maxSignIns = 100
)

// SignInCode is what is kept of a code that has not been used.
type SignInCode struct {
	// ID names the code where the code itself must not appear.
	ID      string
	Hash    Hash
	User    plugin.UserID
	Role    Role
	Expires time.Time
}

// NewSignInCode returns a code that signs one browser in as the user, and its value.
func (a *Authority) NewSignInCode(ctx context.Context, user plugin.UserID, role Role) (SignInCode, string, error) {
	value := rand.Text()
	code := SignInCode{ID: newID("link_"), Hash: sha256.Sum256([]byte(value)), User: user, Role: role, Expires: now().Add(signInLifetime)}
	return code, value, a.repo.CreateSignInCode(ctx, code, maxSignIns)
}

// CancelSignIn makes the user's code with that id useless, if it is not already.
func (a *Authority) CancelSignIn(ctx context.Context, user plugin.UserID, id string) error {
	return a.repo.DeleteSignInCode(ctx, user, id)
}

// SignedIn is what a code was spent on.
type SignedIn struct {
	Token   *Token
	Value   string
	OfferID string
}

// SignIn spends a code on a new token with that name.
func (a *Authority) SignIn(ctx context.Context, code, name string) (SignedIn, error) {
	s, err := a.repo.TakeSignInCode(ctx, sha256.Sum256([]byte(code)))
	if err != nil {
		return SignedIn{}, err
	}
	if s == nil || time.Now().After(s.Expires) {
		return SignedIn{}, plugin.Errorf(plugin.CodeUnauthorized, "That sign-in link was used or has expired. Run `plughost open` for a new one.")
	}
	token, value, err := a.issue(ctx, Token{User: s.User, Name: cmp.Or(strings.TrimSpace(name), "browser"), Role: s.Role}, true)
	return SignedIn{Token: token, Value: value, OfferID: s.ID}, err
}
