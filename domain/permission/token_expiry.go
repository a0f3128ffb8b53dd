package permission

import (
	"context"
	"time"

	"plughost/domain/plugin"
)

// valid reports whether a token that is in memory may be used.
func (a *Authority) valid(t *Token) bool {
	return (t.User == plugin.LocalUser || a.roster.open) && (t.ExpiresAt.IsZero() || time.Now().Before(t.ExpiresAt))
}

// ExpireTokens ends each token's sockets and waiting calls when it runs out, until stop is called.
// It publishes changes, so the host must have been wired.
func (a *Authority) ExpireTokens() (stop func()) {
	set := func(expiring bool) {
		a.writing.Lock()
		defer a.writing.Unlock()
		a.expiring = expiring
		for _, t := range a.tokens {
			a.expireInTime(t)
		}
	}
	set(true)
	return func() { set(false) }
}

// expireInTime needs a.writing.
func (a *Authority) expireInTime(t *Token) {
	if t.expiry != nil {
		t.expiry.Stop()
	}
	if !a.expiring || t.ExpiresAt.IsZero() {
		return
	}
	t.expiry = time.AfterFunc(time.Until(t.ExpiresAt), func() {
		a.writing.Lock()
		defer a.writing.Unlock()
		if !a.expiring {
			return
		}
		a.end(t)
		// Not audited, since every node does this. A row that stays does no harm, and goes when it is next read.
		_ = a.repo.DeleteExpiredToken(context.Background(), t.ID)
	})
}
