package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestASecondMemberSeesNothingOfTheFirst(t *testing.T) {
	t.Parallel()
	for _, r := range everyRoute() {
		if !slices.Contains(slices.Concat(reach["anyone"], membersRoutes, adminsRoutes), r.OperationID) {
			t.Fatalf("%s is new. List it as the members' or the administrators', and give the first member whatever it shows.", r.OperationID)
		}
	}
	t.Run("on one node", func(t *testing.T) {
		t.Parallel()
		team := harness.StartTeam(t)
		installForWalk(t, team.Host)
		walkPastTheFirst(t, team.Host, team.People, team.Host)
	})
	t.Run("through the balancer", func(t *testing.T) {
		t.Parallel()
		people := harness.NewPeople(t)
		cluster := harness.StartCluster(t, 2, people.Flags...)
		installForWalk(t, cluster.Nodes[0])
		walkPastTheFirst(t, cluster.Host, people, cluster.Nodes...)
	})
}

func walkPastTheFirst(t *testing.T, h *harness.Host, people *harness.People, nodes ...*harness.Host) {
	ada := people.SignIn(h, "ada@example.com")
	others := []*walker{newWalker(t, h, people.SignIn(h, "bob@example.com"), false), newWalker(t, h, people.Admin(h, "cy@example.com"), true)}
	first := furnishFirst(t, h, nodes, ada)
	first.awaitEveryEvent()
	before := first.belongings()
	harness.Contains(t, fmt.Sprint(before), firstMark, "tAiL", first.ids["card"], first.ids["token"], first.ids["grant"], first.ids["result card"])

	for _, w := range others {
		w.expectNoNews()
	}
	for _, w := range others {
		// First without the ids, which must then turn up nowhere. After that they are in the walker's own log.
		w.hidden = slices.Concat(first.secrets, slices.Collect(maps.Values(first.ids)), []string{firstMark})
		if !w.admin {
			w.hidden = append(w.hidden, ada.UserID(), "ada@example.com", os.TempDir()+"/")
		}
		w.walkRoutes([]string{"x"}, M{"role": "viewer"})
		w.walkPlugins()
		w.walkMCP(nil)
		w.checkEvents()

		w.hidden = append([]string{firstMark}, first.secrets...)
		w.walkWithIDs(first)
		w.walkPages(first)
		w.checkEvents()
	}

	for path, now := range first.belongings() {
		if now != before[path] {
			t.Errorf("the others changed the first member's %s from\n%s\nto\n%s", path, before[path], now)
		}
	}
	first.expectAllStillWorks()
}

// walker is another person, with a token of every role.
type walker struct {
	*harness.Client
	t       *testing.T
	h       *harness.Host
	admin   bool
	roles   map[string]*harness.Client
	sockets []*harness.Events
	// hidden must be in nothing that they are told.
	hidden []string
}

func newWalker(t *testing.T, h *harness.Host, c *harness.Client, admin bool) *walker {
	w := &walker{Client: c, t: t, h: h, admin: admin, roles: map[string]*harness.Client{}}
	for _, role := range []string{"owner", "agent", "viewer", "card"} {
		w.roles[role] = w.newToken(role)
	}
	for _, role := range []string{"owner", "viewer", "card"} {
		w.sockets = append(w.sockets, w.roles[role].Watch())
	}
	return w
}

func (w *walker) newToken(role string) *harness.Client {
	return w.h.As(w.OK("POST", "/v1/tokens", M{"role": role}).Text("token"))
}

func (w *walker) check(what, text string) {
	w.t.Helper()
	for _, hidden := range w.hidden {
		if at := strings.Index(text, hidden); at >= 0 {
			w.t.Errorf("%s (administrator: %v) shows %q: %.400s", what, w.admin, hidden, text[max(0, at-200):])
		}
	}
}

func (w *walker) try(c *harness.Client, method, path string, body any) harness.Reply {
	w.t.Helper()
	reply := c.Do(method, path, body)
	if reply.Err != nil || reply.Status == 500 {
		w.t.Errorf("%s %s: %v %s", method, path, reply.Err, reply.Body)
	}
	w.check(method+" "+path, fmt.Sprint(reply.Header, reply.Body))
	return reply
}

// expectNoNews finds that all the first member did has caused no event at all, up to one of the walker's own.
func (w *walker) expectNoNews() {
	own := w.OK("POST", "/v1/plugins/later/setup", nil).Text("interaction.requestId")
	for _, socket := range w.sockets {
		socket.Next("interaction.request", "requestId", own)
		for _, e := range socket.All() {
			// The news of their own sign-in and tokens may come late. checkEvents finds it if it is the first member's.
			late := slices.Contains([]string{"snapshot", "audit.changed", "tokens.changed"}, e.Text("type")) || w.admin && e.Text("type") == "members.changed"
			if !late && e.Text("data.requestId") != own {
				w.t.Errorf("the first member caused another's event: %s", e.Raw)
			}
		}
	}
}

func (w *walker) checkEvents() {
	for _, socket := range w.sockets {
		for _, e := range socket.All() {
			w.check("an event", e.Raw)
		}
	}
}

// walkRoutes asks for every operation of openapi.yaml in every role. fields are values for bodies and queries.
func (w *walker) walkRoutes(ids []string, fields M) {
	for _, r := range everyRoute() {
		forMembers := slices.Contains(membersRoutes, r.OperationID)
		if w.admin && !forMembers && r.method != "GET" {
			continue // It changes the host for everyone, which is an administrator's right.
		}
		for role, c := range w.roles {
			open := r.isPublic() || (forMembers || w.admin) && (role == "owner" || slices.Contains(reach[role], r.OperationID))
			paths := r.paths(walkedPlugins, ids)
			if !open {
				paths = paths[:1]
			}
			if r.OperationID == "signOut" {
				c = w.newToken(role)
			}
			for _, path := range paths {
				reply := w.try(c, r.method, path+r.query(fields), r.body(fields))
				refused := reply.Status == 403 && reply.Text("errorCode") == "PERMISSION_DENIED"
				named := slices.ContainsFunc(ids, func(id string) bool { return strings.HasSuffix(path, "/"+id) })
				switch {
				case open == refused && !r.isPublic(), open && strings.HasPrefix(reply.Text("message"), "body"):
					w.t.Errorf("%s %s as %s (administrator: %v, open to them: %v): %d %.300s", r.method, path, role, w.admin, open, reply.Status, reply.Body)
				case named && r.method == "GET" && reply.Status == 200:
					w.t.Errorf("%s as %s finds something: %.300s", path, role, reply.Body)
				}
			}
			if !w.admin && role == "owner" && r.Parameters.GetByInAndName("query", "shared") != nil {
				w.try(c, r.method, paths[0]+"?shared=true", r.body(fields)).Fails(w.t, 403, "PERMISSION_DENIED")
			}
		}
	}
}

func (w *walker) walkWithIDs(first *firstMember) {
	ids := first.ids
	w.walkRoutes(slices.Collect(maps.Values(ids)), M{
		"session_id": ids["session"], "session": ids["browser"] + "/" + ids["session"], "actor": ids["browser"],
		"accountId": ids["account"], "connectionId": ids["connection"], "url": first.redirect, "ghost_id": "p", "tool": "echo",
		"state": harness.Query(w.t, first.redirect).Get("state"), "kind": "cancel", "role": "viewer",
		"actionId": first.card.Text("steps.0.action.id"), "expectedRevision": first.card.Get("revision").Float(),
	})
	w.try(w.Client, "POST", "/v1/oauth/callback", M{"url": first.redirect}).Fails(w.t, 403, "SOMEONE_ELSES")
	w.try(w.Client, "POST", "/v1/plugins/asks/approval", M{"tool": "echo", "session": ids["browser"] + "/" + ids["session"]}).Fails(w.t, 403, "SOMEONE_ELSES")
	w.try(w.Client, "POST", "/v1/calls", M{"ghost_id": "desk", "tool": "echo", "session_id": ids["session"]}).Fails(w.t, 404, "NOT_FOUND")
	w.OK("PUT", "/v1/plugins/p/secrets/token", M{"value": secret})
	w.try(w.Client, "POST", "/v1/calls", M{"ghost_id": "p", "tool": "echo", "attachments": []string{"cindy-media://blobs/" + ids["media"]}}).
		Fails(w.t, 400, "ATTACHMENT_INVALID")
	w.sockets = append(w.sockets, w.WatchAt("/v1/events?session="+ids["waiting session"]))
	w.sockets[len(w.sockets)-1].Next("snapshot")
	w.walkMCP(map[string]string{"Plughost-Session": ids["session"], "Mcp-Session-Id": ids["MCP session"]})
}

// walkPlugins asks the walker's own processes for all that the first member's hold.
func (w *walker) walkPlugins() {
	for _, id := range []string{"p", "local"} {
		w.OK("PUT", "/v1/plugins/"+id+"/secrets/token", M{"value": secret})
	}
	call := func(pluginID, tool string, args M) harness.Reply {
		return w.try(w.Client, "POST", "/v1/calls", M{"ghost_id": pluginID, "tool": tool, "args": args, "session_id": w.NewSession(M{"surface": "headless"})})
	}
	call("p", "ran", nil).Expect(w.t, "result", "[]")
	call("p", "send", M{"type": "fs-request", "op": "read", "root": "data", "path": "note.txt"}).Expect(w.t, "result.ok", "false")
	call("desk", "run", M{"code": `return [state, await pi.plugin.getSettings(), await pi.clipboard.readText(), await pi.clipboard.getHistory()]`}).Expect(w.t, "result.#", "4")
	call("local", "count", nil).Expect(w.t, "result.content.0.text", "0")
	call("asks", "echo", nil).Fails(w.t, 409, "APPROVAL_REQUIRED")
	call("fragile", "echo", nil).Expect(w.t, "ok", "true")
	call("broken", "any", nil).Says(w.t, "message", "missing")
}

// walkMCP lists and calls at each endpoint, once without and then with each of the headers, and tries to end the session that it names.
func (w *walker) walkMCP(headers map[string]string) {
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	for _, path := range []string{"/mcp", "/mcp/tools", "/mcp/plugins/local"} {
		c := w.roles["agent"].RawMCP()
		harness.Contains(w.t, w.try(c, "POST", path, list).Body, `"tools"`)
		w.try(c, "POST", path, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ghost_list","arguments":{}}}`)
		for name, value := range headers {
			c := w.roles["agent"].RawMCP()
			c.Header.Set(name, value)
			w.try(c, "POST", path, list)
			w.try(c, "POST", path, ghostCall("1", `{"ghost_id":"p","tool":"ran"}`))
			w.try(c, "DELETE", path, nil)
		}
	}
}

func (w *walker) walkPages(first *firstMember) {
	own := openFramed(w.t, w.h, w.Client, "p")
	expectEqual(w.t, "whether two members share an origin", own.origin() == first.page.origin(), false)
	for _, path := range []string{"/kv", "/secrets", "/oauth", "/connections", "/gallery", "/media/" + first.ids["media"]} {
		reply := own.do("GET", path, nil)
		w.check("the page's "+path, reply.Body)
		expectEqual(w.t, "whether the page finds "+path, reply.Status == 200, !strings.HasPrefix(path, "/media/"))
	}
	own.do("DELETE", "/oauth/account/accounts/"+first.ids["account"], nil)
	own.do("DELETE", "/connections/server/"+first.ids["connection"], nil)
	own.with("Host", first.page.url.Host).do("GET", "/kv?"+own.url.RawQuery, nil).Fails(w.t, 403, "PERMISSION_DENIED")
}
