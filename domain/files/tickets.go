package files

import (
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// ticketLifetime is the format's.
	ticketLifetime = 10 * time.Minute
	// maxTickets bounds what one holder pins in memory. Its oldest ticket gives way.
	maxTickets = 256
)

// tickets are kept in memory only. The zero value is ready.
type tickets struct {
	mu   sync.Mutex
	held map[Holder][]ticket // oldest first
}

type ticket struct {
	token  string
	value  any
	expiry *time.Timer
}

func (t *tickets) issue(holder Holder, value any) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held == nil {
		t.held = map[Holder][]ticket{}
	}
	if held := t.held[holder]; len(held) == maxTickets {
		t.remove(holder, held[0].token)
	}
	token := uuid.NewString()
	t.held[holder] = append(t.held[holder], ticket{token, value, time.AfterFunc(ticketLifetime, func() { t.take(holder, token) })})
	return token
}

// find returns what the holder's token stands for, or nil.
func (t *tickets) find(holder Holder, token string) any {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := t.index(holder, token); i >= 0 {
		return t.held[holder][i].value
	}
	return nil
}

// take ends a ticket. Of all who try, it reports true to one.
func (t *tickets) take(holder Holder, token string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.remove(holder, token)
}

func (t *tickets) index(holder Holder, token string) int {
	return slices.IndexFunc(t.held[holder], func(held ticket) bool { return held.token == token })
}

func (t *tickets) remove(holder Holder, token string) bool {
	i := t.index(holder, token)
	if i < 0 {
		return false
	}
	t.held[holder][i].expiry.Stop()
	if t.held[holder] = slices.Delete(t.held[holder], i, i+1); len(t.held[holder]) == 0 {
		delete(t.held, holder)
	}
	return true
}
