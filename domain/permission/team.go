package permission

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// MembersChanged is the event that tells consoles to read again who is a member, and who an administrator.
const MembersChanged = "members.changed"

// MemberFilter selects the records that have any one of its fields, and every administrator's.
type MemberFilter struct {
	ID             plugin.UserID
	Email, Subject string
}

// MemberChange is a record to store, new or not.
type MemberChange struct {
	Member Member
	// Erase names a user of whom only the audit trail and a command line's token may stay.
	Erase plugin.UserID
	Audit plugin.AuditEntry
}

// MemberRepository stores members.
type MemberRepository interface {
	// Members returns the user's record, if there is one, or for no user all records.
	Members(ctx context.Context, user plugin.UserID) ([]Member, error)
	// ChangeMember stores what decide makes of the filter's records, in one transaction. No two run at once, on any node.
	ChangeMember(ctx context.Context, filter MemberFilter, decide func([]Member) (MemberChange, error)) error
}

// Team lets people in, and lets administrators say who they are.
type Team struct {
	Authority *Authority
	Repo      MemberRepository
	Hub       *event.Hub
	// Provider is nil on a personal install.
	Provider  Provider
	Admission Admission
	// SignInLifetime is how long a browser stays signed in.
	SignInLifetime time.Duration
}

var errNoTeam = plugin.Errorf(plugin.CodeConflict, "This host has no team. Start it with --oidc-issuer to let other people sign in.")

// Load reads the stored members. It comes before any request.
func (t *Team) Load(ctx context.Context) error {
	members, err := t.Repo.Members(ctx, "")
	if err != nil {
		return fmt.Errorf("load members: %w", err)
	}
	t.Authority.roster.open = t.Provider != nil
	for _, m := range members {
		t.Authority.roster.put(m)
	}
	return nil
}

// Join keeps the members as other nodes leave them.
func (t *Team) Join(link cluster.Link) {
	link.FollowAhead("members", func(ctx context.Context, write cluster.Write) error {
		if write.User == plugin.LocalUser {
			// Its removal shows in another record.
			write.User = ""
		}
		return t.write(func() ([]Member, error) { return t.Repo.Members(ctx, write.User) })
	})
}

// Invitation asks a person to join.
type Invitation struct {
	Email string `json:"email"`
	Admin bool   `json:"admin"`
	// AsLocal makes them the local user, whose credentials and data a personal install has left.
	AsLocal bool `json:"asLocal"`
}

// Invite lets whoever signs in with that verified email join. A member from an earlier provider comes back as who they were.
func (t *Team) Invite(ctx context.Context, by *Token, invitation Invitation) (Member, error) {
	if t.Provider == nil {
		return Member{}, errNoTeam
	}
	email, err := CleanEmail(invitation.Email)
	if err != nil {
		return Member{}, err
	}
	id := newMemberID()
	if invitation.AsLocal {
		if !by.CommandLine {
			return Member{}, refusal("Only the command line on the server can give away the local user's credentials.")
		}
		id = plugin.LocalUser
	}
	return t.change(ctx, MemberFilter{ID: id, Email: email}, func(known []Member) (MemberChange, error) {
		m, exists := find(known, func(m Member) bool { return m.Status != Removed && (m.Email == email || m.ID == id) })
		local, taken := find(known, func(m Member) bool { return m.ID == plugin.LocalUser })
		switch {
		case invitation.AsLocal && taken && local.Email != email:
			return MemberChange{}, plugin.Errorf(plugin.CodeConflict, "%s is the local user, who can be given away only once.", local.Email)
		case !exists:
			m = Member{ID: id, Status: Invited, Email: email, CreatedAt: now()}
		case invitation.AsLocal && m.ID != id:
			return MemberChange{}, plugin.Errorf(plugin.CodeConflict, "%[1]s is a member already, and the local user can go only to someone new. "+
				"First run `plughost member remove %[1]s`, which erases what they have saved as a member.", m.Email)
		case m.Status == Active && m.Issuer != t.Provider.Issuer():
			m.Status, m.Issuer, m.Subject = Invited, "", ""
		}
		m.ByName, m.Admin = true, m.Admin || invitation.Admin || invitation.AsLocal
		action := "member.invite"
		if m.Admin {
			action = "member.invite_admin"
		}
		return MemberChange{Member: m, Audit: plugin.Audited(ctx, by.User, action, "", string(m.ID))}, nil
	})
}

// SetAdmin promotes or demotes a member.
func (t *Team) SetAdmin(ctx context.Context, by *Token, id plugin.UserID, admin bool) (Member, error) {
	return t.change(ctx, MemberFilter{ID: id}, func(known []Member) (MemberChange, error) {
		m, err := present(known, id)
		action := "member.promote"
		if err == nil && !admin {
			action, err = "member.demote", mayStepDown(known, m, by)
			if id == plugin.LocalUser {
				err = plugin.Errorf(plugin.CodeConflict, "%s is the local user, who is always an administrator.", m.Email)
			}
		}
		m.Admin = admin
		return MemberChange{Member: m, Audit: plugin.Audited(ctx, by.User, action, "", string(id))}, err
	})
}

// Remove erases what a member has, ends what they have under way, and keeps them out until they are invited again.
func (t *Team) Remove(ctx context.Context, by *Token, id plugin.UserID) error {
	_, err := t.change(ctx, MemberFilter{ID: id}, func(known []Member) (MemberChange, error) {
		m, err := present(known, id)
		if err == nil {
			err = mayStepDown(known, m, by)
		}
		m.Status, m.Admin = Removed, false
		if id == plugin.LocalUser {
			// The local user goes on, so the record of the removal takes an id of its own.
			m.ID = newMemberID()
		}
		return MemberChange{Member: m, Erase: id, Audit: plugin.Audited(ctx, by.User, "member.remove", "", string(m.ID))}, err
	})
	return err
}

func present(known []Member, id plugin.UserID) (Member, error) {
	m, found := find(known, func(m Member) bool { return m.ID == id && m.Status != Removed })
	if !found {
		return m, plugin.Errorf(plugin.CodeNotFound, "There is no such member.")
	}
	return m, nil
}

// mayStepDown keeps an administrator who can sign in. The command line needs none, since it can name the next.
func mayStepDown(known []Member, m Member, by *Token) error {
	if !m.administers() || by.CommandLine || slices.ContainsFunc(known, func(other Member) bool { return other.administers() && other.ID != m.ID }) {
		return nil
	}
	return plugin.Errorf(plugin.CodeConflict, "That is the team's last administrator. Promote another member first.")
}

func (t *Team) change(ctx context.Context, filter MemberFilter, decide func([]Member) (MemberChange, error)) (Member, error) {
	var change MemberChange
	err := t.write(func() ([]Member, error) {
		err := t.Repo.ChangeMember(ctx, filter, func(known []Member) (_ MemberChange, err error) {
			change, err = decide(known)
			return change, err
		})
		return []Member{change.Member}, err
	})
	return change.Member, err
}
