package e2e

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"plughost/e2e/harness"
)

func expectFailure(t *testing.T, output harness.Output, phrases ...string) {
	t.Helper()
	expectEqual(t, "the exit code of "+output.Stdout+output.Stderr, output.Code, 1)
	harness.Contains(t, output.Stderr, phrases...)
}

func expectOutput(t *testing.T, output harness.Output, phrases ...string) {
	t.Helper()
	expectEqual(t, "the exit code of "+output.Stdout+output.Stderr, output.Code, 0)
	harness.Contains(t, output.Stdout, phrases...)
}

func TestOneHostToADataDirectory(t *testing.T) {
	h := start(t)
	expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0"), "already serving", h.URL)
	expectFailure(t, h.CLI("serve", "--data-dir", t.TempDir(), "--addr", strings.TrimPrefix(h.URL, "http://")), "--addr")
	h.Get("/healthz")

	h.Kill()
	expectFailure(t, h.CLI("list"), "no host is running")
	h.Serve()
	harness.Must(t, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestShutdownCancelsWaitingCallsAndFinishesDispatchedOnes(t *testing.T) {
	h, console := startWithKeyPlugin(t, "--shutdown-grace", "1m")
	h.Install(probe("busy"))
	arrived, proceed := blockAPI(h)
	waiting, dispatched := h.Begin("p", "echo", M{"private": "argument-8c1d5e"}), h.Begin("busy", "fetch", getAPI)
	console.CardFor(waiting)
	harness.Await(t, arrived)

	stopped := make(chan struct{})
	go func() {
		h.Stop()
		close(stopped)
	}()
	waiting.Wait().Fails(t, 409, "SETUP_CANCELLED").Says(t, "message", "stopping", notExecuted)
	close(proceed)
	dispatched.Wait().Expect(t, "result.status", "200")
	harness.Await(t, stopped)
	expectEqual(t, "whether the event stream ended", harness.Await(t, console.Ended) != nil, true)
	h.AssertNoLeak("argument-8c1d5e")

	db := h.OpenDatabase()
	defer db.Close()
	var audited []string
	harness.Must(t, db.Select(&audited, `SELECT action || ' ' || plugin_id || ' ' || target || ' ' || outcome FROM audit WHERE plugin_id <> '' ORDER BY id`))
	expectEqual(t, "the audit log", strings.Join(audited, "; "),
		"plugin.install p 1.0.0 ok; plugin.install busy 1.0.0 ok; call p echo SETUP_CANCELLED; fetch busy api.example.com ok; call busy fetch ok")
}

func TestACallThatOutlastsTheGraceIsStillAnswered(t *testing.T) {
	h := start(t, "--shutdown-grace", "50ms")
	h.Install(probe("p"))
	arrived, _ := blockAPI(h)
	call := h.Begin("p", "fetch", getAPI)
	harness.Await(t, arrived)
	h.Stop()
	call.Wait().Fails(t, 409, "GHOST_ASLEEP").Says(t, "message", "may have run")
}

func TestAMissingOrWrongVaultKeyIsRefusedNeverReplaced(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Stop()
	keyFile := filepath.Join(h.Dir, "vault.key")
	vaultKey, err := os.ReadFile(keyFile)
	harness.Must(t, err)
	harness.Must(t, os.Remove(keyFile))

	for value, says := range map[string]string{
		"": "vault key is missing", "short": "32 bytes in base64", base64.StdEncoding.EncodeToString(make([]byte, 32)): "not the one",
	} {
		h.Env = []string{"PLUGHOST_VAULT_KEY=" + value}
		expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0"), says)
	}
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + string(vaultKey)}
	h.Serve()
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
	h.AssertNoLeak(strings.TrimSpace(string(vaultKey)))
}

func TestASealedCredentialDoesNotOpenForAnotherPlugin(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.Install(probe("thief", key("token")))
	h.SaveSecret("p", "token", secret)
	h.SaveSecret("thief", "token", "its-own-value")
	h.Stop()
	db := h.OpenDatabase()
	db.MustExec(`UPDATE credentials SET sealed = (SELECT sealed FROM credentials JOIN plugins USING (installation) WHERE id = 'p')`)
	harness.Must(t, db.Close())

	h.Serve()
	h.Call("thief", "fetch", getAPI).Fails(t, 500, "INTERNAL").Says(t, "message", notExecuted)
	expectRequests(t, h, apiHost, 0)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	h := start(t)
	h.Stop()
	db := h.OpenDatabase()
	db.MustExec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	harness.Must(t, db.Close())
	expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0"), "newer plughost")
}

func TestTheCommandLine(t *testing.T) {
	h := start(t)
	expectOutput(t, h.CLI("version"), "plughost ")
	folder := probe("p", key("token")).With(M{"description": "\x1b[2Jforged"}).Folder(t)

	refused := h.CLI("install", folder)
	expectFailure(t, refused, "--yes")
	harness.Contains(t, refused.Stdout, "Label of token: sent only to api.example.com")
	expectEqual(t, "whether the review holds an escape", strings.Contains(refused.Stdout, "\x1b"), false)
	expectOutput(t, h.CLI("list"), "No plugin")
	expectFailure(t, h.CLI("install", "nowhere", "--yes"), "Cannot read nowhere")
	expectFailure(t, h.CLI("install", probe("p").With(M{"name": 1, "version": nil}).Folder(t), "--yes"), "ghost.json: name:", "ghost.json: version:")

	archive := filepath.Join(t.TempDir(), "q.cindy")
	harness.Must(t, os.WriteFile(archive, harness.Zip(t, probe("q").AllFiles()), 0o644))
	for _, source := range []string{folder, archive, "hello"} {
		expectOutput(t, h.CLI("install", source, "--yes"), "Installed")
	}
	expectOutput(t, h.CLI("disable", "q"))
	expectOutput(t, h.CLI("list"), "needs setup", "disabled")
	expectOutput(t, h.CLI("enable", "q"))
	expectOutput(t, h.CLI("info", "p"), "Label of token (missing)")
	harness.Parse(h.CLI("list", "--json").Stdout).Expect(t, "plugins.#.id", `["hello","p","q"]`)

	unconfigured := h.CLI("call", "p", "echo")
	expectFailure(t, unconfigured)
	harness.Parse(unconfigured.Stdout).Expect(t, "errorCode", "SETUP_REQUIRED")
	expectFailure(t, h.CLI("call", "q", "echo", "{oops"), "not valid JSON")

	console, done := h.Watch(), make(chan harness.Output)
	go func() { done <- h.CLI("call", "hello", "greet", `{"name":"Ada"}`, "--wait") }()
	h.Paste(console.Next("interaction.request"), "anything")
	greeted := harness.Await(t, done)
	expectOutput(t, greeted, "Hello, Ada!", `"runs":1`)
	harness.Contains(t, greeted.Stderr, h.URL+"/setup/hello")

	token := strings.TrimSuffix(h.CLI("token", "create", "--role", "agent", "--name", "ci", "--plugins", "q").Stdout, "\n")
	h.Env = []string{"PLUGHOST_TOKEN=" + token, "PLUGHOST_DATA_DIR=" + t.TempDir()}
	expectOutput(t, h.CLI("--url", h.URL, "call", "q", "echo"), `{"ok":true,"result":{}}`)
	expectFailure(t, h.CLI("--url", h.URL, "list"), "role agent")
	h.Env = nil
	expectOutput(t, h.CLI("token", "revoke", harness.Parse(h.CLI("token", "list", "--json").Stdout).Text(`tokens.#(name=="ci").id`)))
	h.As(token).Call("q", "echo", nil).Fails(t, 401, "UNAUTHORIZED")

	expectFailure(t, h.CLI("uninstall", "q"), "--yes")
	expectOutput(t, h.CLI("uninstall", "q", "--yes"), "Uninstalled q")
}

func TestOpenStartsTheHostAndStopEndsIt(t *testing.T) {
	h := start(t)
	h.Stop()
	h.Env = []string{"PLUGHOST_ADDR=nonsense"}
	// Longer than what is quoted of a failed start.
	earlier := strings.Repeat("why the last host died\n", 200)
	log := putSetting(t, filepath.Join(h.Dir, "host.log"), earlier)
	expectFailure(t, h.CLI("open"), "did not start", "nonsense")

	h.Env = []string{"PLUGHOST_ADDR=" + strings.TrimPrefix(h.URL, "http://")}
	opened := h.CLI("open")
	defer h.CLI("stop")
	expectOutput(t, opened, h.URL+"/#signin=")
	harness.Contains(t, awaitText(t, log, "started"), earlier)
	h.Get("/v1/plugins")

	expectOutput(t, h.CLI("stop"), "The host has stopped.")
	lock := flock.New(filepath.Join(h.Dir, "host.lock"))
	if free, err := lock.TryLock(); !free {
		t.Errorf("the host still has its directory: %v", err)
	}
	harness.Must(t, lock.Close())
	expectOutput(t, h.CLI("stop"), "No host is running.")
}
