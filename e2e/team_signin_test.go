package e2e

import (
	"slices"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
	"plughost/e2e/standin/idp"
)

func TestAnAccountAtTheProviderAloneAdmitsNobody(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t, "--member-domains", "corp.test", "--member-groups", "staff", "--first-admins", "Boss@example.com")
	people, stranger := team.People, team.As("")
	as := func(who idp.Person) harness.Reply {
		t.Helper()
		return team.As(people.Try(team.Host, who).Expect(t, "role", "owner").Text("token")).Get("/v1/host")
	}
	refused := func(who idp.Person, says string) {
		t.Helper()
		people.Try(team.Host, who).Fails(t, 403, "PERMISSION_DENIED").Says(t, "message", says)
	}

	people.Down.Store(true)
	stranger.Do("POST", "/v1/sign-in/begin", nil).Fails(t, 503, "NOT_AVAILABLE")
	people.Down.Store(false)

	team.OK("POST", "/v1/members", M{"email": " Eve@Example.com"}).Expect(t, "email", "eve@example.com", "status", "invited")
	team.Do("POST", "/v1/members", M{"email": "Eve <eve@example.com>"}).Fails(t, 400, "INVALID_REQUEST")
	refused(idp.Person{Email: "someone@example.com"}, "is not a member")
	refused(idp.Person{Email: "someone@sub.corp.test"}, "is not a member")
	for _, email := range []string{"eve@example.com", "boss@example.com", "ann@corp.test"} {
		refused(idp.Person{Email: email, Claims: M{"email_verified": false}}, "verified")
		refused(idp.Person{Email: email, Claims: M{"email_verified": nil}}, "--oidc-trust-email")
		refused(idp.Person{Email: email, Claims: M{"email_verified": nil}, UserInfo: M{"email": "own@example.com", "email_verified": true}}, "verified")
		refused(idp.Person{Claims: M{"sub": "x", "email": nil}, UserInfo: M{"sub": "y", "email": email, "email_verified": true}}, "no email")
	}
	as(idp.Person{Email: "boss@example.com"}).Expect(t, "user.admin", "true", "user.name", "boss")
	eve := as(idp.Person{Email: "eve@example.com", Claims: M{"email_verified": "true"}}).Expect(t, "user.admin", "false").Text("user.id")
	as(idp.Person{Claims: M{"sub": "ann", "email": nil}, UserInfo: M{"email": "ann@corp.test", "email_verified": true}}).Expect(t, "user.email", "ann@corp.test")
	as(idp.Person{Email: "unverified@corp.test", Claims: M{"groups": []string{"staff"}, "email_verified": nil}}).Expect(t, "user.email", "")
	refused(idp.Person{Email: "unverified@corp.test", Claims: M{"groups": []string{"guests"}, "email_verified": nil}}, "verified")

	// An address is not who someone is.
	refused(idp.Person{Email: "eve@example.com", Claims: M{"sub": "heir"}}, "another account")
	as(idp.Person{Email: "married@example.com", Claims: M{"sub": "sub-eve@example.com"}}).Expect(t, "user.id", eve, "user.email", "married@example.com")

	for _, claims := range []M{{"aud": "another"}, {"azp": "another"}, {"iss": "https://example.com"}, {"exp": 1}, {"nonce": "another"}, {"nonce": nil}, {"sub": nil}} {
		people.Try(team.Host, idp.Person{Email: "boss@example.com", Claims: claims}).Fails(t, 401, "UNAUTHORIZED")
	}
	boss := idp.Person{Email: "boss@example.com"}
	own, other := people.Answer(team.Host, boss), people.Answer(team.Host, boss)
	finish := func(attempt, state, code M) harness.Reply {
		return stranger.Do("POST", "/v1/sign-in/finish", M{"attempt": attempt["attempt"], "state": state["state"], "code": code["code"]})
	}
	finish(own, other, other).Fails(t, 401, "UNAUTHORIZED").Says(t, "message", "another browser")
	finish(own, own, other).Fails(t, 401, "UNAUTHORIZED").Says(t, "message", "invalid_grant")
	browser := team.As(finish(own, own, own).Expect(t, "role", "owner").Text("token"))
	finish(own, own, own).Fails(t, 401, "UNAUTHORIZED")

	browser.Do("POST", "/v1/sign-in-links", nil).Fails(t, 403, "PERMISSION_DENIED")
	browser.OK("POST", "/v1/sign-in-links", M{"role": "viewer"})
	team.AssertNoLeak(idp.ClientSecret)
}

func TestASignInExpiresAndTheSettingsHold(t *testing.T) {
	t.Parallel()
	people, h := harness.NewPeople(t), harness.Unstarted(t)
	for says, flags := range map[string][]string{
		"need --oidc-issuer":     {"--member-anyone"},
		"needs --oidc-client-id": {"--oidc-issuer", "https://id.example.com"},
		"must be an https://":    {"--oidc-issuer", "http://id.example.com", "--oidc-client-id", "x"},
		"need HTTPS":             slices.Concat(people.Flags, []string{"--public-url", "http://plughost.example.com"}),
		"is not a domain":        slices.Concat(people.Flags, []string{"--member-domains", "@example.com"}),
		"is not an email":        slices.Concat(people.Flags, []string{"--first-admins", "boss"}),
	} {
		harness.Contains(t, h.CLI(append([]string{"serve"}, flags...)...).Stderr, says)
	}

	const wrongSecret = "wrong-client-secret-83b2d4"
	h.Env = []string{
		"PLUGHOST_OIDC_ISSUER=" + people.URL, "PLUGHOST_OIDC_CLIENT_ID=" + idp.ClientID, "PLUGHOST_MEMBER_ANYONE=true",
		"PLUGHOST_OIDC_TRUST_EMAIL=true", "PLUGHOST_OIDC_CLIENT_SECRET=" + wrongSecret,
	}
	h.ServeUntilCleanup()
	ann := idp.Person{Email: "ann@example.com", Claims: M{"email_verified": nil}}
	people.Try(h, ann).Fails(t, 401, "UNAUTHORIZED").Says(t, "message", "invalid_client")
	h.AssertNoLeak(wrongSecret)

	h.Env = append(h.Env, "PLUGHOST_OIDC_CLIENT_SECRET="+idp.ClientSecret, "PLUGHOST_SIGN_IN_LIFETIME=3s")
	h.Restart()
	browser := h.As(people.Try(h, ann).Text("token"))
	events, lasting := browser.Watch(), browser.OK("POST", "/v1/tokens", M{"role": "owner"}).Text("token")
	people.Try(h, idp.Person{Email: "bob@example.com", Claims: M{"email_verified": false}})
	h.Get("/v1/members").Expect(t, "members.#", "2", "members.#.email", `["ann@example.com"]`)
	expectEqual(t, "the close status", websocket.CloseStatus(harness.Await(t, events.Ended)), websocket.StatusPolicyViolation)
	browser.Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	id := h.As(lasting).UserID()

	team := h.Env
	h.Env = nil
	h.Restart()
	h.As(lasting).Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	h.Do("POST", "/v1/members", M{"email": "cy@example.com"}).Fails(t, 409, "CONFLICT")
	harness.Contains(t, h.Log(), "the database has members")

	// At another provider the same subject and address are someone else's, until an administrator says otherwise.
	next := harness.NewPeople(t)
	h.Env = append(team, "PLUGHOST_OIDC_ISSUER="+next.URL, "PLUGHOST_SIGN_IN_LIFETIME=1h")
	h.Restart()
	next.Try(h, ann).Fails(t, 403, "PERMISSION_DENIED")
	expectEqual(t, "the id at the next provider", next.SignIn(h, ann.Email).UserID(), id)
}
