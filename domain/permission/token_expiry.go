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

// expireInTime ends the token's sockets and waiting calls when it runs out, and deletes it.
func (a *Authority) expireInTime(t *Token) {
	if t.ExpiresAt.IsZero() {
		return
	}
	t.expiry = time.AfterFunc(time.Until(t.ExpiresAt), func() {
		a.writing.Lock()
		defer a.writing.Unlock()
		// Not audited, since every node does this. A row that stays does no harm, and goes at the next start.
		_ = a.repo.DeleteExpiredToken(context.Background(), t.ID)
		a.end(t)
	})
}
