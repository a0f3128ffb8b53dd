package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// storedFiles lists what the host keeps of packages and uploads.
func storedFiles(t *testing.T, h *harness.Host) (paths []string) {
	for _, dir := range []string{h.PackagesDir(), filepath.Join(h.Dir, "tmp")} {
		harness.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, path)
			}
			return err
		}))
	}
	return paths
}

func TestInstallTakesAReviewOfTheSameBytes(t *testing.T) {
	h := start(t)
	console := h.Watch()
	folder := probe("p", key("token")).With(M{"library": true}).Folder(t)
	review := h.Do("POST", "/v1/plugins", M{"path": folder}).Fails(t, 409, "REVIEW_REQUIRED").Expect(t,
		"review.id", "p", "review.access.permissions", `["tools","network"]`, "review.access.hosts.#", "3", "review.signature.signed", "false",
		"review.access.credentials.0.destination.hosts", `["api.example.com"]`, "review.unavailable.#.name", `["library"]`)
	expectEqual(t, "the number of stored files", len(storedFiles(t, h)), 0)

	harness.Must(t, os.WriteFile(filepath.Join(folder, "extra.txt"), nil, 0o644))
	review = h.Do("POST", "/v1/plugins", M{"path": folder, "digest": review.Text("review.digest")}).
		Fails(t, 409, "REVIEW_REQUIRED").Says(t, "message", "has changed")
	h.Get("/v1/plugins").Expect(t, "plugins", "[]")

	h.OK("POST", "/v1/plugins", M{"path": folder, "digest": review.Text("review.digest")}).Expect(t, "enabled", "true", "needsSetup", "true")
	console.Next("plugin.changed").Expect(t, "reason", "install", "pluginId", "p")
	h.Get("/v1/plugins").Expect(t, "plugins.#.id", `["p"]`, "plugins.0.version", "1.0.0")
}

func TestSchemaVersionTwoInstalls(t *testing.T) {
	h := start(t)
	h.Install(probe("p").With(M{"schemaVersion": 2, "minCindyVersion": nil, "slots": []string{"tool", "network"}}))
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
}

func TestABrokenManifestReportsEveryErrorWithItsField(t *testing.T) {
	h := start(t)
	broken := probe("p", M{"key": "Bad Key", "label": "x", "inject": M{"header": "Cookie", "format": "{value}"}}).With(M{"id": "NOT OK", "version": 3})
	h.Upload(harness.Zip(t, broken.AllFiles())).Fails(t, 400, "MANIFEST_INVALID").
		Says(t, "problems.#.field", `"id"`, `"version"`, `"network.secrets[0].key"`, `"network.secrets[0].inject.header"`)
}

func TestABadArchiveIsRefusedWithNothingWritten(t *testing.T) {
	h := start(t)
	with := func(name, content string) []byte {
		return harness.Zip(t, probe("p").WithFile(name, content).AllFiles())
	}
	crowded := probe("p").AllFiles()
	for i := range 300 {
		crowded["files/"+strings.Repeat("a", i/26+1)+string(rune('a'+i%26))] = ""
	}
	for name, bad := range map[string]struct {
		archive []byte
		code    string
	}{
		"parent":       {with("../escaped.txt", "x"), "PACKAGE_INVALID"},
		"absolute":     {with(filepath.Join(h.Dir, "escaped.txt"), "x"), "PACKAGE_INVALID"},
		"backslash":    {with(`..\escaped.txt`, "x"), "PACKAGE_INVALID"},
		"bomb":         {with("zeros", strings.Repeat("\x00", 33<<20)), "TOO_LARGE"},
		"crowded":      {harness.Zip(t, crowded), "TOO_LARGE"},
		"cut":          {with("x", "x")[:200], "PACKAGE_INVALID"},
		"empty":        {nil, "PACKAGE_INVALID"},
		"syntax error": {with("main.js", "function ("), "PACKAGE_INVALID"},
	} {
		t.Log(name)
		h.Upload(bad.archive).Expect(t, "errorCode", bad.code)
	}
	expectEqual(t, "the stored files", strings.Join(storedFiles(t, h), " "), "")
	h.Get("/v1/plugins").Expect(t, "plugins", "[]")
}

func TestF11AFindersZipInstalls(t *testing.T) {
	h := start(t)
	files := map[string]string{"__MACOSX/My Plugin/._ghost.json": "\x00\x05", "My Plugin/.DS_Store": "\x00", "My Plugin/._main.js": "\x00", ".DS_Store": "\x00"}
	for name, content := range probe("p").AllFiles() {
		files["My Plugin/"+name] = content
	}
	digest := h.Upload(harness.Zip(t, files)).Text("digest")
	h.Call("p", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	h.Install(probe("p")).Expect(t, "digest", digest)
}

func TestF24AnUpdateKeepsEverythingAndAFailedOneChangesNothing(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.OK("PUT", "/v1/plugins/p/kv", M{"kept": true})
	v2 := probe("p", key("token")).With(M{"version": "2.0.0"})
	expectWorking := func(version string) {
		t.Helper()
		h.Get("/v1/plugins/p").Expect(t, "version", version)
		h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
		h.Call("p", "origin", M{"path": "/kv"}).Expect(t, "result.body", `{"kept":true}`)
		h.Call("p", "origin", M{"path": "/ghost.json"}).Says(t, "result.body", version)
	}

	whole := harness.Zip(t, v2.AllFiles())
	for _, corrupt := range [][]byte{
		whole[:len(whole)/2],
		harness.Zip(t, v2.WithFile("ghost.json", "{").AllFiles()),
		harness.Zip(t, v2.With(M{"entry": "missing.js"}).AllFiles()),
		harness.Zip(t, v2.WithFile("main.js", "let let = ;").AllFiles()),
		harness.Zip(t, v2.WithFile("main.js", "throw new Error('broken at load');").AllFiles()),
	} {
		expectEqual(t, "the status", h.Upload(corrupt).Status, 400)
		expectWorking("1.0.0")
	}

	h.OK("POST", "/v1/plugins/p/disable", nil)
	h.Do("POST", "/v1/packages", whole).Expect(t, "review.installedVersion", "1.0.0", "review.added.hosts", "[]", "review.added.credentials", "[]")
	h.Install(v2).Expect(t, "enabled", "false")
	h.Restart()
	h.Call("p", "echo", nil).Fails(t, 409, "GHOST_ASLEEP")
	h.OK("POST", "/v1/plugins/p/enable", nil)
	expectWorking("2.0.0")
}

func TestACallInFlightFinishesOnTheOldVersion(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	arrived, proceed := blockAPI(h)
	call := h.Begin("p", "fetch", getAPI)
	harness.Await(t, arrived)
	h.Install(probe("p").With(M{"version": "2.0.0"}))
	h.Call("p", "origin", M{"path": "/ghost.json"}).Says(t, "result.body", "2.0.0")
	close(proceed)
	call.Wait().Expect(t, "result.status", "200")
}

func blockAPI(h *harness.Host) (arrived, proceed chan struct{}) { return blockHost(h, apiHost) }

// blockHost holds each request to a stand-in until proceed is closed.
func blockHost(h *harness.Host, host string) (arrived, proceed chan struct{}) {
	arrived, proceed = make(chan struct{}, 16), make(chan struct{})
	h.Net.Handle(host, func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		select {
		case <-proceed:
		case <-r.Context().Done():
		}
	})
	return arrived, proceed
}

func TestACredentialNeverFollowsAnUpdateToANewDestination(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	wider := probe("p", keyFor("token", apiHost, otherHost)).Requiring()
	h.Do("POST", "/v1/packages", harness.Zip(t, wider.AllFiles())).Expect(t, "review.added.credentials.#.key", `["token"]`)
	h.Install(wider)
	h.Call("p", "fetch", M{"url": "https://" + otherHost}).Says(t, "result.message", "not set up")
	expectRequests(t, h, otherHost, 0)
}

func TestAManifestEditedInPlaceGrantsNothing(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	manifest := filepath.Join(h.PackagesDir(), h.Get("/v1/plugins/p").Text("digest"), "ghost.json")
	harness.Must(t, os.WriteFile(manifest, []byte(probe("p", keyFor("token", otherHost)).AllFiles()["ghost.json"]), 0o600))
	h.Restart()
	h.Get("/v1/plugins/p").Expect(t, "state", "load_error").Says(t, "error", "more than was approved")
	h.Call("p", "echo", nil).Fails(t, 502, "GHOST_CRASHED").Says(t, "message", notExecuted)

	h.Install(probe("p", key("token")))
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
}

func TestAnotherSourceReplacesOnlyOnRequestAndInheritsNothing(t *testing.T) {
	h := start(t)
	digest := h.Get("/v1/examples").Expect(t, "examples.#.id", `["github","hello","timer"]`).Text("examples.1.digest")
	h.OK("POST", "/v1/plugins", M{"example": "hello", "digest": digest}).Expect(t, "source", "bundled")
	h.SaveSecret("hello", "demo_key", secret)

	folder := probe("hello", keyFor("demo_key", "hello.invalid")).With(M{"network": M{
		"hosts": []string{"hello.invalid"}, "secrets": []M{keyFor("demo_key", "hello.invalid")},
	}}).Folder(t)
	digest = h.Do("POST", "/v1/plugins", M{"path": folder}).Expect(t, "review.replaces", "true").Text("review.digest")
	h.Do("POST", "/v1/plugins", M{"path": folder, "digest": digest}).Fails(t, 409, "SOURCE_CONFLICT")
	h.Call("hello", "greet", nil).Expect(t, "result.runs", "1")

	h.OK("POST", "/v1/plugins", M{"path": folder, "digest": digest, "replace": true}).Expect(t, firstItem, "missing")
	h.Get("/v1/plugins/hello/kv").Expect(t, "@this", "{}")
}

func TestUninstallErasesEverything(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Call("p", "origin", M{"method": "PUT", "path": "/kv", "body": `{"a":1}`}).Expect(t, "result.status", "204")
	before := h.Get("/v1/plugins/p").Get("setup.revision").Int()

	h.OK("DELETE", "/v1/plugins/p", nil)
	h.Do("GET", "/v1/plugins/p", nil).Fails(t, 404, "GHOST_NOT_FOUND")
	expectEqual(t, "the number of stored files", len(storedFiles(t, h)), 0)
	again := h.Install(probe("p", key("token"))).Expect(t, firstItem, "missing")
	expectEqual(t, "whether the revision rose", again.Get("setup.revision").Int() > before, true)
	h.Get("/v1/plugins/p/kv").Expect(t, "@this", "{}")
}
