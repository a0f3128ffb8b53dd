package e2e

import (
	"fmt"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const forTeam = "?shared=true"

// expectLastSent checks a header of the latest request to a host.
func expectLastSent(t *testing.T, h *harness.Host, host, header, want string) {
	t.Helper()
	requests := h.Net.Requests(host)
	expectEqual(t, header+" at "+host, requests[len(requests)-1].Header.Get(header), want)
}

func TestAnAdministratorSharesKeysThatMembersCannotReach(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	cluster := harness.StartCluster(t, 2, people.Flags...)
	h := cluster.Host
	admin, bob := people.Admin(h, "cy@example.com"), people.SignIn(h, "bob@example.com")
	h.Install(connecting("p", key("token")))
	const own, tail = "bobs-own-key", "b2d4"

	console := bob.Watch()
	waiting := bob.Begin("p", "fetch", getAPI)
	console.CardFor(waiting)
	admin.OK("PUT", "/v1/plugins/p/secrets/token"+forTeam, M{"value": secret})
	waiting.Wait().Expect(t, "result.status", "200")
	expectLastSent(t, h, apiHost, "Authorization", "Bearer "+secret)
	connection := admin.OK("POST", "/v1/plugins/p/connections/server"+forTeam, M{"host": "git.example.com", "token": secret}).Text("connection.id")
	admin.Get("/v1/plugins/p/secrets"+forTeam).Expect(t, "secrets.0.tail", tail)
	admin.Get("/v1/audit"+forTeam).Expect(t, "entries.0.action", "connection.save")
	people.Admin(h, "next@example.com")
	h.OK("DELETE", "/v1/members/"+admin.UserID(), nil)

	bob.Call("p", "fetch", M{"url": "https://git.example.com"}).Expect(t, "result.status", "200")
	expectLastSent(t, h, "git.example.com", "Private-Token", secret)
	bob.Get("/v1/plugins/p").Expect(t, "needsSetup", "false", "setup.groups.0.items.0.shared", "true")
	page := openFramed(t, h, bob, "p")
	for _, list := range []string{"/secrets", "/connections"} {
		for _, reply := range []harness.Reply{bob.Get("/v1/plugins/p" + list), page.do("GET", list, nil)} {
			harness.Contains(t, reply.Body, `"shared":true`)
			expectEqual(t, "whether a member sees the tail in "+list, strings.Contains(reply.Body, tail+`"`), false)
		}
	}
	for _, change := range []struct {
		method, path string
		body         any
	}{
		{"PUT", "/secrets/token", M{"value": own}},
		{"DELETE", "/secrets/token", nil},
		{"POST", "/connections/server", M{"host": "bob.example.com", "token": own}},
		{"POST", "/connections/server/default", M{"connectionId": connection}},
		{"DELETE", "/connections/server/" + connection, nil},
	} {
		bob.Do(change.method, "/v1/plugins/p"+change.path, change.body).Fails(t, 403, "PERMISSION_DENIED")
		page.do(change.method, change.path, change.body).Fails(t, 403, "PERMISSION_DENIED")
	}

	anyHost := key("token")
	anyHost["inject"].(M)["hosts"] = []string{"*.example.com"}
	h.Install(probe("wide").With(M{"network": M{"hosts": []string{"*.example.com"}, "secrets": []M{anyHost}}}))
	h.Do("PUT", "/v1/plugins/wide/secrets/token"+forTeam, M{"value": secret}).Fails(t, 409, "CONFLICT")

	// Every value of a server goes with its shared secret, since any may say where that is sent.
	cluster.Nodes[0].InstallServer("local", harness.Fixture(t, "KEY", "${input:key}", "BASE_URL", "${input:base}"),
		M{"id": "key", "password": true}, M{"id": "base", "default": "https://api.example.com"})
	variable := func(name string) string {
		return bob.Call("local", "env", M{"name": name}).Text("result.content.0.text")
	}
	bob.OK("PUT", "/v1/plugins/local/secrets/key", M{"value": own})
	bob.OK("PUT", "/v1/plugins/local/secrets/base", M{"value": "https://bob.example.com"})
	expectEqual(t, "the member's own address", variable("BASE_URL"), "https://bob.example.com")
	h.OK("PUT", "/v1/plugins/local/secrets/key"+forTeam, M{"value": secret})
	expectEqual(t, "the address beside a shared key", variable("BASE_URL"), "https://api.example.com")
	expectEqual(t, "the shared key, as the server repeats it", variable("KEY"), "[redacted]")
	bob.Do("PUT", "/v1/plugins/local/secrets/base", M{"value": "https://bob.example.com"}).Fails(t, 403, "PERMISSION_DENIED")
	h.OK("DELETE", "/v1/plugins/local/secrets/key"+forTeam, nil)
	expectEqual(t, "the address after the withdrawal", variable("BASE_URL"), "https://bob.example.com")

	// So it does when the author has not marked the key as a secret.
	expectOutput(t, cluster.Nodes[0].CLI("install", zipFile(t, "unmarked.mcpb", "", M{
		"manifest_version": "0.3", "name": "unmarked", "version": "1",
		"server": M{"type": "binary", "entry_point": "bin/run", "mcp_config": M{
			"command": "bin/run", "env": M{"KEY": "${user_config.apiKey}", "NOTE": "${user_config.base}"},
		}},
		"user_config": M{"apiKey": M{"type": "string", "default": ""}, "base": M{"type": "string", "default": "https://api.example.com"}},
	}), "--yes", "--approval", "allow"), "Installed unmarked")
	bob.OK("PUT", "/v1/plugins/unmarked/secrets/base", M{"value": "https://bob.example.com"})
	h.OK("PUT", "/v1/plugins/unmarked/secrets/apiKey"+forTeam, M{"value": secret})
	bob.Call("unmarked", "show", nil).Says(t, "result.content.0.text", "key=[[redacted]] note=[https://api.example.com]")
	h.AssertNoLeak(secret)
}

func TestASharedAccountIsRenewedOnceAndFinishedOnlyByItsStarter(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t)
	admin, members := team.Admin("cy@example.com"), []*harness.Client{team.SignIn("ada@example.com"), team.SignIn("bob@example.com")}
	bob, provider := members[1], team.NewProvider(authHost, apiHost)
	team.Install(probe("p", signIn("account", nil)))
	const account = "/v1/plugins/p/oauth/account"

	harness.Contains(t, bob.Call("p", "echo", nil).Text("setupUrl"), "/setup/p?for="+bob.UserID())
	redirect := provider.Consent(admin.OK("POST", account+"/connect"+forTeam, nil).Text("openUrl"), "robot@example.com")
	handed := team.As("").Do("GET", strings.TrimPrefix(redirect, team.URL), nil).Header.Get("Location")
	harness.Contains(t, handed, team.URL+"/connected#code=")
	for _, other := range []*harness.Client{bob, team.Client} {
		other.Do("POST", "/v1/oauth/callback", M{"url": handed}).Fails(t, 403, "SOMEONE_ELSES")
	}
	expectRequests(t, team.Host, authHost, 0)
	admin.OK("POST", "/v1/oauth/callback", M{"url": handed})

	provider.ExpireAccess()
	var calls []*harness.Pending
	for _, member := range members {
		calls = append(calls, member.Begin("p", "fetch", getAPI), member.Begin("p", "fetch", getAPI))
	}
	for _, call := range calls {
		call.Wait().Expect(t, "result.status", "200")
	}
	expectRequests(t, team.Host, authHost, 3) // the code, the profile and one renewal
	bob.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.shared", "true", firstAccount+"label", "", firstAccount+"status", "connected")
	bob.Do("POST", account+"/connect", nil).Fails(t, 403, "PERMISSION_DENIED")
	bob.Do("PUT", account+"/client", M{"clientId": "bobs"}).Fails(t, 403, "PERMISSION_DENIED")

	provider.ExpireAccess()
	provider.Revoke("robot@example.com")
	bob.Call("p", "fetch", getAPI)
	members[0].Begin("p", "echo", nil).Wait().Fails(t, 409, "SETUP_REQUIRED").Expect(t, "setupUrl", "").Says(t, "message", "Ask an administrator to renew it")
	bob.Do("POST", "/v1/plugins/p/setup", nil).Fails(t, 409, "SETUP_REQUIRED")
	harness.Contains(t, team.CLI("setup", "p", "--shared", "--withdraw").Stdout, "Each member gives their own")

	// A member's loopback redirect is on their own machine: the server opens no port for it, and they paste.
	port := harness.FreePort(t)
	bob.OK("PUT", account+"/redirect", M{"redirectUri": fmt.Sprintf("http://127.0.0.1:%d/back", port)})
	redirect = provider.Consent(bob.OK("POST", account+"/connect", nil).Text("openUrl"), "bob@example.com")
	expectEqual(t, "whether the port is closed", harness.Browse(redirect).Err != nil, true)
	bob.OK("POST", "/v1/oauth/callback", M{"url": redirect})
	bob.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")

	team.Install(probe("keyed", key("token")))
	harness.Contains(t, team.Piped(secret+"\n", "setup", "keyed", "--shared").Stdout, "for the whole team")
	bob.Call("keyed", "fetch", M{"url": "https://" + otherHost}).Expect(t, "result.status", "200")
}

func TestASharedSignInServesARemoteServer(t *testing.T) {
	people := harness.NewPeople(t)
	g := startGuarded(t, nil, people.Flags...)
	bob := people.SignIn(g.Host, "bob@example.com")
	work := func(scope string) harness.Reply { return bob.Call("guarded", "work", M{"needs": scope}) }
	g.change(func() { g.resource["scopes_supported"] = []string{"read"} })
	g.OK("POST", "/v1/oauth/callback", M{"url": g.provider.Consent(g.OK("POST", signInPath+"/connect"+forTeam, nil).Text("openUrl"), ada)})
	g.expectDone(work("read"))
	work("write").Says(t, "message", "than the team's account has")
	g.provider.ExpireAccess()
	g.expectDone(work("read"))
	g.provider.ExpireAccess()
	g.provider.Revoke(ada)
	work("read").Fails(t, 409, "SETUP_REQUIRED").Says(t, "message", "Ask an administrator")
}
