package permission

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Whatever the order of invitations, sign-ins and removals, nobody gets in without a reason or as someone else.
func TestAdmissionNeedsAReasonAndNeverMixesPeopleUp(t *testing.T) {
	emails := []string{"kim@in.test", "lee@in.test", "kim@out.test"}
	spellings := map[string]string{"KIM@In.test": "kim@in.test", "\u212aim@out.test": "\u212aim@out.test", "kim@notin.test": "kim@notin.test", "": ""}
	for _, email := range emails {
		spellings[email] = email
	}
	said := []string{"KIM@In.test", "\u212aim@out.test", "kim@notin.test", "", emails[0], emails[1], emails[2]}
	rapid.Check(t, func(t *rapid.T) {
		var rules Admission
		if rapid.Bool().Draw(t, "with rules") {
			rules = Admission{Domains: []string{"IN.test"}, Groups: []string{"staff"}}
		}
		var known []Member
		holds := func(email string) func(Member) bool {
			return func(m Member) bool { return email != "" && m.Email == email && m.Status != Removed }
		}
		t.Repeat(map[string]func(*rapid.T){
			"invite": func(t *rapid.T) {
				if email := rapid.SampledFrom(emails).Draw(t, "email"); !slices.ContainsFunc(known, holds(email)) {
					known = append(known, Member{ID: newMemberID(), Status: Invited, Email: email, ByName: true})
				}
			},
			"remove": func(t *rapid.T) {
				if len(known) > 0 {
					known[rapid.IntRange(0, len(known)-1).Draw(t, "member")].Status = Removed
				}
			},
			"sign in": func(t *rapid.T) {
				who := Identity{
					Issuer: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "issuer"), Subject: rapid.SampledFrom([]string{"1", "2"}).Draw(t, "subject"),
					Email: rapid.SampledFrom(said).Draw(t, "email"), EmailVerified: rapid.Bool().Draw(t, "verified"),
					Groups: rapid.SliceOfN(rapid.SampledFrom([]string{"staff", "guests"}), 0, 1).Draw(t, "groups"),
				}
				m, err := rules.decide(who, known)
				if err != nil {
					return
				}
				email := map[bool]string{true: spellings[who.Email]}[who.EmailVerified]
				byRule := rules.Domains != nil && (email == emails[0] || email == emails[1] || slices.Contains(who.Groups, "staff"))
				same := func(m Member) bool { return m.Issuer == who.Issuer && m.Subject == who.Subject }
				i := slices.IndexFunc(known, func(before Member) bool { return before.ID == m.ID })
				var justified bool
				switch {
				case i < 0:
					justified = byRule && !slices.ContainsFunc(known, func(m Member) bool { return same(m) || (email != "" && m.Email == email) })
					known, i = append(known, m), len(known)
				case known[i].Status == Invited:
					justified = known[i].Email == email
				case known[i].Status == Active:
					justified = same(known[i]) && (known[i].ByName || byRule)
				}
				if !justified || m.Admin {
					t.Fatalf("%+v got in as %+v, given %+v", who, m, known)
				}
				if known[i] = m; slices.IndexFunc(known, holds(m.Email)) != i && m.Email != "" || slices.ContainsFunc(known[i+1:], holds(m.Email)) {
					t.Fatalf("two members have %s: %+v", m.Email, known)
				}
			},
		})
	})
}
