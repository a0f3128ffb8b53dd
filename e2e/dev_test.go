package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

// rewrite saves a plugin's files over those in its folder.
// rewrite replaces each file whole, since a watch's first read can come at any moment and would run an empty script.
func rewrite(t *testing.T, folder string, g harness.Ghost) {
	t.Helper()
	staged := filepath.Join(t.TempDir(), "file")
	for name, content := range g.AllFiles() {
		harness.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		harness.Must(t, os.WriteFile(staged, []byte(content), 0o644))
		harness.Must(t, os.Rename(staged, filepath.Join(folder, name)))
	}
}

// saying returns a plugin whose tool "say" answers with the word, which is in a nested file.
func saying(word string, permissions ...string) harness.Ghost {
	script := `exports.onLoad = () => pi.agent.registerTool({name: "say", description: "Says.", risk: "low", execute: () => require("./lib/deep/word.json")});`
	return harness.PI("demo.dev", script, append(permissions, "agent.tool.register")...).WithFile("lib/deep/word.json", `"`+word+`"`)
}

func TestADevPluginFollowsItsFolderWithinItsCeiling(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	console, folder := h.Watch(), saying("one", "fs.write").Folder(t)
	says := func(word string) { t.Helper(); h.Call("demo.dev", "say", nil).Expect(t, "result", word) }
	reloads := func(g harness.Ghost) {
		t.Helper()
		rewrite(t, folder, g)
		console.Next("plugin.changed", "reason", "reload")
	}
	expectOutput(t, h.CLI("install", "--dev", folder, "--yes"), "write in the working directory, asking each time", "Installed demo.dev")
	console.Next("plugin.changed", "reason", "loadDev")
	h.Get("/v1/plugins/demo.dev").Expect(t, "source", "dev", "devPath", folder)
	says("one")

	// A permission that was dropped may come back.
	reloads(saying("two"))
	says("two")
	reloads(saying("three", "fs.write"))

	wider := saying("wider", "fs.write").With(M{"fs": M{"write": M{"scope": []string{"notes/**"}}}})
	for _, refused := range []struct {
		cause  string
		plugin harness.Ghost
	}{
		{"clipboard.read", saying("no", "clipboard.read")},
		{"example.com", saying("no").With(M{"net": M{"domains": []string{"example.com"}}})},
		{"native code", saying("no").OnNode()},
		{"demo.other", saying("no").With(M{"id": "demo.other"})},
		{"not valid JSON", saying("no").WithFile("manifest.json", "{")},
		{"cannot run", saying("no").WithFile("main.js", "function (")},
		{"notes/**", wider},
	} {
		rewrite(t, folder, refused.plugin)
		console.Next("plugin.loadError", "pluginId", "demo.dev").Says(t, "message", "previous version goes on", refused.cause)
		says("three")
	}
	h.Get("/v1/plugins/demo.dev/logs").Says(t, "lines", "clipboard.read")
	h.Get("/v1/audit?pluginId=demo.dev").Says(t, "@this", "plugin.reload.error")

	// The owner's own reload accepts the wider scope, but no permission.
	expectOutput(t, h.CLI("reload", "demo.dev"), "Reloaded demo.dev")
	says("wider")
	rewrite(t, folder, saying("no", "notify"))
	h.Do("POST", "/v1/plugins/demo.dev/reload", nil).Fails(t, 403, "PERMISSION_DENIED").Says(t, "message", "notify")
	says("wider")

	h.OK("DELETE", "/v1/plugins/demo.dev", nil)
	_, err := os.Stat(filepath.Join(folder, "lib/deep/word.json"))
	harness.Must(t, err)
}

func TestAGhostsFolderIsWatchedAfterARestartAndAfterItIsRemade(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	folder := probe("p").Folder(t)
	digest := h.Do("POST", "/v1/dev-plugins", M{"path": folder}).Fails(t, 409, "REVIEW_REQUIRED").Text("review.digest")
	h.OK("POST", "/v1/dev-plugins", M{"path": folder, "digest": digest})
	h.Restart()
	console := h.Watch()

	harness.Must(t, os.RemoveAll(folder))
	console.Next("plugin.loadError", "pluginId", "p")
	h.Call("p", "echo", nil).Expect(t, "ok", "true")
	for _, version := range []string{"2.0.0", "3.0.0"} {
		rewrite(t, folder, probe("p").With(M{"version": version}))
		console.Next("plugin.changed", "reason", "reload")
		h.Get("/v1/plugins/p").Expect(t, "version", version)
	}
}

func TestOnlyASourceFolderIsLoadedForDevelopment(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	rewrite(t, h.Home(), probe("p"))
	for path, cause := range map[string]string{"p": "absolute", h.Home(): "data directory", filepath.Join(h.Home(), "main.js"): "not a folder"} {
		h.Do("POST", "/v1/dev-plugins", M{"path": path}).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", cause)
	}
	harness.Contains(t, h.CLI("install", h.Home(), "--yes").Stderr, "data directory")
}

func TestReloadingAnInstalledPluginStartsItAfresh(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Call("p", "echo", M{"mark": "before"})
	expectRan(t, h, `["before"]`)
	h.OK("POST", "/v1/plugins/p/reload", nil)
	expectRan(t, h, `[]`)
	h.Do("POST", "/v1/plugins/other/reload", nil).Fails(t, 404, "GHOST_NOT_FOUND")
}
