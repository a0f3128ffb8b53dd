package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// realCheckout returns the folder that the variable names, and skips the test without it.
func realCheckout(t *testing.T, variable, repository string) string {
	t.Helper()
	folder := os.Getenv(variable)
	if folder == "" {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: set %s to the folder of %s\n", t.Name(), variable, repository)
		t.Skip(variable + " is not set")
	}
	return folder
}

// realPI is a host with one real plugin, as its review's defaults leave it, and a working directory.
type realPI struct {
	*harness.Host
	t                    *testing.T
	console              *harness.Events
	id, workdir, session string
}

func startRealPI(t *testing.T, source, id string) realPI {
	t.Helper()
	h := start(t)
	workdir, err := filepath.EvalSymlinks(t.TempDir())
	harness.Must(t, err)
	r := realPI{h, t, h.Watch(), id, workdir, h.NewSession(M{"surface": "interactive", "workdir": workdir})}
	expectOutput(t, h.CLI("install", source, "--yes"), "Installed "+id)
	r.awaitLoaded(id)
	return r
}

// until repeats a question whose answer changes with no event to say so.
func (r realPI) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(harness.Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("gave up waiting until " + what)
		}
	}
}

func (r realPI) awaitLoaded(id string) {
	r.t.Helper()
	var p harness.Reply
	r.until(id+" has started", func() bool {
		p = r.Get("/v1/plugins/" + id)
		return p.Text("state") != "off" && p.Text("state") != "starting"
	})
	p.Expect(r.t, "state", "running")
}

func (r realPI) awaitService(id string) {
	r.t.Helper()
	r.until(id+" runs", func() bool { return r.Get("/v1/services").Text(`services.#(serviceId=="`+id+`").state`) == "running" })
}

func (r realPI) put(path, content string) {
	r.t.Helper()
	harness.Must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	harness.Must(r.t, os.WriteFile(path, []byte(content), 0o644))
}

// begin starts a call of a tool that is not low risk, and approves it.
func (r realPI) begin(tool string, args M) *harness.Pending {
	r.t.Helper()
	call := r.BeginCall(M{"ghost_id": r.id, "tool": tool, "args": args, "session_id": r.session})
	r.Choose(r.console.CardFor(call).Expect(r.t, "tool", tool), "once").Expect(r.t, "ok", "true")
	return call
}

func (r realPI) callUnasked(tool string, args M) harness.Reply {
	return r.Do("POST", "/v1/calls", M{"ghost_id": r.id, "tool": tool, "args": args, "session_id": r.session})
}

func (r realPI) command(id string) {
	r.t.Helper()
	r.OK("POST", "/v1/command-palette/execute", M{"id": "plugin." + r.id + "." + id})
}

func TestEveryRealPIPackageInstallsAndLoads(t *testing.T) {
	packages, err := filepath.Glob(filepath.Join(realCheckout(t, "PLUGHOST_REAL_PI", "vastsa/pi-desktop-plugins"), "packages", "*.piplug"))
	if len(packages) == 0 {
		t.Fatalf("the checkout has no packages: %v", err)
	}
	t.Parallel()
	for _, path := range packages {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := realPI{Host: start(t), t: t}
			archive, err := os.ReadFile(path)
			harness.Must(t, err)
			id := r.Upload(archive).Expect(t, "errorCode", "").Text("id")
			r.awaitLoaded(id)
			// Each of them registers a command as it loads.
			r.Get("/v1/command-palette/search").Says(t, "commands.#.id", "plugin."+id+".")
		})
	}
}

var realPIChecks = map[string]func(t *testing.T, r realPI){
	"demo.hello": func(t *testing.T, r realPI) {
		r.callUnasked("echo_text", M{"text": "hi"}).Expect(t, "result.echo", "hi", "result.pluginId", "demo.hello")
		r.command("hello.open")
		r.console.Next("ui.notify", "text", "Hello from marketplace")
	},
	"demo.workspace-notes": func(t *testing.T, r realPI) {
		call := r.begin("save_note", M{"text": "hi"})
		r.Choose(r.console.CardFor(call).Says(t, "question", "NOTES.md"), "once")
		call.Wait().Expect(t, "result.path", "NOTES.md", "result.bytes", "14")
		written, err := os.ReadFile(filepath.Join(r.workdir, "NOTES.md"))
		harness.Must(t, err)
		expectEqual(t, "the note", string(written), "# Notes\n\n- hi\n")
	},
	"demo.workspace-summary": func(t *testing.T, r realPI) {
		r.put(filepath.Join(r.workdir, "README.md"), "# Read me")
		r.put(filepath.Join(r.workdir, "src", "a.js"), "")
		r.begin("workspace_summary", M{}).Wait().Expect(t, "result.topLevel", `["README.md"]`, "result.fileCount", "2", "result.readmeName", "README.md")
	},
	"pi.bianqian": func(t *testing.T, r realPI) {
		r.begin("create_note", M{"content": "# Hi"}).Wait().Expect(t, "result.note.title", "Hi", "result.note.color", "yellow")
		r.Get("/v1/agent/skills").Expect(t, "skills.#.pluginId", `["pi.bianqian"]`)
	},
	"pi.clipboard-history": func(t *testing.T, r realPI) {
		r.awaitService("watcher")
		r.OK("PUT", "/v1/clipboard", M{"text": "abc"})
		bridge := openBridged(t, r.Host, r.id, M{"page": "panel"}).bridge()
		r.until("the history has the text", func() bool { return bridge.invoke("history.list", "{}").Text("value.groups.0.items.0.text") == "abc" })
	},
	"pi.gitlens": func(t *testing.T, r realPI) {
		for _, args := range [][]string{{"init", "-b", "main"}, {"-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "First"}} {
			git := exec.Command("git", args...)
			git.Dir, git.Env = r.workdir, []string{"HOME=" + r.Home()}
			harness.Must(t, git.Run())
		}
		r.put(filepath.Join(r.workdir, "new.txt"), "")
		r.callUnasked("git_status", M{}).Expect(t, "result.ok", "true", "result.branch", "main").Says(t, "result.untracked", "new.txt")
	},
	"pi.markdown": func(t *testing.T, r realPI) {
		note := filepath.Join(r.workdir, "a.md")
		r.put(note, "# A")
		call := r.begin("open_file", M{"path": note})
		picker := r.console.CardFor(call).Expect(t, "kind", "directory_pick")
		r.Resolve(picker, M{"kind": "run_action", "actionId": "allow", "value": r.workdir}).Expect(t, "ok", "true")
		call.Wait().Expect(t, "result.ok", "true", "result.name", "a.md", "result.size", "3")
	},
	"pi.scratch-calc": func(t *testing.T, r realPI) {
		r.command("scratchCalc.open")
		r.console.Next("ui.openPanel", "pluginId", r.id)
		r.Get("/v1/plugins/"+r.id).Expect(t, "panel.width", "700", "panel.height", "500")
	},
	"pi.super-domain-man": func(t *testing.T, r realPI) {
		r.begin("domain_manage", M{"action": "list_accounts"}).Wait().Expect(t, "result.ok", "true", "result.accounts", "[]")
	},
	"pi.todo": func(t *testing.T, r realPI) {
		r.callUnasked("todo_manage", M{"action": "add", "text": "milk"}).Expect(t, "result.added.text", "milk", "result.added.q", "2", "result.total", "1")
		r.awaitService("due-reminder")
	},
	"pi.token-insights": func(t *testing.T, r realPI) {
		projects := filepath.Join(r.Home(), ".claude", "projects")
		r.put(filepath.Join(projects, "p", "s.jsonl"), fmt.Sprintf(
			`{"type":"assistant","timestamp":%q,"message":{"model":"m","usage":{"input_tokens":10,"output_tokens":5}}}`+"\n", time.Now().UTC().Format(time.RFC3339)))
		r.begin("token_usage_summary", M{}).Wait().Expect(t, "result.ok", "true", "result.scannedFiles", "0", "result.ranking", "[]")
		r.OK("PUT", "/v1/plugins/"+r.id+"/sandbox", M{"read": []string{projects}})
		r.begin("token_usage_summary", M{}).Wait().Expect(t, "result.totals.total", "15")
	},
}

func TestRealPIPluginsDoTheirWork(t *testing.T) {
	checkout := realCheckout(t, "PLUGHOST_REAL_PI", "vastsa/pi-desktop-plugins")
	t.Parallel()
	for id, check := range realPIChecks {
		t.Run(id, func(t *testing.T) { check(t, startRealPI(t, filepath.Join(checkout, "plugins", id), id)) })
	}
}

func TestRealPIPluginsOfTheApplicationDoTheirWork(t *testing.T) {
	checkout := realCheckout(t, "PLUGHOST_REAL_PI_APP", "vastsa/PI-Desktop")
	t.Parallel()
	t.Run("demo.hello", func(t *testing.T) {
		r := startRealPI(t, filepath.Join(checkout, "examples/plugins/hello"), "demo.hello")
		r.Install(harness.PI("demo.ear", `exports.onLoad = () => pi.bus.subscribe("demo.**", ({topic}) => pi.ui.showToast(topic));`, "bus.subscribe").
			With(M{"contributes": M{"bus": M{"subscribe": []string{"demo.**"}}}}))
		r.awaitLoaded("demo.ear")
		r.command("hello.open")
		r.console.Next("ui.notify", "text", "Hello from plugin")
		r.console.Next("ui.notify", "text", "demo.hello.greeted")
		r.awaitService("greeter")
		r.Get("/v1/agent/skills").Says(t, "skills.0.id", "demo.hello", "hello")
		r.Get("/v1/themes").Says(t, "themes.0.css", "--ds-accent: #8fb4ff")
	})
	t.Run("pi.files", func(t *testing.T) {
		r := startRealPI(t, filepath.Join(checkout, "apps/desktop/resources/plugins/pi.files"), "pi.files")
		r.put(filepath.Join(r.workdir, "a.txt"), "")
		view := openBridged(t, r.Host, r.id, M{"page": "view", "view": "tree", "workspace": r.workdir})
		view.bridge().invoke("fs.list", `{"path": ""}`).Expect(t, "value.#.name", `["a.txt"]`)
	})
}
