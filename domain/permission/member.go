package permission

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"plughost/domain/plugin"
)

// MemberStatus says how far a person has come.
type MemberStatus string

// The statuses.
const (
	Invited MemberStatus = "invited"
	Active  MemberStatus = "active"
	Removed MemberStatus = "removed"
)

// Member is a person who may sign in through the team's provider, or once might.
type Member struct {
	ID     plugin.UserID `json:"id"`
	Status MemberStatus  `json:"status"`
	// Email was invited, or verified by the provider. Name is whatever the provider says.
	Email string `json:"email,omitzero"`
	Name  string `json:"name,omitzero"`
	// Issuer and Subject are who the member is. An email can change, and pass to someone else.
	Issuer  string `json:"-"`
	Subject string `json:"-"`
	Admin   bool   `json:"admin"`
	// ByName marks one whom an administrator chose. The others must meet the Admission at each sign-in.
	ByName     bool      `json:"-"`
	CreatedAt  time.Time `json:"createdAt"`
	SignedInAt time.Time `json:"signedInAt,omitzero"`
}

func (m Member) administers() bool { return m.Status == Active && m.Admin }

// roster is the members in memory. It is written under Authority.writing.
type roster struct {
	// open is false on a host with no provider, which serves only the local user whoever else its database knows.
	open bool

	mu      sync.RWMutex
	members map[plugin.UserID]Member
}

func (r *roster) put(m Member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.members == nil {
		r.members = map[plugin.UserID]Member{}
	}
	r.members[m.ID] = m
}

func (r *roster) drop(user plugin.UserID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.members, user)
}

// IsAdmin reports whether the user may change what everyone shares, and name things on the server.
func (a *Authority) IsAdmin(user plugin.UserID) bool {
	if user == plugin.LocalUser {
		return true
	}
	m, _ := a.Member(user)
	return m.administers()
}

// RequireAdmin refuses anyone else.
func (a *Authority) RequireAdmin(user plugin.UserID) error {
	if a.IsAdmin(user) {
		return nil
	}
	return plugin.Errorf(plugin.CodePermissionDenied, "Only an administrator may do this.")
}

// Member returns the user's record, whatever its status. The local user has one only if a person has taken it over.
func (a *Authority) Member(user plugin.UserID) (Member, bool) {
	a.roster.mu.RLock()
	defer a.roster.mu.RUnlock()
	m, known := a.roster.members[user]
	return m, known
}

// IsMember reports whether the user may use the host now. The local user always may.
func (a *Authority) IsMember(user plugin.UserID) bool {
	if user == plugin.LocalUser {
		return true
	}
	m, known := a.Member(user)
	return known && m.Status != Removed && a.roster.open
}

// Members lists every record, oldest first.
func (a *Authority) Members() []Member {
	a.roster.mu.RLock()
	defer a.roster.mu.RUnlock()
	return slices.SortedFunc(maps.Values(a.roster.members), func(x, y Member) int {
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.ID, y.ID))
	})
}

// IsTeam reports whether people can sign in through a provider.
func (a *Authority) IsTeam() bool { return a.roster.open }

// Readable returns a text of the host's, such as a process's last words, as the user may read it.
func (a *Authority) Readable(user plugin.UserID, text string) string {
	if a.IsAdmin(user) {
		return text
	}
	return plugin.WithoutPaths(text)
}
