package e2e

import (
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/standin/idp"
)

func TestOnlyAdministratorsChangeWhatAllShare(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t)
	ada, bob := team.Admin("ada@example.com"), team.SignIn("bob@example.com")
	adaID, bobID := ada.UserID(), bob.UserID()
	bob.Do("GET", "/debug/pprof/heap", nil).Fails(t, 403, "PERMISSION_DENIED")
	ada.Get("/debug/pprof/heap")

	events := bob.Watch()
	ada.Do("PATCH", "/v1/members/"+adaID, M{"admin": false}).Fails(t, 409, "CONFLICT")
	ada.Do("DELETE", "/v1/members/"+adaID, nil).Fails(t, 409, "CONFLICT")
	harness.Contains(t, team.CLI("member", "promote", "Bob@example.com").Stdout, "administrator")
	events.Next("members.changed")
	bob.OK("PATCH", "/v1/members/"+adaID, M{"admin": false})
	ada.Do("GET", "/v1/members", nil).Fails(t, 403, "PERMISSION_DENIED")
	harness.Contains(t, team.CLI("member", "list").Stdout, "ada@example.com", bobID)
	harness.Contains(t, team.CLI("member", "demote", "nobody@example.com").Stderr, "is no member")

	bob.Get("/v1/audit?user=all&action=member.demote").Expect(t, "entries.0.userId", bobID, "entries.0.target", adaID)
	bob.Get("/v1/audit?user="+adaID+"&action=member.sign_in").Expect(t, "entries.#.userId", `["`+adaID+`"]`)
	ada.Get("/v1/audit?action=member.demote").Expect(t, "entries", "[]")
	for _, user := range []string{"all", bobID, "local"} {
		ada.Do("GET", "/v1/audit?user="+user, nil).Fails(t, 403, "PERMISSION_DENIED")
	}
	harness.Contains(t, team.CLI("audit", "--member", "all", "--action", "member.demote").Stdout, "bob@example.com")
	harness.Contains(t, team.CLI("audit", "--member", "Ada@example.com").Stdout, "member.sign_in")
	harness.Contains(t, team.CLI("audit", "--member", "nobody@example.com").Stderr, "is no member")

	team.Install(probe("p"))
	laptop := harness.Unstarted(t)
	withToken := func(role string) {
		laptop.Env = []string{"PLUGHOST_URL=" + team.URL, "PLUGHOST_TOKEN=" + ada.OK("POST", "/v1/tokens", M{"role": role}).Text("token")}
	}
	withToken("owner")
	for says, command := range map[string][]string{
		"Probe p": {"list"}, "echo": {"info", "p"}, "from afar": {"call", "p", "echo", `{"said":"from afar"}`}, team.URL + "/sign-in": {"open"},
	} {
		harness.Contains(t, laptop.CLI(command...).Stdout, says)
	}
	harness.Contains(t, laptop.CLI("disable", "p").Stderr, "Only an administrator")
	withToken("agent")
	startBridge(t, laptop.Command("mcp")).speak(newRevision).expectEcho()
}

func TestTheOwnerOfAPersonalInstallTakesOverItsCredentials(t *testing.T) {
	t.Parallel()
	people, h := harness.NewPeople(t), harness.Start(t)
	h.Install(probe("p", key("token")))
	h.SaveSecret("p", "token", secret)
	earlier := h.NewAgent(nil)
	h.Env = []string{"PLUGHOST_OIDC_ISSUER=" + people.URL, "PLUGHOST_OIDC_CLIENT_ID=" + idp.ClientID, "PLUGHOST_OIDC_CLIENT_SECRET=" + idp.ClientSecret}
	h.Restart()

	bob := people.Admin(h, "bob@example.com")
	bob.Get("/v1/plugins/p").Expect(t, "needsSetup", "true")
	bob.Do("POST", "/v1/members", M{"email": "ada@example.com", "asLocal": true}).Fails(t, 403, "PERMISSION_DENIED")
	harness.Contains(t, h.CLI("member", "add", "bob@example.com", "--as-local").Stderr, "a member already")
	harness.Contains(t, h.CLI("member", "add", "ada@example.com", "--as-local").Stdout, "administrator")
	harness.Contains(t, h.CLI("member", "add", "cy@example.com", "--as-local").Stderr, "only once")
	ada := h.As(people.Try(h, idp.Person{Email: "ada@example.com"}).Text("token"))
	ada.Call("p", "fetch", getAPI).Expect(t, "ok", "true")
	expectEqual(t, "the key that was sent", expectRequests(t, h, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)
	bob.Do("PATCH", "/v1/members/local", M{"admin": false}).Fails(t, 409, "CONFLICT")

	bob.OK("DELETE", "/v1/members/local", nil)
	for _, client := range []*harness.Client{ada, earlier} {
		client.Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	}
	people.Try(h, idp.Person{Email: "ada@example.com"}).Fails(t, 403, "PERMISSION_DENIED")
	h.Get("/v1/plugins/p").Expect(t, "needsSetup", "true")
	h.Get("/v1/host").Expect(t, "user.email", "")
	h.SaveSecret("p", "token", secret)
	h.Call("p", "fetch", getAPI).Expect(t, "ok", "true")
}
