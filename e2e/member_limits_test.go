package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"plughost/e2e/harness"
)

const onlyAdmins = "dministrator"

func TestAMemberNamesNothingOnTheServer(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t)
	bob, folder := team.Admin("bob@example.com"), t.TempDir()
	picture := filepath.Join(folder, "a.gif")
	harness.Must(t, os.WriteFile(picture, []byte("GIF89a"), 0o600))
	var reached atomic.Int64
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	t.Cleanup(private.Close)
	privateHost := strings.TrimPrefix(private.URL, "http://")

	team.Install(connecting("p").With(M{"fs": true, "pick": true, "sessionContext": true, "cindy": M{"text": []string{"oneshot"}}}))
	team.Install(harness.PIProbe("desk", "fs.read", "net.fetch", "ui.panel", "mcp.server.local").WithFile("p.html", "<p>").With(M{"ui": M{"panel": "p.html"}}))
	server := harness.Fixture(t, "NODE_OPTIONS", "${input:loader}", "NOTE", "${input:note}")
	server["args"] = []string{"${input:free}", "--api-key", "${input:key}"}
	team.InstallServer("local", server, M{"id": "loader", "default": ""}, M{"id": "note", "default": "none"}, M{"id": "free"}, M{"id": "key", "default": "k"})

	// All of this works for an administrator, and ends when they no longer are one.
	session := bob.NewSession(M{"workdir": folder, "permissionMode": "auto", "surface": "interactive"})
	call := func(request M) harness.Reply {
		request["session_id"] = session
		return bob.BeginCall(request).Wait()
	}
	desk := func(code string) harness.Reply {
		return call(M{"ghost_id": "desk", "tool": "run", "args": M{"code": code}})
	}
	send := func(message M) harness.Reply { return call(M{"ghost_id": "p", "tool": "send", "args": message}) }
	fetchPrivate := `return (await pi.net.fetch({url: "` + private.URL + `"})).status`
	note := func() string { return bob.Call("local", "env", M{"name": "NOTE"}).Text("result.content.0.text") }
	bob.OK("POST", "/v1/roots", M{"path": folder})
	bob.OK("POST", "/v1/plugins/desk/hosts", M{"host": privateHost})
	bob.OK("POST", "/v1/plugins/p/connections/server", M{"host": privateHost, "token": secret})
	bob.OK("PUT", "/v1/providers/near", M{"baseUrl": private.URL, "models": M{"text": "m"}})
	bob.OK("PUT", "/v1/plugins/local/secrets/free", M{"value": "bobs"})
	bob.OK("PUT", "/v1/plugins/local/secrets/note", M{"value": picture})
	expectEqual(t, "an administrator's value", note(), picture)
	desk(`return (await pi.workspace.get()).path`).Expect(t, "result", folder)
	desk(fetchPrivate).Expect(t, "result", "200")
	ticket := call(M{"ghost_id": "p", "tool": "echo", "save_dir": folder}).Text("result.save_deposit.token")
	team.OK("PATCH", "/v1/members/"+bob.UserID(), M{"admin": false})

	desk(`return [await pi.workspace.get()]`).Expect(t, "result", "[null]")
	desk(`return pi.fs.readText("a.gif")`).Says(t, "result.message", onlyAdmins)
	desk(`return pi.fs.requestDirectory()`).Says(t, "result.message", onlyAdmins)
	call(M{"ghost_id": "p", "tool": "echo"}).Expect(t, "result.session_context.workdir", "", "result.session_context.workdir_is_local", "false")
	for _, path := range []string{picture, folder, filepath.Join(folder, "missing")} {
		for _, handover := range []M{{"attachments": []string{path}}, {"dir": path}, {"save_dir": path}} {
			handover["ghost_id"], handover["tool"] = "p", "echo"
			call(handover).Says(t, "message", onlyAdmins)
		}
		bob.Do("POST", "/v1/plugins/desk/pages", M{"page": "panel", "workspace": path}).Fails(t, 403, "PERMISSION_DENIED")
		bob.Do("POST", "/v1/plugins/desk/panel", M{"workspace": path}).Fails(t, 403, "PERMISSION_DENIED")
	}
	send(M{"type": "pick-request", "mode": "directory", "deposit": true}).Says(t, "result.message", onlyAdmins)
	send(M{"type": "fs-request", "op": "write", "root": "workdir", "path": "b", "content": "b"}).Says(t, "result.message", onlyAdmins)
	send(M{"type": "fs-request", "op": "write", "root": "save", "token": ticket, "path": "b", "content": "b"}).Says(t, "result.message", onlyAdmins)
	bob.NewSession(M{"workdir": `C:\Users\bob\project`})

	desk(fetchPrivate).Expect(t, "result.code", "PERMISSION_DENIED")
	call(M{"ghost_id": "p", "tool": "fetch", "args": M{"url": "https://" + privateHost}}).Says(t, "result.message", "private")
	call(M{"ghost_id": "p", "tool": "fetch", "args": M{"url": "https://undeclared.example.com"}}).Says(t, "result.message", onlyAdmins)
	send(M{"type": "cindy-request", "kind": "oneshot_text", "prompt": "hi"}).Says(t, "result.message", "private")
	bob.Do("PUT", "/v1/providers/other", M{"baseUrl": private.URL, "models": M{"text": "m"}}).Fails(t, 403, "PERMISSION_DENIED")
	expectEqual(t, "the requests to the private host", reached.Load(), 1)
	team.OK("POST", "/v1/plugins/desk/hosts"+forTeam, M{"host": privateHost})
	desk(fetchPrivate).Expect(t, "result", "200")

	bob.Begin("local", "env", nil).Wait().Fails(t, 409, "SETUP_REQUIRED").Says(t, "message", "only an administrator can give", "--shared")
	team.OK("PUT", "/v1/plugins/local/secrets/free"+forTeam, M{"value": "teams"})
	expectEqual(t, "the value in place of a former administrator's path", note(), "none")
	for input, value := range map[string]string{"free": "word", "loader": "word", "note": picture, "key": "--eval"} {
		bob.Do("PUT", "/v1/plugins/local/secrets/"+input, M{"value": value}).Fails(t, 403, "PERMISSION_DENIED").Says(t, "message", onlyAdmins)
	}
	bob.OK("PUT", "/v1/plugins/local/secrets/key", M{"value": "bobs-key"})
	bob.Call("local", "process", nil).Expect(t, "result.structuredContent.args", `["teams","--api-key","bobs-key"]`)
	bob.Get("/v1/interactions").Expect(t, "interactions", "[]")

	laptop := harness.Unstarted(t)
	laptop.Env = []string{"PLUGHOST_URL=" + team.URL, "PLUGHOST_TOKEN=" + bob.Token}
	harness.Contains(t, laptop.CLI("doctor").Stdout, "is ready at")
}

func TestATeamsPagesNeedADomainOfTheirOwn(t *testing.T) {
	t.Parallel()
	const public = "https://plughost.example.co.uk"
	team := harness.StartTeam(t, "--public-url", public)
	team.Install(probe("p"))
	team.Do("POST", "/v1/plugins/p/pages", M{"page": "settings"}).Fails(t, 503, "NOT_AVAILABLE").Says(t, "message", "--pages-domain")

	unstarted := harness.Unstarted(t)
	unstarted.Env = append(unstarted.Env, "PLUGHOST_PUBLIC_URL="+public)
	for i := 0; i < len(team.People.Flags); i += 2 {
		name := strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(team.People.Flags[i], "--"), "-", "_"))
		unstarted.Env = append(unstarted.Env, "PLUGHOST_"+name+"="+team.People.Flags[i+1])
	}
	harness.Contains(t, unstarted.CLI("doctor").Stdout, "panels and views are off")
	harness.Contains(t, unstarted.CLI("serve", "--pages-domain", "pages.example.co.uk").Stderr, "shares the registrable domain example.co.uk")
}
