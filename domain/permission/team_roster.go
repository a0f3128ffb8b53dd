package permission

import (
	"slices"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// write brings memory up to the records that were just stored or read. It is ordered with the writes of tokens,
// so that none of a removed member's is admitted after the rest have gone.
func (t *Team) write(records func() ([]Member, error)) error {
	a := t.Authority
	var changed, reranked, removed []plugin.UserID
	a.writing.Lock()
	members, err := records()
	// The local user may have been taken back and given anew.
	slices.SortStableFunc(members, func(x, y Member) int { return x.CreatedAt.Compare(y.CreatedAt) })
	for _, m := range members {
		before, known := a.Member(m.ID)
		if err != nil || m == before {
			continue
		}
		user := m.ID
		if local, taken := a.Member(plugin.LocalUser); taken && !known && m.Status == Removed && m.CreatedAt.Equal(local.CreatedAt) {
			user = plugin.LocalUser
			a.roster.drop(user)
		}
		a.roster.put(m)
		changed = append(changed, user)
		if m.Status == Removed {
			removed = append(removed, user)
			a.forgetUser(user)
		} else if known && m.administers() != before.administers() && before.Status == Active {
			reranked = append(reranked, user)
		}
	}
	a.writing.Unlock()

	for _, user := range removed {
		a.changes.Publish(event.Change{Reason: event.Session, User: user})
		a.changes.Publish(event.Change{Reason: event.MemberRemoved, User: user})
	}
	for _, user := range reranked {
		a.changes.Publish(event.Change{Reason: event.MemberChanged, User: user})
	}
	t.announce(changed)
	return err
}

// announce tells the administrators, and the members concerned.
func (t *Team) announce(changed []plugin.UserID) {
	if len(changed) == 0 {
		return
	}
	told := append(changed, t.Authority.Admins()...)
	slices.Sort(told)
	for _, user := range slices.Compact(told) {
		t.Hub.PublishHere(user, MembersChanged, struct{}{})
	}
}

// Admins lists the administrators, the local user first.
func (a *Authority) Admins() []plugin.UserID {
	a.roster.mu.RLock()
	defer a.roster.mu.RUnlock()
	admins := []plugin.UserID{plugin.LocalUser}
	for _, m := range a.roster.members {
		if m.administers() && m.ID != plugin.LocalUser {
			admins = append(admins, m.ID)
		}
	}
	return admins
}

// forgetUser needs a.writing.
func (a *Authority) forgetUser(user plugin.UserID) {
	for _, t := range a.Tokens(user) {
		if !t.CommandLine {
			a.forget(t)
		}
	}
}
