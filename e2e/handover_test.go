package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"plughost/e2e/harness"
)

func TestP0NoFileSideEffectBeforeSetup(t *testing.T) {
	h := startWithFiles(t, key("token"))
	inside, outside := h.put(h.work, "a.gif", gifOf("inside")), h.put(h.outside, "b.gif", gifOf("outside"))
	handovers := []M{
		{"attachments": []string{inside, outside}, "dir": h.outside, "save_dir": h.outside},
		{"attachments": []string{inside, outside}, "grant_only": true},
	}
	expectNothing := func() {
		t.Helper()
		h.Get("/v1/interactions").Expect(t, `interactions.#(question)#`, "[]")
		h.Get("/v1/grants").Expect(t, "grants", "[]")
		h.Get("/v1/plugins/p").Expect(t, "state", "off")
		h.expectNoStoredMedia()
	}
	for _, mode := range []string{"ask", "auto"} {
		for _, handover := range handovers {
			h.session("headless", mode).call(handover).Fails(t, 409, "SETUP_REQUIRED")
			// Not even a path is looked at.
			h.session("headless", mode).call(M{"dir": "/no/such/folder"}).Fails(t, 409, "SETUP_REQUIRED")
			call := h.session("interactive", mode).begin(handover)
			card := h.console.CardFor(call).Expect(t, "steps.#", "1")
			expectNothing()
			h.Cancel(card)
			call.Wait().Fails(t, 409, "SETUP_CANCELLED")
			expectNothing()
		}
	}

	// Setup is lost while the user is being asked: the yes grants nothing.
	h.SaveSecret("p", "token", secret)
	call := h.asking().begin(M{"attachments": []string{outside}, "save_dir": h.outside})
	h.answer(call, "attachments", outside, "allow")
	question := h.console.CardFor(call)
	h.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
	h.Choose(question, "allow")
	card := h.console.CardFor(call).Expect(t, "steps.#", "1")
	expectNothing()
	h.Paste(card, secret)
	call.Wait().Expect(t, "result.attachments.0", contentHash(gifOf("outside")), "result.save_deposit.dir_name", "outside")
}

func TestARootIsAskedForOnceAndNeverOfAnOwner(t *testing.T) {
	h := startWithFiles(t)
	attach := M{"attachments": []string{h.put(h.work, "sub/a.gif", gifOf("a"))}}
	h.unattended().call(attach).Fails(t, 400, "ATTACHMENT_INVALID").Says(t, "message", "working directory needs the user's approval", notExecuted)
	h.OK("POST", "/v1/calls", M{"ghost_id": "p", "tool": "echo", "dir": h.work, "session_id": h.NewSession(M{"surface": "headless", "workdir": h.work})})
	h.fullAccess().call(attach).Expect(t, "ok", "true")
	h.Get("/v1/grants").Expect(t, "grants", "[]")

	call := h.asking().begin(attach)
	h.answer(call, "root", h.work, "allow")
	call.Wait().Expect(t, "result.attachments.0", contentHash(gifOf("a")))
	h.Restart()
	below := h.unattended()
	below.set(M{"workdir": filepath.Join(h.work, "sub")})
	below.call(attach).Expect(t, "ok", "true")

	grant := h.Get("/v1/grants").Expect(t, "grants.#", "1", "grants.0.kind", "root", "grants.0.subject", h.work)
	h.OK("DELETE", "/v1/grants/"+grant.Text("grants.0.id"), nil)
	below.call(attach).Fails(t, 400, "ATTACHMENT_INVALID")
}

func TestHomeAndProtectedFoldersAreNeverRoots(t *testing.T) {
	h := startWithFiles(t)
	h.put(h.Home(), ".ssh/id", "key")
	for path, says := range map[string]string{
		h.Home(): "home directory", filepath.Dir(h.Home()): "home directory", "/": "home directory", h.link(h.Home(), h.work, "up"): "home directory",
		h.Dir: "no plugin may reach", h.Home() + "/.ssh": "no plugin may reach",
		"work": "absolute", h.work + "/missing": "does not exist", h.put(h.work, "file", ""): "not a folder",
	} {
		h.Do("POST", "/v1/roots", M{"path": path}).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", says)
	}
	atHome := h.NewSession(M{"surface": "headless", "workdir": h.Home()})
	h.Do("POST", "/v1/calls", M{"ghost_id": "p", "tool": "echo", "session_id": atHome, "save_dir": h.work}).Says(t, "message", "outside the working directory")
}

func TestAnOutsideAttachmentIsApprovedForOnePluginAndContent(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("other"))
	picture := gifOf("holiday")
	path, url := h.put(h.outside, "a.gif", picture), "cindy-media://blobs/"+contentHash(picture)+".gif"
	attach := M{"attachments": []string{h.link(path, h.work, "innocent.gif")}}

	call := h.asking().begin(attach)
	h.answer(call, "attachments", path, "deny")
	call.Wait().Fails(t, 400, "ATTACHMENT_INVALID").Says(t, "message", "the user refused")
	h.expectNoStoredMedia()

	call = h.asking().begin(attach)
	h.answer(call, "attachments", path, "allow")
	call.Wait().Expect(t, "result", `{"attachments":["`+contentHash(picture)+`"]}`)
	h.expectReads("p", picture, "200")
	h.expectReads("other", picture, "404")
	h.unattended().call(M{"attachments": []string{h.put(h.outside, "copy.gif", picture), url}}).Expect(t, "result.attachments.#", "2")
	h.unattended().call(M{"ghost_id": "other", "attachments": []string{url}}).Fails(t, 400, "ATTACHMENT_INVALID")
	h.put(h.outside, "a.gif", gifOf("passport"))
	h.unattended().call(attach).Fails(t, 400, "ATTACHMENT_INVALID")

	h.OK("DELETE", "/v1/grants/"+h.Get("/v1/grants").Expect(t, "grants.#", "1").Text("grants.0.id"), nil)
	h.expectReads("p", picture, "404")
}

func TestFullAccessSkipsTheAskingAndLeavesNoApproval(t *testing.T) {
	h := startWithFiles(t)
	picture := gifOf("a")
	path, s := h.put(h.outside, "a.gif", picture), h.fullAccess()
	s.call(M{"attachments": slices.Repeat([]string{path}, 32), "grant_only": true, "tool": "ignored", "dir": "ignored"}).
		Expect(t, "result.ok", "true", "result.granted_count", "32", "result.attachments.0", contentHash(picture))
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	h.expectReads("p", picture, "200")
	s.call(M{"dir": h.outside, "save_dir": h.outside}).Expect(t, "result.dir_deposit.file_count", "1")

	s.set(M{"permissionMode": "ask"})
	h.Get("/v1/grants").Expect(t, "grants", "[]")
	s.call(M{"attachments": []string{path}}).Fails(t, 400, "ATTACHMENT_INVALID")
	s.call(M{"attachments": []string{"cindy-media://blobs/" + contentHash(picture) + ".gif"}}).Fails(t, 400, "ATTACHMENT_INVALID")
	s.call(M{"dir": h.outside}).Fails(t, 400, "DIR_INVALID")

	s.set(M{"surface": "interactive"})
	call := s.begin(M{"dir": h.outside})
	h.console.CardFor(call)
	s.set(M{"permissionMode": "auto"})
	call.Wait().Expect(t, "ok", "true")
}

func TestAFoldersApprovalLastsForTheSessionAndTheKind(t *testing.T) {
	h := startWithFiles(t)
	h.put(h.outside, "a.txt", "a")
	s := h.asking()
	call := s.begin(M{"dir": h.outside})
	h.answer(call, "dir", h.outside, "allow")
	call.Wait().Expect(t, "ok", "true")
	s.call(M{"dir": h.outside}).Expect(t, "result.dir_deposit.rel_paths", `["a.txt"]`)
	h.unattended().call(M{"dir": h.outside}).Fails(t, 400, "DIR_INVALID")

	call = s.begin(M{"save_dir": h.outside})
	h.console.CardFor(call).Expect(t, "question.topic", "save_dir")
	h.agent.OK("DELETE", "/v1/sessions/"+s.id, nil)
	call.Wait().Fails(t, 409, "SETUP_CANCELLED")
}

func TestWhatChangesWhileTheUserIsAskedIsNotHandedOver(t *testing.T) {
	h := startWithFiles(t)
	other := filepath.Dir(h.put(h.Home(), "other/a.gif", gifOf("other")))
	swap := func(path string) {
		harness.Must(t, os.Rename(filepath.Dir(path), filepath.Dir(path)+".old"))
		harness.Must(t, os.Symlink(other, filepath.Dir(path)))
	}
	rewriteUnnoticed := func(path string) {
		before, err := os.Stat(path)
		harness.Must(t, err)
		harness.Must(t, os.Chtimes(h.put(path, "", gifOf("other")), before.ModTime(), before.ModTime()))
	}
	for i, c := range []struct {
		input, code string
		change      func(path string)
	}{
		{"attachments", "ATTACHMENT_INVALID", swap},
		{"attachments", "ATTACHMENT_INVALID", rewriteUnnoticed},
		{"dir", "DIR_INVALID", swap},
		{"dir", "DIR_INVALID", func(path string) { h.put(path, "", "longer than it was") }},
		{"save_dir", "DIR_INVALID", swap},
	} {
		path := h.put(h.outside, fmt.Sprint(i, "/a.gif"), gifOf("shown"))
		handover := M{c.input: filepath.Dir(path)}
		if c.input == "attachments" {
			handover[c.input] = []string{path}
		}
		call := h.asking().begin(handover)
		card := h.console.CardFor(call)
		c.change(path)
		h.Choose(card, "allow")
		call.Wait().Fails(t, 400, c.code).Says(t, "message", notExecuted)
	}
	h.expectNoStoredMedia()
	h.Get("/v1/grants").Expect(t, "grants", "[]")
}

func TestProtectedPlacesAreRefusedEvenUnderFullAccess(t *testing.T) {
	h := startWithFiles(t)
	s := h.fullAccess()
	// As dotfile managers arrange it: the credentials are known only by a link's name.
	linked := h.put(h.outside, "dotfiles/cloud/a.gif", gifOf("a"))
	h.link(filepath.Dir(linked), h.Home(), ".aws")
	hidden := h.put(h.Home(), ".ssh/a.gif", gifOf("a"))
	for _, path := range []string{
		hidden, linked, h.link(hidden, h.work, "a.gif"), h.put(h.work, ".GnuPG/a.gif", gifOf("a")), h.put(h.Home(), ".config/gh/hosts.yml", ""),
		h.put(h.Home(), ".netrc", ""), filepath.Join(h.Dir, "owner.token"), h.link(h.Dir, h.work, "data"), "/dev/null",
	} {
		s.call(M{"attachments": []string{path}}).Fails(t, 400, "ATTACHMENT_INVALID").Says(t, "message", "no plugin may reach")
		s.call(M{"dir": path}).Fails(t, 400, "DIR_INVALID").Says(t, "message", "no plugin may reach")
		s.call(M{"save_dir": path}).Fails(t, 400, "DIR_INVALID").Says(t, "message", "no plugin may reach")
	}
	harness.Must(t, os.Link(filepath.Join(h.Home(), ".netrc"), filepath.Join(h.work, "hard-link")))
	for _, name := range []string{"b.txt", "a/.env.local", "a/.ENV", "a/z.txt", ".git/config", "node_modules/x/y.js"} {
		h.put(h.work, name, "12")
	}
	s.call(M{"dir": h.Home()}).Expect(t, "result.dir_deposit.rel_paths", `["ca.pem","work/a/z.txt","work/b.txt"]`)

	h.approveWork()
	h.unattended().call(M{"dir": h.work}).Expect(t, "result.dir_deposit.total_bytes", "4")
	h.unattended().call(M{"dir": h.work + "/.git/config"}).Says(t, "message", "needs the user's approval")
}

func TestBadHandoversFailBeforeAnyoneIsAsked(t *testing.T) {
	h := startWithFiles(t)
	s, picture, pipe := h.asking(), h.put(h.outside, "a.gif", gifOf("a")), filepath.Join(h.work, "pipe")
	harness.Must(t, syscall.Mkfifo(pipe, 0o600))
	sparse := func(name string, size int64) string {
		path := h.put(h.work, name, gifOf(""))
		harness.Must(t, os.Truncate(path, size))
		return path
	}
	for says, attachments := range map[string][]string{
		"at most 4": slices.Repeat([]string{picture}, 5), "absolute path": {"xdt-image://a"}, "does not exist": {picture + "x"},
		"no such media": {"cindy-media://blobs/" + strings.Repeat("0", 64) + ".png"}, "is a folder": {h.work}, "neither a file": {pipe},
		"not a supported image": {picture, h.put(h.work, "svg.png", `<svg xmlns="http://www.w3.org/2000/svg"><script/></svg>`)},
		"1024 MiB in all":       {sparse("huge.gif", 1<<30+1)}, "too many links": {h.link("loop", h.work, "loop")},
	} {
		s.call(M{"attachments": attachments}).Fails(t, 400, "ATTACHMENT_INVALID").Says(t, "message", says)
	}
	s.call(M{"grant_only": true}).Fails(t, 400, "ATTACHMENT_INVALID").Says(t, "message", "1 to 32")
	for i := range 501 {
		h.put(h.work, fmt.Sprint("many/", i), "")
	}
	for i := range 11 {
		sparse(fmt.Sprint("heavy/", i), 50<<20)
	}
	for says, dir := range map[string]string{
		"more than 500 files": h.work + "/many", "500 MiB in all": h.work + "/heavy", "larger than 50 MiB": sparse("big", 50<<20+1),
		"no file to hand over": h.put(h.work, ".env", "A=1"), "absolute path": "work",
	} {
		s.call(M{"attachments": []string{picture}, "dir": dir}).Fails(t, 400, "DIR_INVALID").Says(t, "message", says)
	}
	s.call(M{"save_dir": picture}).Fails(t, 400, "DIR_INVALID").Says(t, "message", "not a folder")
}

func TestSessionContextCallsOnlyAUsableWorkdirLocal(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("p").With(M{"sessionContext": true}))
	s := h.unattended()
	expect := func(workdir, local, readOnly string) {
		t.Helper()
		s.set(M{"workdir": workdir})
		s.call(M{"args": M{"session_context": M{"workdir_is_local": true}}}).Expect(t,
			"result.session_context.session_id", s.id, "result.session_context.workdir", workdir,
			"result.session_context.workdir_is_local", local, "result.session_context.workdir_is_read_only", readOnly)
	}
	expect(h.work, "false", "true")
	h.approveWork()
	expect(h.work, "true", "false")
	expect(h.work+"/elsewhere", "false", "true")
	expect("", "false", "true")
	harness.Must(t, os.Mkdir(h.work+"/locked", 0o555))
	expect(h.work+"/locked", "true", "true")
	s.set(M{"permissionMode": "auto"})
	expect(h.outside, "true", "false")
	expect(h.Home(), "false", "true")
}

func TestAPluginThatWantsTheSessionContextRaisesTheRootQuestionOnce(t *testing.T) {
	h := start(t)
	h.Install(probe("p").With(M{"sessionContext": true}))
	console, agent, workdir := h.Watch(), h.NewAgent(nil), t.TempDir()
	for _, c := range [][2]string{{"deny", "false"}, {"allow", "true"}} {
		request := M{"ghost_id": "p", "tool": "echo", "session_id": agent.NewSession(M{"workdir": workdir})}
		call := agent.BeginCall(request)
		h.Choose(console.CardFor(call).Expect(t, "question.topic", "root"), c[0])
		call.Wait().Expect(t, "result.session_context.workdir_is_local", c[1])
		agent.BeginCall(request).Wait().Expect(t, "result.session_context.workdir_is_local", c[1])
	}
}

func TestARootDoesNotCoverAWorkdirInWhatIsLeftOut(t *testing.T) {
	h := startWithFiles(t)
	h.approveWork()
	git, src := filepath.Dir(h.put(h.work, ".git/config", "x")), filepath.Dir(h.put(h.work, "src/a", "x"))
	s := h.unattended()
	s.set(M{"workdir": git})
	s.call(M{"dir": git}).Expect(t, "errorCode", "DIR_INVALID").Says(t, "message", "needs the user's approval")
	s.set(M{"workdir": src})
	s.call(M{"dir": src}).Expect(t, "result.dir_deposit.file_count", "1")
}
