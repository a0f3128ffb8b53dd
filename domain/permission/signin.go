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

	"plughost/domain/plugin"
)

const (
	// signInLifetime covers a link that `serve` printed and that the user reaches a little later.
	signInLifetime = 15 * time.Minute
	// maxSignIns bounds the unused codes of a user, far above what people make. A new one ends the oldest.
	maxSignIns = 100
)

// SignInOffer describes a code that has not been used.
type SignInOffer struct {
	// ID names the code where the code itself must not appear.
	ID      string
	Expires time.Time
}

type signIn struct {
	SignInOffer
	user plugin.UserID
	role Role
}

// NewSignInCode returns a code that signs one browser in as the user.
func (a *Authority) NewSignInCode(user plugin.UserID, role Role) string {
	code, offer := rand.Text(), SignInOffer{ID: newID("link_"), Expires: time.Now().Add(signInLifetime)}
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.signIns, func(_ Hash, s signIn) bool { return time.Now().After(s.Expires) })
	unused := slices.DeleteFunc(slices.Collect(maps.Keys(a.signIns)), func(h Hash) bool { return a.signIns[h].user != user })
	if len(unused) >= maxSignIns {
		delete(a.signIns, slices.MinFunc(unused, func(x, y Hash) int { return a.signIns[x].Expires.Compare(a.signIns[y].Expires) }))
	}
	a.signIns[sha256.Sum256([]byte(code))] = signIn{SignInOffer: offer, user: user, role: role}
	return code
}

// OfferOf describes a code without spending it.
func (a *Authority) OfferOf(code string) SignInOffer {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.signIns[sha256.Sum256([]byte(code))].SignInOffer
}

// CancelSignIn makes the code of the user's offer useless, if it is not already.
func (a *Authority) CancelSignIn(user plugin.UserID, offerID string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.signIns, func(_ Hash, s signIn) bool { return s.user == user && s.ID == offerID })
}

// SignedIn is what a code was spent on.
type SignedIn struct {
	Token   *Token
	Value   string
	OfferID string
}

// SignIn spends a code on a new token with that name.
func (a *Authority) SignIn(ctx context.Context, code, name string) (SignedIn, error) {
	hash := sha256.Sum256([]byte(code))
	a.mu.Lock()
	s, found := a.signIns[hash]
	delete(a.signIns, hash)
	a.mu.Unlock()
	if !found || time.Now().After(s.Expires) {
		return SignedIn{}, plugin.Errorf(plugin.CodeUnauthorized, "That sign-in link was used or has expired. Run `plughost open` for a new one.")
	}
	token, value, err := a.issue(ctx, Token{User: s.user, Name: cmp.Or(strings.TrimSpace(name), "browser"), Role: s.role}, true)
	return SignedIn{Token: token, Value: value, OfferID: s.ID}, err
}
