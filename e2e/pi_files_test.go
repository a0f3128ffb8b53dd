package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// startWithScopes is startWithFiles, with a PI plugin of those file scopes as "p" and its working directory approved.
func startWithScopes(t *testing.T, scopes M) filesHost {
	t.Helper()
	h := startWithFiles(t)
	h.OK("DELETE", "/v1/plugins/p", nil)
	h.Install(harness.PIProbe("p", "fs.read", "fs.write", "fs.delete").With(M{"fs": scopes}))
	h.approveWork()
	return h
}

func (s filesSession) beginPI(code string) *harness.Pending {
	return s.begin(M{"tool": "run", "args": M{"code": code}})
}

func (s filesSession) expectPI(code, want string) {
	s.t.Helper()
	s.beginPI(code).Wait().Expect(s.t, "result", want)
}

func TestPIFileChecksComeInOrder(t *testing.T) {
	h := startWithScopes(t, M{"read": M{"scope": []string{"*"}}, "write": M{"scope": []string{"out/**"}}, "delete": M{"scope": []string{"out/**"}}})
	h.put(h.work, "a.md", "\uFEFFnote")
	h.link(h.put(h.outside, "b.md", "outside"), h.work, "away.md")
	h.link(h.put(h.work, "app/.ENV.local", "secret"), h.work, "alias.md")
	h.link(filepath.Join(h.outside, "new.md"), filepath.Dir(h.put(h.work, "out/full/kept", "kept")), "dangling")
	for _, name := range []string{".git/config", "sub/.ssh/config", "id_rsa.pub", "tls.PEM", ".netrc"} {
		h.put(h.work, name, "secret")
	}
	harness.Must(t, os.Truncate(h.put(h.work, "huge", ""), 17<<20))
	piEval(t, h.agent, "p", `await pi.fs.readText("a.md")`).Expect(t, "code", "NOT_FOUND").Says(t, "message", "no workspace")

	s := h.fullAccess()
	s.expectPI(`return [await pi.fs.readText("/a.md"), (await pi.workspace.get()).name].join()`, "\uFEFFnote,work")
	for expression, code := range map[string]string{
		`readText("missing")`: "NOT_FOUND", `readText("../outside/b.md")`: "INVALID_ARGUMENT", `readText("../outside/missing")`: "INVALID_ARGUMENT",
		`readText("away.md")`: "INVALID_ARGUMENT", `readText("app")`: "INVALID_ARGUMENT", `readText(7)`: "INVALID_ARGUMENT", `readText("huge")`: "TOO_LARGE",
		`readText("alias.md")`: "PERMISSION_DENIED", `readText(".git/config")`: "PERMISSION_DENIED", `readText("sub/.ssh/config")`: "PERMISSION_DENIED",
		`readText("id_rsa.pub")`: "PERMISSION_DENIED", `readText("tls.PEM")`: "PERMISSION_DENIED", `readText(".netrc")`: "PERMISSION_DENIED",
		`writeText("out/.env", "")`: "PERMISSION_DENIED", `writeText(".git/config", "")`: "PERMISSION_DENIED", `writeText("out/AGENTS.md", "")`: "PERMISSION_DENIED",
		`writeText("out/full/dangling", "")`: "INVALID_ARGUMENT", `writeText("out", "")`: "INVALID_ARGUMENT", `writeText("out/a")`: "INVALID_ARGUMENT",
		`remove("")`: "INVALID_ARGUMENT", `remove("out/full")`: "INVALID_ARGUMENT", `list(".git")`: "PERMISSION_DENIED", `reveal("app")`: "INVALID_ARGUMENT",
	} {
		expectEqual(t, expression, s.beginPI(piOutcomes("pi.fs."+expression)).Wait().Text("result"), code)
	}
	h.expectTree(h.outside, "b.md=outside")
	expectPIAudit(t, h.Host, "p", "fs.readText", ".git/config", "PERMISSION_DENIED")
	expectPIAudit(t, h.Host, "p", "fs.readText", "/a.md", "ok")

	s.expectPI(`await pi.fs.reveal("a.md"); return pi.fs.glob("*")`, `["a.md","huge","out/full/kept"]`)
	h.console.Next("ui.revealFile", "path", filepath.Join(h.work, "a.md"))
}

func TestPIListingsShowOnlyWhatTheScopeCovers(t *testing.T) {
	h := startWithScopes(t, M{"read": M{"scope": []string{"**/*.md", "top.md"}}})
	for _, name := range []string{"top.md", "other.md", "docs/b.MD", "docs/a/c.md", "docs/d.txt", "node_modules/x/e.md"} {
		h.put(h.work, name, "12345")
	}
	s := h.unattended()
	s.expectPI(`return [await pi.fs.glob("**"), await pi.fs.glob("**/*.md"), await pi.fs.glob("DOCS/?.md"), await pi.fs.glob("../**/*.md")]`,
		`[["docs/a/c.md","docs/b.MD","top.md"],["docs/a/c.md","docs/b.MD"],["docs/b.MD"],[]]`)
	s.expectPI(`return [...await pi.fs.list(""), ...await pi.fs.list("docs")].map((e) => [e.path, e.isDirectory, e.size].join()).join(" ")`,
		"docs,true, top.md,false,5 docs/a,true, docs/b.MD,false,5")
	for i := range 501 {
		h.put(h.work, fmt.Sprint("many/", i, ".md"), "")
	}
	s.expectPI(`return (await pi.fs.glob("many/*")).length`, "500")
}

func TestPIAccessOutsideTheScopeAsks(t *testing.T) {
	h := startWithScopes(t, M{"write": M{"scope": []string{"out/**"}}})
	notes := h.put(h.work, "notes/a", "old")
	h.fullAccess().expectPI(piOutcomes(`pi.fs.writeText("full", "access")`), "ok")
	h.unattended().expectPI(piOutcomes(`pi.fs.writeText("out/deep/a", "1")`, `pi.fs.writeText("notes/a", "2")`, `pi.fs.readText("notes/a")`),
		"ok PERMISSION_DENIED PERMISSION_DENIED")
	expectPIAudit(t, h.Host, "p", "fs.writeText", "notes/a", "PERMISSION_DENIED")

	s := h.asking()
	call := s.beginPI(piOutcomes(`pi.fs.writeText("notes/a", "denied")`, `pi.fs.writeText("notes/a", "once")`, `pi.fs.writeText("notes/a", "session")`,
		`pi.fs.writeText("notes/b", "too")`, `pi.fs.readText("notes/a")`, `pi.fs.writeText(".git/hook", "asked")`))
	for _, choice := range []string{"deny", "once", "session"} {
		h.answer(call, "write", notes, choice)
	}
	h.answer(call, "read", notes, "once")
	h.answer(call, "write", filepath.Join(h.work, ".git/hook"), "once")
	call.Wait().Expect(t, "result", "PERMISSION_DENIED ok ok ok ok ok")
	h.unattended().expectPI(piOutcomes(`pi.fs.writeText("notes/a", "another session")`), "PERMISSION_DENIED")

	// What changes while the user is being asked still counts.
	for _, change := range []func(filesSession){
		func(s filesSession) { s.set(M{"mode": "plan"}) },
		func(filesSession) { setPIPermission(h.Host, "p", "revoke", "fs.write") },
	} {
		s := h.asking()
		call := s.beginPI(piOutcomes(`pi.fs.writeText("late", "")`))
		card := h.console.CardFor(call)
		change(s)
		h.Choose(card, "once")
		call.Wait().Expect(t, "result", "PERMISSION_DENIED")
	}
	h.expectTree(h.work, ".git/hook=asked", "full=access", "notes/a=session", "notes/b=too", "out/deep/a=1")
}

func TestPIDeletesItsOwnFilesIntoTheTrash(t *testing.T) {
	h := startWithScopes(t, M{"write": M{"scope": []string{"out/**"}}, "delete": M{"own": true, "scope": []string{"tmp/**"}}})
	h.put(h.work, "out/users", "theirs")
	h.unattended().expectPI(piOutcomes(`pi.fs.writeText("out/own", "mine")`, `pi.fs.writeText("out/edited", "theirs now")`), "ok ok")
	harness.Must(t, os.Chtimes(filepath.Join(h.work, "out/edited"), time.Time{}, time.Now().Add(time.Minute)))
	h.Restart()
	h.agent, h.console = h.NewAgent(nil), h.Watch()
	h.unattended().expectPI(piOutcomes(`pi.fs.remove("out/own")`, `pi.fs.remove("out/edited")`, `pi.fs.remove("out/users")`),
		"ok PERMISSION_DENIED PERMISSION_DENIED")
	h.expectTree(h.work, "out/edited=theirs now", "out/users=theirs")
	trashed, _ := filepath.Glob(filepath.Join(h.FilesDir(), "trash/local/*"))
	h.expectTree(trashed[0], "content=mine", "origin.txt="+filepath.Join(h.work, "out/own")+"\n")

	for i := range 50 {
		harness.Must(t, os.MkdirAll(filepath.Join(h.work, fmt.Sprint("tmp/", i)), 0o755))
	}
	call := h.asking().beginPI(`for (let i = 0; i < 50; i++) await pi.fs.remove("tmp/" + i)`)
	h.answer(call, "delete", filepath.Join(h.work, "tmp/49"), "deny")
	call.Wait().Expect(t, "result.code", "PERMISSION_DENIED")
}

func TestPIWorksInThePickedDirectory(t *testing.T) {
	picked := M{"root": "userSelected"}
	h := startWithScopes(t, M{"read": picked, "write": picked})
	h.put(h.outside, "a.md", "picked")
	h.unattended().expectPI(piOutcomes(`pi.fs.readText("a.md")`, `pi.fs.requestDirectory()`), "NOT_FOUND UNSUPPORTED")

	call := h.asking().beginPI(`const none = await pi.fs.requestDirectory(), folder = await pi.fs.requestDirectory();
		await pi.fs.writeText("b.md", await pi.fs.readText("a.md")); return {none: none === null, folder}`)
	h.Cancel(h.console.CardFor(call))
	card := h.console.CardFor(call).Expect(t, "kind", "directory_pick")
	pick := func(path string) harness.Reply {
		return h.Resolve(card, M{"kind": "run_action", "actionId": "allow", "value": path})
	}
	pick(h.Home()).Fails(t, 400, "INVALID_REQUEST")
	pick(h.outside).Expect(t, "ok", "true")
	call.Wait().Expect(t, "result.none", "true", "result.folder.path", h.outside, "result.folder.name", "outside")
	h.expectTree(h.outside, "a.md=picked", "b.md=picked")
}

func TestRevokingARootEndsTheProcessOfItsWorkspace(t *testing.T) {
	h := startWithScopes(t, M{"read": M{"scope": []string{"*"}}})
	console := h.Watch()
	running := h.fullAccess().beginPI(`await pi.ui.showToast("running"); await new Promise(() => {})`)
	console.Next("ui.notify", "text", "running")
	h.OK("DELETE", "/v1/grants/"+h.Get("/v1/grants").Text(`grants.#(kind=="root").id`), nil)
	running.Wait().Expect(t, "errorCode", "PERMISSION_DENIED").Says(t, "message", "withdrew")
}
