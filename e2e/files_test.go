package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestPrivateFilesSurviveAnUpdateAndGoWithThePlugin(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("neighbour").With(M{"fs": true}))
	h.Install(probe("undeclared"))
	s := h.unattended()
	as := func(pluginID string, call M) M {
		call["ghost_id"] = pluginID
		return call
	}
	s.call(fsWrite("data", "notes/名.txt", "é")).Expect(t, "result.ok", "true", "result.op", "write", "result.path", "notes/名.txt", "result.bytes", "2")
	s.call(fsRequest("write", "data", "b.bin", M{"content": "AP8=", "encoding": "base64"})).Expect(t, "result.bytes", "2")
	s.call(as("neighbour", fsRequest("list", "data", "", nil))).Expect(t, "result.entries", "[]")
	s.call(as("undeclared", fsWrite("data", "a", "a"))).Expect(t, "result.errorCode", "PERMISSION_DENIED")

	h.Install(probe("p").With(M{"fs": true, "version": "1.1.0"}))
	h.Restart()
	s.call(fsRequest("read", "data", "notes/名.txt", nil)).Expect(t, "result.content", "é", "result.encoding", "utf8")
	s.call(fsRequest("read", "data", "b.bin", M{"encoding": "base64"})).Expect(t, "result.content", "AP8=", "result.bytes", "2")
	s.call(fsRequest("list", "data", "", nil)).Expect(t, "result.entries.#.path", `["b.bin","notes/名.txt"]`)
	s.call(fsRequest("list", "data", "notes", nil)).Expect(t, "result.entries.#.bytes", `[2]`)
	for says, request := range map[string]M{
		"must be relative": fsWrite("data", "../a", ""), "no empty": fsWrite("data", "/a", ""), "invisible": fsWrite("data", `a\b`, ""),
		"Windows device": fsWrite("data", "nul.txt", ""), "16 segments": fsWrite("data", strings.Repeat("a/", 16)+"a", ""),
		"is a folder": fsWrite("data", "notes", ""), "through a file": fsWrite("data", "b.bin/a", ""), "root must be": fsWrite("home", "a", ""),
		"needs content": fsRequest("write", "data", "a", nil), "no such file": fsRequest("read", "data", "a", nil),
		"not base64": fsRequest("write", "data", "a", M{"content": "!", "encoding": "base64"}), "only be written": fsRequest("read", "workdir", "a", nil),
	} {
		s.call(request).Expect(t, "result.ok", "false").Says(t, "result.message", says)
	}
	s.call(fsRequest("delete", "data", "notes/名.txt", nil)).Expect(t, "result.existed", "true")
	s.call(fsRequest("delete", "data", "notes/名.txt", nil)).Expect(t, "result.existed", "false")
	s.call(fsWrite("data", "notes", "no longer a folder")).Expect(t, "result.ok", "true")

	h.OK("DELETE", "/v1/plugins/p", nil)
	h.expectTree(filepath.Join(h.FilesDir(), "plugin-data"))
}

func TestWorkdirWritesAreAskedForOncePerSessionAndFolder(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("p"))
	h.unattended().call(fsWrite("workdir", "out/a", "0")).Says(t, "result.message", "needs the user's approval")
	s := h.asking()
	call := s.begin(fsWrite("workdir", "out/a", "1"))
	h.answer(call, "root", h.work, "allow")
	h.answer(call, "write", h.work+"/out", "allow")
	call.Wait().Expect(t, "result.path", "out/a", "result.bytes", "1")
	harness.Must(t, os.Chmod(h.work+"/out/a", 0o700))
	s.call(fsWrite("workdir", "out/a", "2")).Expect(t, "result.ok", "true")
	info, err := os.Stat(h.work + "/out/a")
	harness.Must(t, err)
	expectEqual(t, "the mode", info.Mode(), 0o700)

	call = s.begin(fsWrite("workdir", "b", "3"))
	h.answer(call, "write", h.work, "deny")
	call.Wait().Says(t, "result.message", "the user refused")
	h.unattended().call(fsWrite("workdir", "out/a", "4")).Expect(t, "result.ok", "false")

	call = s.begin(fsWrite("workdir", "c", "5"))
	card := h.console.CardFor(call)
	s.set(M{"mode": "plan"})
	h.Choose(card, "allow")
	call.Wait().Says(t, "result.message", "Plan mode")
	h.expectTree(h.work, "out/a=2")
}

func TestWorkdirWritesStayInsideAndNeedARunningCall(t *testing.T) {
	h := startWithFiles(t)
	s := h.fullAccess()
	h.link(h.outside, h.work, "out")
	h.link(h.put(h.outside, "kept", "kept"), h.work, "file")
	h.link(h.outside+"/new", h.work, "dangling")
	for path, says := range map[string]string{
		"out/a": "out of the working directory", "file": "out of the working directory", "dangling": "a link", "dangling/a": "A link",
		"../outside/a": "must be relative", ".ssh/authorized_keys": "no plugin may reach", "a/.NETRC": "no plugin may reach",
	} {
		s.call(fsWrite("workdir", path, "x")).Expect(t, "result.ok", "false").Says(t, "result.message", says)
	}
	ended := s.call(M{"tool": "run", "args": M{"code": "return callId"}}).Text("result")
	s.call(fsRequest("write", "workdir", "a", M{"content": "x", "callId": ended})).Says(t, "result.message", "still running")
	s.call(M{"tool": "run", "args": M{"code": `return cindy.fs({ op: "write", root: "workdir", path: "a", callId, content: "x".repeat(2 ** 24 + 1) })`}}).
		Says(t, "result.message", "larger than 16 MiB")
	s.set(M{"workdir": h.Home()})
	s.call(fsWrite("workdir", ".bashrc", "x")).Says(t, "result.message", "home directory")
	h.expectTree(h.work)
	h.expectTree(h.outside, "kept=kept")
}

func TestWritesToGitAndAgentsConfigurationAlwaysAsk(t *testing.T) {
	h := startWithFiles(t)
	h.link(filepath.Dir(h.put(h.work, ".git/hooks/old", "")), h.work, "hooks")
	h.link(h.put(h.work, "docs/rules.md", ""), h.work, "AGENTS.md")
	s := h.fullAccess()
	for _, path := range []string{".git/config", ".GIT/config", "hooks/pre-commit", "sub/claude.md", ".mcp.json", ".claude/settings.json", "docs/rules.md"} {
		s.call(fsWrite("workdir", path, "x")).Says(t, "result.message", "configuration needs the user's approval")
	}
	token := s.call(M{"save_dir": h.work}).Text("result.save_deposit.token")
	s.call(fsRequest("write", "save", "CLAUDE.md", M{"content": "x", "token": token})).Says(t, "result.message", "configuration needs")
	s.call(fsWrite("workdir", ".claude/worktrees/topic/main.go", "x")).Expect(t, "result.ok", "true")

	s.set(M{"surface": "interactive"})
	for _, content := range []string{"1", "2"} {
		call := s.begin(fsWrite("workdir", "hooks/old", content))
		h.answer(call, "write", h.work+"/.git/hooks/old", "once")
		call.Wait().Expect(t, "result.ok", "true")
	}
	h.expectTree(h.work, ".claude/worktrees/topic/main.go=x", ".git/hooks/old=2", "docs/rules.md=")
}

func TestASaveTicketNeverOverwritesAndRunsOut(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("other"))
	h.put(h.outside, "a.txt", "mine")
	h.link(h.work+"/target", h.outside, "link")
	s := h.fullAccess()
	token := s.call(M{"save_dir": h.outside}).Text("result.save_deposit.token")
	save := func(name string) M { return fsRequest("write", "save", name, M{"content": "x", "token": token}) }
	for wish, name := range map[string]string{"../../a.txt": "a (1).txt", ".bashrc": "bashrc", "": "download", "link": "link (1)"} {
		s.call(save(wish)).Expect(t, "result.path", name)
	}
	h.expectTree(h.outside, "a (1).txt=x", "a.txt=mine", "bashrc=x", "download=x", "link (1)=x")
	h.expectTree(h.work)

	h.Call("other", "send", save("b")["args"]).Says(t, "result.message", "unknown or expired")
	s.set(M{"mode": "plan"})
	h.Call("p", "send", save("b")["args"]).Says(t, "result.message", "Plan mode")
	s.set(M{"mode": "agent"})
	h.Call("p", "run", M{"request": save("b")["args"], "code": `
		const replies = await Promise.all(Array.from({ length: 20 }, () => cindy.send(args.request)));
		return new Set(replies.filter((reply) => reply.ok).map((reply) => reply.path)).size;`}).Expect(t, "result", "12")
	s.call(save("b")).Says(t, "result.message", "used up")
}

func TestPickGivesATicketForTheFolderThatTheUserChose(t *testing.T) {
	h := startWithFiles(t)
	h.put(h.outside, "a.txt", "a")
	request := M{"tool": "send", "args": M{"type": "pick-request", "mode": "directory", "title": "Which site?", "deposit": true}}
	s := h.asking()
	s.call(M{"tool": "send", "args": M{"type": "pick-request", "mode": "directory"}}).Says(t, "result.message", "must set deposit")

	call := s.begin(request)
	card := h.console.CardFor(call).Expect(t, "kind", "directory_pick", "question.text", "Which site?")
	choose := func(path string) harness.Reply {
		return h.Resolve(card, M{"kind": "run_action", "actionId": "allow", "value": path})
	}
	for path, says := range map[string]string{"": "absolute", h.Dir: "no plugin may reach", h.work: "no file", h.outside + "/a.txt": "not a folder"} {
		choose(path).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", says)
	}
	choose(h.outside).Expect(t, "ok", "true")
	token := call.Wait().Expect(t, "result.name", "outside", "result.path", "", "result.dir_deposit.rel_paths", `["a.txt"]`).Text("result.dir_deposit.token")
	h.Call("p", "fetch", M{"url": getAPI["url"], "method": "POST", "uploadDir": M{"token": token}}).Expect(t, "result.status", "200")

	h.Install(probe("second").With(M{"pick": true}))
	request["ghost_id"] = "second"
	call = s.begin(request)
	h.Cancel(h.console.CardFor(call))
	call.Wait().Expect(t, "result.errorCode", "CANCELLED")

	h.Install(probe("eager").With(M{"pick": true}))
	h.unattended().call(M{"ghost_id": "eager", "tool": "run", "args": M{"code": `
		const pick = async () => (await cindy.pick({ mode: "directory", deposit: true, callId })).errorCode;
		return (await Promise.all([pick(), pick()])).sort();`}}).Expect(t, "result", `["NOT_AVAILABLE","RATE_LIMITED"]`)
}

func TestThePickersListingLeavesOutFilesAndProtectedFolders(t *testing.T) {
	h := startWithFiles(t)
	h.put(h.Home(), ".ssh/id", "key")
	h.Get("/v1/directories").Expect(t, "directories", `["`+h.outside+`","`+h.work+`"]`)
	h.Get("/v1/directories?path="+url.QueryEscape(h.work)).Expect(t, "directories", "[]", "parent", filepath.Dir(h.work))
	h.Get("/v1/directories?path=/").Expect(t, "path", "/", "parent", "")
	h.Do("GET", "/v1/directories?path="+url.QueryEscape(h.Dir), nil).Fails(t, 403, "PERMISSION_DENIED")
	h.Do("GET", "/v1/directories?path="+url.QueryEscape(h.work+"/missing"), nil).Fails(t, 404, "NOT_FOUND")
}
