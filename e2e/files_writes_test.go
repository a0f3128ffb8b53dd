package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

func TestLinkedConfigurationAsksFromAnyWorkdir(t *testing.T) {
	h := startWithFiles(t)
	for _, path := range []string{"config/claude/settings.json", "hooks/pre-commit", ".git/config", "sub/a"} {
		h.put(h.work, path, "old")
	}
	h.link("config/claude", h.work, ".claude")
	h.link("../hooks", h.work+"/.git", "hooks")
	h.link("../../notyet", h.work+"/config/claude", "commands")
	h.link("rules.md", h.work+"/sub", "AGENTS.md")
	s := h.fullAccess()
	for _, path := range []string{"hooks/pre-commit", "notyet/a.md", "sub/rules.md"} {
		s.call(fsWrite("workdir", path, "new")).Says(t, "result.message", "configuration needs")
	}
	s.set(M{"workdir": h.work + "/config"})
	s.call(fsWrite("workdir", "claude/settings.json", "new")).Says(t, "result.message", "configuration needs")
	s.call(fsWrite("workdir", "other.json", "new")).Expect(t, "result.ok", "true")
	token := s.call(M{"save_dir": h.work + "/hooks"}).Text("result.save_deposit.token")
	s.call(fsRequest("write", "save", "pre-push", M{"content": "x", "token": token})).Says(t, "result.message", "configuration needs")
}

func TestAReplacedFileKeepsItsModeAndAReadOnlyOneIsRefused(t *testing.T) {
	h := startWithFiles(t)
	s := h.fullAccess()
	for name, mode := range map[string]os.FileMode{"shared": 0o666, "script": 0o775, "locked": 0o444} {
		harness.Must(t, os.Chmod(h.put(h.work, name, "old"), mode))
		s.call(fsWrite("workdir", name, "new"))
		info, err := os.Stat(filepath.Join(h.work, name))
		harness.Must(t, err)
		expectEqual(t, "the mode", info.Mode(), mode)
	}
	s.call(fsWrite("workdir", "locked", "new")).Says(t, "result.message", "read-only")
	h.expectTree(h.work, "locked=old", "script=new", "shared=new")
}

func TestASaveTicketEndsWithItsSessionOrItsRoot(t *testing.T) {
	h := startWithFiles(t)
	h.approveWork()
	newSave := func() (sessionID string, save any) {
		s := h.unattended()
		token := s.call(M{"save_dir": h.work}).Text("result.save_deposit.token")
		return s.id, fsRequest("write", "save", "a", M{"content": "x", "token": token})["args"]
	}
	ended, ofEnded := newSave()
	_, ofLiving := newSave()
	h.OK("DELETE", "/v1/sessions/"+ended, nil)
	h.Call("p", "send", ofEnded).Says(t, "result.message", "ended with its session")
	h.Call("p", "send", ofLiving).Expect(t, "result.ok", "true")
	h.OK("DELETE", "/v1/grants/"+h.Get("/v1/grants").Text(`grants.#(kind=="root").id`), nil)
	h.Call("p", "send", ofLiving).Says(t, "result.message", "no longer approved")
	h.expectTree(h.work, "a=x")
}

func TestTheLastOfUnawaitedWritesWins(t *testing.T) {
	h := startWithFiles(t)
	h.fullAccess().call(M{"tool": "run", "args": M{"code": `
		const seen = new Set();
		for (let round = 0; round < 10; round++) {
			await Promise.all(["o".repeat(60000), "n"].flatMap((content) => [
				cindy.fs({ op: "write", root: "data", path: "s", content }),
				cindy.fs({ op: "write", root: "workdir", path: "s" + round % 2, content, callId }),
				fetch("/kv", { method: "PUT", body: JSON.stringify({ content }) }),
			]));
			seen.add((await cindy.fs({ op: "read", root: "data", path: "s" })).bytes);
			seen.add((await (await fetch("/kv")).json()).content.length);
		}
		return [...seen];`}}).Expect(t, "result", "[1]")
	h.expectTree(h.work, "s0=n", "s1=n")
}
