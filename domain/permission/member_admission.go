package permission

import (
	"net/mail"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// maxEmail is the longest address that SMTP can carry.
const maxEmail = 254

// Identity is what the provider says of the person who has just signed in.
type Identity struct {
	Issuer, Subject string
	Name, Email     string
	EmailVerified   bool
	Groups          []string
}

// Admission says who may join without an invitation. The zero value admits nobody.
type Admission struct {
	// FirstAdmins are emails that join as administrators. It has no say once they have joined.
	FirstAdmins []string
	Domains     []string
	Groups      []string
	Anyone      bool
}

// CleanEmail returns the one spelling under which an address is compared.
func CleanEmail(text string) (string, error) {
	text = strings.TrimSpace(text)
	if address, err := mail.ParseAddress(text); err != nil || address.Address != text || len(text) > maxEmail {
		return "", plugin.Errorf(plugin.CodeInvalidRequest, "%.100q is not an email address such as alice@example.com.", text)
	}
	return lowerASCII(text), nil
}

// lowerASCII leaves other letters alone: Unicode would turn the Kelvin sign into the k of another person's address.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

// verifiedEmail is empty unless the provider vouches for the address.
func (who Identity) verifiedEmail() string {
	if email, err := CleanEmail(who.Email); err == nil && who.EmailVerified {
		return email
	}
	return ""
}

func lists(names []string, name string) bool {
	return name != "" && slices.ContainsFunc(names, func(listed string) bool { return lowerASCII(listed) == name })
}

func (a Admission) admits(who Identity) bool {
	email := who.verifiedEmail()
	return a.Anyone || lists(a.Domains, email[strings.LastIndex(email, "@")+1:]) ||
		slices.ContainsFunc(who.Groups, func(group string) bool { return slices.Contains(a.Groups, group) })
}

// decide returns the record that the person has after this sign-in, given those of their identity and their email.
func (a Admission) decide(who Identity, known []Member) (Member, error) {
	email := who.verifiedEmail()
	same := func(m Member) bool { return m.Issuer == who.Issuer && m.Subject == who.Subject }
	namesake := func(m Member) bool { return email != "" && m.Email == email }
	holder, held := find(known, func(m Member) bool { return namesake(m) && m.Status != Removed })
	_, removed := find(known, func(m Member) bool { return m.Status == Removed && (same(m) || namesake(m)) })

	m, returning := find(known, func(m Member) bool { return m.Status == Active && same(m) })
	switch {
	case returning:
	case held && holder.Status == Invited:
		m = holder
	case held:
		return Member{}, refusal("%s belongs to a member who signs in with another account. Ask an administrator.", email)
	case removed:
		return Member{}, refusal("You were removed from this team. An administrator can invite you again.")
	default:
		first := lists(a.FirstAdmins, email)
		m = Member{ID: newMemberID(), Admin: first, ByName: first, CreatedAt: now()}
	}
	if !m.ByName && !a.admits(who) {
		return Member{}, who.notAdmitted()
	}
	if email != "" && !held {
		m.Email = email
	}
	m.Status, m.Issuer, m.Subject, m.Name, m.SignedInAt = Active, who.Issuer, who.Subject, who.Name, now()
	return m, nil
}

func (who Identity) notAdmitted() error {
	switch {
	case who.verifiedEmail() != "":
		return refusal("%s is not a member of this team. Ask an administrator for an invitation.", who.verifiedEmail())
	case who.Email == "":
		return refusal("The provider gave no email address for your account, so no invitation can match it.")
	}
	return refusal("The provider does not say that %.254q is verified, so no invitation can match it. "+
		"Verify it there, or ask an administrator about --oidc-trust-email.", who.Email)
}

func refusal(format string, args ...any) error {
	return plugin.Errorf(plugin.CodePermissionDenied, format, args...)
}

func newMemberID() plugin.UserID { return plugin.UserID(newID("usr_")) }

func find(members []Member, matches func(Member) bool) (Member, bool) {
	if i := slices.IndexFunc(members, matches); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}
