package consent_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"plughost/domain/consent"
	"plughost/domain/event"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/storage"
)

func TestEveryValueHasItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, changes := t.Context(), &event.Changes{}
		expect := func(what string, err error, want bool) {
			t.Helper()
			if (err == nil) != want || (err != nil && plugin.CodeOf(err) != plugin.CodeUnauthorized) {
				t.Fatalf("%s: %v", what, err)
			}
		}
		db, err := storage.Open(ctx, filepath.Join(t.TempDir(), "db"))
		expect("open", err, true)
		defer db.Close()
		authority, err := permission.Load(ctx, db, changes)
		expect("load tokens", err, true)
		s, err := consent.Load(ctx, db, authority, changes)
		expect("load grants", err, true)

		claim := consent.Claim{ClientID: "c"}
		signIn := func(after time.Duration) (consent.Values, error) {
			code, err := s.Allow(ctx, &permission.Token{User: plugin.LocalUser}, consent.Request{Client: &consent.Client{ID: "c"}}, permission.Ceiling{})
			expect("allow", err, true)
			time.Sleep(after)
			return s.Redeem(ctx, claim, code, "", func(string) error { return nil })
		}
		use := func(values consent.Values) error {
			_, err := s.Authenticate(values.Access, "/mcp")
			return err
		}
		const day = 24 * time.Hour

		_, err = signIn(5*time.Minute + time.Second)
		expect("a late code", err, false)
		first, err := signIn(4 * time.Minute)
		expect("a timely code", err, true)
		time.Sleep(59 * time.Minute)
		second, err := s.Refresh(ctx, claim, first.Refresh)
		expect("a refresh", err, true)
		expect("access within its hour", use(first), true)
		time.Sleep(29 * time.Second)
		_, err = s.Refresh(ctx, claim, first.Refresh)
		expect("a prompt repeat", err, true)
		time.Sleep(time.Minute)
		expect("access after its hour", use(first), false)
		expect("the next access", use(second), true)
		_, err = s.Refresh(ctx, claim, first.Refresh)
		expect("a late repeat", err, false)
		expect("access after a late repeat", use(second), false)

		used, _ := signIn(0)
		unused, _ := signIn(0)
		_, _ = signIn(0)
		time.Sleep(89 * day)
		used, err = s.Refresh(ctx, claim, used.Refresh)
		expect("a refresh after 89 days", err, true)
		time.Sleep(2 * day)
		_, err = s.Refresh(ctx, claim, unused.Refresh)
		expect("a refresh after 91 days", err, false)
		_, _ = signIn(0)
		_, err = s.Refresh(ctx, claim, used.Refresh)
		expect("a refresh of a grant in use", err, true)
		if left := len(authority.Tokens(plugin.LocalUser)); left != 2 {
			t.Fatalf("%d tokens are left, want the one in use and the newest", left)
		}
	})
}
