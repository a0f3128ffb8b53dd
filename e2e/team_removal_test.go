package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"

	"plughost/e2e/harness"
	"plughost/e2e/standin/idp"
)

func TestRemovingAMemberLeavesNothingOfTheirs(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t, "--member-anyone")
	db := team.OpenDatabase()
	defer db.Close()
	removeBusyMember(t, team.People, db, team.FilesDir(), team.Host, team.Host)
	team.AssertNoLeak(privateMark)
}

func TestRemovalAndRankHoldOnEveryNode(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 2, append(people.Flags, "--member-anyone")...)
	here, there := c.Nodes[0], c.Nodes[1]
	db := sqlx.MustOpen("pgx", c.DatabaseURL)
	defer db.Close()
	removeBusyMember(t, people, db, c.SharedDir, here, there)
	c.AssertNoLeak(privateMark)

	answer := people.Answer(here, idp.Person{Email: "cy@example.com"})
	cy := here.As(there.As("").OK("POST", "/v1/sign-in/finish", answer).Text("token"))
	id := cy.UserID()
	there.OK("PATCH", "/v1/members/"+id, M{"admin": true})
	cy.Get("/v1/members")
	there.OK("PATCH", "/v1/members/"+id, M{"admin": false})
	cy.Do("GET", "/v1/members", nil).Fails(t, 403, "PERMISSION_DENIED")

	// A write that is past the guard holds the removal up, and is then erased with the rest.
	late := there.OK("POST", "/v1/members", M{"email": "late@example.com"}).Text("id")
	write, removal := db.MustBegin(), make(chan harness.Reply, 1)
	write.MustExec(lateWrite, late)
	go func() { removal <- there.Do("DELETE", "/v1/members/"+late, nil) }()
	harness.Poll(t, "the removal's wait", func() (waits bool) {
		harness.Must(t, db.Get(&waits, `SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`))
		return waits
	})
	harness.Must(t, write.Commit())
	harness.Await(t, removal).Expect(t, "ok", "true")
	expectNoRowsOf(t, db, late)

	absent, cable := c.AddNodeOnCable()
	p := c.IDAtHome(absent, cy, "p")
	here.Install(probe(p))
	running := beginEndlessCall(t, absent, cy.On(absent), p)
	cable.Cut()
	there.OK("DELETE", "/v1/members/"+id, nil)
	cable.Mend()
	running.Wait().Expect(t, "ok", "false")
	c.AwaitReady()
	cy.On(absent).Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
}

// privateMark is in what the member stores, and in no answer.
const privateMark = "private-note-83b2d4"

const lateWrite = `INSERT INTO provider_revisions (user_id, revision) VALUES ($1, 1)`

func expectNoRowsOf(t *testing.T, db *sqlx.DB, user string) {
	t.Helper()
	for _, table := range strings.Fields("tokens sessions credentials plugin_states providers provider_revisions allowed_origins sign_in_codes") {
		var rows int
		harness.Must(t, db.Get(&rows, `SELECT count(*) FROM `+table+` WHERE user_id = $1`, user))
		expectEqual(t, "the member's rows in "+table, rows, 0)
	}
}

// beginEndlessCall returns once the call runs.
func beginEndlessCall(t *testing.T, h *harness.Host, client *harness.Client, pluginID string) *harness.Pending {
	t.Helper()
	began := make(chan struct{}, 1)
	h.Net.Handle(otherHost, func(http.ResponseWriter, *http.Request) { began <- struct{}{} })
	call := client.Begin(pluginID, "run", M{"code": `await cindy.fetch({callId, url: "https://` + otherHost + `/"}); await new Promise(() => {})`})
	harness.Await(t, began)
	return call
}

// removeBusyMember removes, through the host there, a member who is in the middle of everything on the host here.
func removeBusyMember(t *testing.T, people *harness.People, db *sqlx.DB, volume string, here, there *harness.Host) {
	t.Helper()
	there.Install(probe("p", key("token")).With(M{"fs": true}))
	there.Install(probe("unset", key("token")))
	ada, bob := people.Admin(there, "ada@example.com"), people.SignIn(here, "bob@example.com")
	id := bob.UserID()
	for _, client := range []*harness.Client{ada, bob} {
		client.OK("PUT", "/v1/plugins/p/secrets/token", M{"value": secret})
	}
	bob.OK("PUT", "/v1/plugins/p/kv", M{"note": privateMark})
	bob.Call("p", "send", M{"type": "fs-request", "op": "write", "root": "data", "path": "note.txt", "content": privateMark}).Expect(t, "result.ok", "true")
	notes := func() int {
		found, _ := filepath.Glob(filepath.Join(volume, "plugin-data", "*", "*", "note.txt"))
		return len(found)
	}
	expectEqual(t, "the number of notes", notes(), 1)
	bob.OK("POST", "/v1/embedding/origins", M{"origin": "https://bob.example.com"})
	bob.OK("POST", "/v1/sign-in-links", M{"role": "viewer"})
	events := bob.Watch()
	waiting, running := bob.Begin("unset", "echo", nil), beginEndlessCall(t, here, bob, "p")
	events.CardFor(waiting)
	before, _ := here.Offspring()
	elsewhere, _ := there.Offspring()

	var writers, writing sync.WaitGroup
	for _, write := range []func() harness.Reply{
		func() harness.Reply { return bob.Do("PUT", "/v1/plugins/p/kv", M{"note": privateMark}) },
		func() harness.Reply { return bob.Do("POST", "/v1/tokens", M{"role": "agent"}) },
		func() harness.Reply {
			return bob.Do("PUT", "/v1/providers/own", M{"baseUrl": "https://" + apiHost, "apiKey": secret, "models": M{"text": "m"}})
		},
	} {
		writing.Add(1)
		writers.Go(func() {
			reply := write()
			writing.Done()
			for reply.Status/100 == 2 {
				reply = write()
			}
			if reply.Status != http.StatusUnauthorized {
				t.Errorf("a write that met the removal: %d %s", reply.Status, reply.Body)
			}
		})
	}
	writing.Wait()
	ada.OK("DELETE", "/v1/members/"+id, nil)
	bob.Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	writers.Wait()

	expectEqual(t, "the close status", websocket.CloseStatus(harness.Await(t, events.Ended)), websocket.StatusPolicyViolation)
	for _, call := range []*harness.Pending{waiting, running} {
		call.Wait().Expect(t, "ok", "false")
	}
	harness.Poll(t, "the end of the member's process", func() bool {
		return slices.ContainsFunc(slices.Concat(before, elsewhere), func(child harness.Child) bool { return !child.Runs() })
	})
	harness.Poll(t, "the erasure of the member's files", func() bool { return notes() == 0 })
	expectNoRowsOf(t, db, id)
	if _, err := db.Exec(lateWrite, id); err == nil || !strings.Contains(err.Error(), "was removed") {
		t.Errorf("a late write for the member: %v", err)
	}
	ada.Call("p", "echo", nil).Expect(t, "ok", "true")
	ada.Get("/v1/audit?action=secret.save&user="+id).Expect(t, "entries.#", "1")

	for _, who := range []idp.Person{
		{Email: "bob@example.com"}, {Email: "bob@example.com", Claims: M{"sub": "new"}}, {Email: "new@example.com", Claims: M{"sub": "sub-bob@example.com"}},
	} {
		people.Try(here, who).Fails(t, 403, "PERMISSION_DENIED").Says(t, "message", "were removed")
	}
	again := people.SignIn(here, "bob@example.com")
	expectEqual(t, "whether the id is the old one", again.UserID() == id, false)
	again.Get("/v1/plugins/p").Expect(t, "needsSetup", "true")
}
