package e2e

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const guideIndex = `[{"name":"guide","description":"How to work."}]`

func withGuide(g harness.Ghost) harness.Ghost {
	return g.With(M{"manual": M{"items": []M{{"dir": "shelf/physical", "name": "guide", "description": "How to work."}}}}).
		WithFile("shelf/physical/MANUAL.md", "\uFEFF# Guide\n").WithFile("shelf/physical/deep/页 1+%41.md", "Deep.")
}

func withSkill(g harness.Ghost, name, description string) harness.Ghost {
	return g.With(M{"skill": M{"items": []M{{"dir": "shelf/skill", "name": name, "description": description}}}}).
		WithFile("shelf/skill/SKILL.md", "---\nname: "+name+"\ndescription: "+description+"\n---\nSteps.")
}

// manualReader returns what reads plugin "p" over REST, and checks that MCP gives the same envelope.
func manualReader(t *testing.T, c *harness.Client) func(path ...string) harness.Reply {
	client := c.ConnectMCP(newRevision)
	return func(path ...string) harness.Reply {
		t.Helper()
		input, query := M{"ghost_id": "p"}, url.Values{"path": path, "session_id": c.Header["Plughost-Session"]}
		if path != nil {
			input["path"] = path[0]
		}
		reply := c.Do("GET", "/v1/agent/plugins/p/manual?"+query.Encode(), nil)
		expectEqual(t, "the envelope over MCP", client.Tool(context.Background(), "ghost_manual", input).Body, reply.Raw)
		if !reply.Get("manual").IsArray() || !reply.Get("content").Exists() || strings.Contains(reply.Body, "physical") {
			t.Fatalf("the envelope is %s", reply.Body)
		}
		return reply
	}
}

func TestAManualIsReadWithoutSetupApprovalOrAProcess(t *testing.T) {
	h := start(t)
	escapes := strings.Repeat("\"\\\n\t<\u2028", 64<<10/8)
	h.Install(withGuide(probe("p", key("token"))).WithFile("shelf/physical/escapes.md", escapes))
	h.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "ask"})
	h.Watch()
	agent := h.NewAgent(nil)
	read := manualReader(t, agent)
	agent.Get("/v1/agent/plugins/p").Expect(t, "ghost.manual", guideIndex, "ghost.setup.state", "required")

	read().Expect(t, "ok", "true", "manual", guideIndex, "content", "")
	read("guide").Expect(t, "manual", "[]", "content", "# Guide\n")
	read("guide/deep/页 1+%41.md").Expect(t, "content", "Deep.")
	read("guide/escapes.md").Expect(t, "content", escapes)
	read("").Fails(t, 404, "MANUAL_PATH_NOT_FOUND").Expect(t, "manual", guideIndex, "content", "")
	read("shelf/physical/MANUAL.md").Fails(t, 404, "MANUAL_PATH_NOT_FOUND").Expect(t, "manual", guideIndex)
	read("guide/../skill/SKILL.md").Fails(t, 404, "MANUAL_PATH_NOT_FOUND").
		Expect(t, "manual.#.name", `["guide/deep/页 1+%41.md","guide/escapes.md","guide"]`, "manual.2.description", "How to work.")
	agent.ConnectMCP(oldRevision).Tool(context.Background(), "ghost_manual", M{"ghost_id": "p", "path": 7}).
		Expect(t, "errorCode", "INVALID_REQUEST", "manual", "[]").Says(t, "message", "path")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	expectNoCards(t, h)
}

func TestAManualAndASkillAreAsVisibleAsTheirPlugin(t *testing.T) {
	h := start(t)
	h.Install(withSkill(withGuide(probe("p")), "filing", "Files things.").With(M{"tools": nil}))
	h.Get("/v1/agent/plugins").Expect(t, "ghosts.0.id", "p", "ghosts.0.tools", "[]")
	manualReader(t, h.NewAgent(nil))("guide").Expect(t, "ok", "true")
	expectHidden := func(agent *harness.Client, settings M, code string) {
		t.Helper()
		session := agent.NewSession(settings)
		agent.Header.Set("Plughost-Session", session)
		manualReader(t, agent)("guide").Expect(t, "errorCode", code, "manual", "[]", "content", "")
		agent.Do("GET", "/v1/agent/skills/p--filing?session_id="+session, nil).Expect(t, "errorCode", code)
		agent.Get("/v1/agent/skills?session_id="+session).Expect(t, "skills", "[]")
		agent.Get("/v1/agent/roster?session_id="+session).Expect(t, "roster", "")
	}
	project := t.TempDir()
	h.OK("PATCH", "/v1/plugins/p/policy", M{"disabledIn": []string{project}})
	expectHidden(h.NewAgent(M{"plugins": []string{"another"}}), M{}, "GHOST_NOT_FOUND")
	expectHidden(h.NewAgent(nil), M{"workdir": project}, "GHOST_DISABLED_IN_WORKDIR")
	expectHidden(h.NewAgent(nil), M{"mode": "plan"}, "PLUGIN_DISABLED_IN_PLAN")
	h.OK("POST", "/v1/plugins/p/disable", nil)
	expectHidden(h.NewAgent(nil), M{}, "GHOST_ASLEEP")
	h.OK("DELETE", "/v1/plugins/p", nil)
	expectHidden(h.NewAgent(nil), M{}, "GHOST_NOT_FOUND")
}

func TestAPackageWithAnInvalidManualIsRefused(t *testing.T) {
	h := start(t)
	for file, content := range map[string]string{"notes.txt": "x", "big.md": strings.Repeat("x", 64<<10+1), "MANUAL.md": "caf\xe9"} {
		files := withGuide(probe("p")).WithFile("shelf/physical/"+file, content).AllFiles()
		h.Upload(harness.Zip(t, files)).Fails(t, 400, "MANIFEST_INVALID").Expect(t, "problems.0.file", "shelf/physical/"+file)
	}
	h.Get("/v1/plugins").Expect(t, "plugins", "[]")
}

func TestAManualIsCountedInTheReviewButIsNoPermission(t *testing.T) {
	h := start(t)
	review := func(g harness.Ghost) harness.Reply {
		return h.Do("POST", "/v1/packages", harness.Zip(t, g.AllFiles())).Fails(t, 409, "REVIEW_REQUIRED")
	}
	h.Install(probe("p"))
	without := review(probe("p").With(M{"version": "2"})).Expect(t, "review.manualCount", "0")
	review(withGuide(probe("p"))).Expect(t, "review.manualCount", "1", "review.access", without.Get("review.access").Raw, "review.added", without.Get("review.added").Raw)
}

func TestADamagedManualLeavesItsPluginWorking(t *testing.T) {
	h := start(t)
	good := withGuide(probe("p"))
	for name, damage := range map[string]func(unit string) error{
		"a page that is not text": func(unit string) error { return os.WriteFile(filepath.Join(unit, "MANUAL.md"), []byte("\xff"), 0o600) },
		"no folder":               os.RemoveAll,
		"a linked folder": func(unit string) error {
			moved := filepath.Join(t.TempDir(), "moved")
			harness.Must(t, os.Rename(unit, moved))
			return os.Symlink(moved, unit)
		},
	} {
		h.Install(good)
		units, _ := filepath.Glob(filepath.Join(h.PackagesDir(), "*", "shelf", "physical"))
		expectEqual(t, "the installed units before "+name, len(units), 1)
		harness.Must(t, damage(units[0]))
		h.Restart()

		read := manualReader(t, h.Client)
		for _, path := range []string{"guide", "guide/deep/页 1+%41.md", "guide/none.md"} {
			if reply := read(path).Fails(t, 500, "MANUAL_UNAVAILABLE").Expect(t, "manual", "[]"); strings.Contains(reply.Raw, h.Dir) {
				t.Fatalf("%s gave %s", name, reply.Raw)
			}
		}
		h.Get("/v1/agent/plugins").Expect(t, "ghosts.0.manual", guideIndex)
		h.Call("p", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	}
	h.Install(good.With(M{"version": "2"})).Expect(t, "version", "2", "enabled", "true")
	manualReader(t, h.Client)("guide").Expect(t, "content", "# Guide\n")
}

func TestASkillIsReadWithTheTextFilesBesideIt(t *testing.T) {
	h := start(t)
	h.Install(withSkill(probe("a--b-", key("token")), "filing", "Files things.").
		WithFile("shelf/skill/scripts/run.py", "print(1)").WithFile("shelf/skill/logo.png", "\x89PNG\x00").WithFile("shelf/beside.md", "No."))
	const id = "a--b---filing"
	agent, ctx := h.NewAgent(nil), context.Background()
	client := agent.ConnectMCP(oldRevision)
	list := agent.Get("/v1/agent/skills").Expect(t, "skills", `[{"id":"`+id+`","pluginId":"a--b-","name":"filing","description":"Files things."}]`)
	expectEqual(t, "the list over MCP", client.Tool(ctx, "skill", nil).Body, list.Raw)
	skill := agent.Get("/v1/agent/skills/"+id).Says(t, "content", "Steps.").Expect(t, "files", `["scripts/run.py"]`)
	expectEqual(t, "the skill over MCP", client.Tool(ctx, "skill", M{"id": id}).Body, skill.Raw)
	client.Tool(ctx, "skill", M{"id": id, "path": "scripts/run.py"}).Expect(t, "content", "print(1)")
	for _, missing := range []string{id + "?path=logo.png", id + "?path=../beside.md", id + "?path=scripts", "filing", "a--b---other"} {
		agent.Do("GET", "/v1/agent/skills/"+missing, nil).Fails(t, 404, "NOT_FOUND")
	}
	h.Get("/v1/plugins/a--b-").Expect(t, "state", "off")
}
