package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"plughost/e2e/harness"
)

func installedFiles(t *testing.T, h *harness.Host, name string) (contents []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(h.PackagesDir(), "*", name))
	harness.Must(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		harness.Must(t, err)
		contents = append(contents, string(content))
	}
	return contents
}

func TestAPlainFolderOfPluginsOfAnyFormat(t *testing.T) {
	h := startWithoutProviders(t)
	ghost := harness.Probe("notes").With(M{"locales": M{"en": "en.json", "zh-CN": "zh.json"}}).
		WithFile("en.json", `{"name": "Notes"}`).WithFile("zh.json", `{"name": "笔记"}`).WithFile("README.md", "# Notes")
	folder, outside := harness.PluginFolder(t, ghost, harness.PIProbe("desk")), harness.PluginFolder(t, harness.Probe("outside"))
	folder.Write("broken/ghost.json", "{")
	folder.Write("docs/guide.md", "Not a plugin.")
	folder.Write("piped/main.js", "")
	harness.Must(t, syscall.Mkfifo(filepath.Join(folder.Dir, "piped", "ghost.json"), 0o600))
	harness.Must(t, os.Symlink(filepath.Join(outside.Dir, "plugins", "outside"), filepath.Join(folder.Dir, "linked")))
	harness.Must(t, os.Symlink(filepath.Join(outside.Dir, "plugins", "outside", "main.js"), filepath.Join(folder.Dir, "plugins", "desk", "README.md")))

	h.AddProvider("team", folder.Dir).Expect(t, "kind", "folder", "plugins", "2", "skipped.#", "2").Says(t, "skipped", "broken: ", "not valid JSON", "special file")
	h.Get("/v1/market/search?q=%E7%AC%94%E8%AE%B0").Expect(t, "plugins.#.id", `["notes"]`)
	h.Get("/v1/market/plugin?id=notes").Expect(t, "readme", "# Notes")
	h.Get("/v1/market/plugin?id=desk").Expect(t, "readme", "")
	for _, id := range []string{"notes", "desk", "hello"} {
		h.MarketInstall(M{"id": id}).Expect(t, "id", id)
	}
	h.Call("desk", "echo", M{"a": 1}).Expect(t, "result.a", "1")
	folder.Put(probeAt("notes", "1.1.0"))
	h.OK("POST", "/v1/market/updates/check", M{}).Expect(t, "updates.#.version", `["1.1.0"]`)
}

func TestAMarketplaceIndexInEachPlace(t *testing.T) {
	h := startWithoutProviders(t)
	folder, outside := harness.PluginFolder(t, harness.Probe("one"), harness.Probe("two"), harness.Probe("unlisted")), harness.PluginFolder(t, harness.Probe("outside"))
	harness.Must(t, os.Symlink(outside.Dir, filepath.Join(folder.Dir, "linked")))
	// Each outranks those before it.
	for _, index := range []string{".cursor-plugin/marketplace.json", ".claude-plugin/marketplace.json", ".agents/plugins/api_marketplace.json", ".agents/plugins/marketplace.json"} {
		folder.Write(index, M{"name": "team", "interface": M{"displayName": index}, "plugins": []M{
			{"source": "./plugins/one"}, {"source": M{"source": "local", "path": "./plugins/two"}}, {"source": "plugins/one"},
			{"source": M{"source": "github", "repo": "a/b"}}, {"source": "../" + filepath.Base(outside.Dir) + "/plugins/outside"},
			{"source": "./linked/plugins/outside"}, {"source": "./missing"},
		}})
		provider := h.OK("POST", "/v1/market/providers", M{"url": folder.Dir}).Expect(t, "name", index, "plugins", "2", "skipped.#", "5").
			Says(t, "skipped", "an earlier entry has the id one", "only local folders", "lies outside", "Cannot read linked", "Cannot read missing")
		h.MarketInstall(M{"id": "two"}).Expect(t, "id", "two")
		h.OK("DELETE", "/v1/market/providers/"+provider.Text("id"), nil)
	}
}

func TestProvidersThatAreRefused(t *testing.T) {
	h := startWithoutProviders(t)
	repository := harness.PluginFolder(t, harness.Probe("notes"))
	repository.Commit()
	address := repository.ServeGit()
	for _, c := range []struct {
		cause   string
		request M
	}{
		{"data directory", M{"url": h.Home()}},
		{"no marketplace index", M{"url": t.TempDir()}},
		{"Cannot read", M{"url": "~/missing"}},
		{"absolute path", M{"url": "./plugins"}},
		{"absolute path", M{"url": "--upload-pack=true"}},
		{"absolute path", M{"url": "ext::true", "kind": "git"}},
		{"absolute path", M{"url": "ssh://-V/plugins.git"}},
		{"password or token", M{"url": "https://me:hunter2@git.example.com/plugins.git"}},
		{"password or token", M{"url": "https://market.example.com/catalog.json?token=hunter2"}},
		{"ref must be", M{"url": address, "ref": "--all"}},
		{"no such branch", M{"url": address, "ref": "missing"}},
		{"takes a ref", M{"url": harness.PluginFolder(t, harness.Probe("notes")).Dir, "ref": "main"}},
		{"redirects", M{"url": harness.ServeStreams(t, redirectTo(address+"/info/refs?service=git-upload-pack")) + "/moved.git"}},
	} {
		tryProvider(h, c.request).Says(t, "message", c.cause)
	}
	h.AssertNoLeak("hunter2")
	expectNoTemporaryFiles(t, h)

	h.Env = append(h.Env, "PATH="+t.TempDir())
	h.Restart()
	tryProvider(h, M{"url": address}).Says(t, "message", "needs git")
}

func TestAGitProviderInstallsTheCommitThatWasReadAlsoOffline(t *testing.T) {
	h := startWithoutProviders(t)
	const script = "// $Format:%H$ $Id$\n"
	repository := harness.PluginFolder(t, harness.Probe("notes").WithFile("extra.js", script))
	// The owner has this filter; the repository may not call on it.
	marker := filepath.Join(h.Home(), "filtered")
	harness.Must(t, os.WriteFile(filepath.Join(h.Home(), ".gitconfig"), []byte("[filter \"own\"]\nsmudge = touch "+marker+"\n"), 0o600))
	repository.Write(".gitattributes", "*.js filter=own export-subst ident eol=crlf\nghost.json export-ignore\n")
	harness.Must(t, os.Symlink(filepath.Join(h.Home(), ".gitconfig"), filepath.Join(repository.Dir, "plugins", "notes", "linked.txt")))
	repository.Commit()
	var offline atomic.Bool
	h.Net.Handle("github.com", func(w http.ResponseWriter, r *http.Request) {
		if offline.Load() || !strings.HasPrefix(r.URL.Path, "/team/plugins/") {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		repository.GitHandler()(w, r)
	})
	provider := h.AddProvider("team", "team/plugins").Expect(t, "kind", "git", "url", "https://github.com/team/plugins", "plugins", "1")

	repository.Put(probeAt("notes", "1.1.0"))
	repository.Commit()
	offline.Store(true)
	h.Restart()
	h.OK("POST", "/v1/market/refresh", M{}).Says(t, `providers.#(name=="team").error`, "503")
	h.MarketInstall(M{"id": "notes"}).Expect(t, "version", "1.0.0")
	expectEqual(t, "the file", strings.Join(installedFiles(t, h, "extra.js"), ""), script)
	expectEqual(t, "copies of the link", len(installedFiles(t, h, "linked.txt")), 0)
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("the filter ran")
	}

	offline.Store(false)
	h.OK("POST", "/v1/market/refresh", M{})
	snapshots := filepath.Join(h.Dir, "market-snapshots")
	harness.Must(t, os.RemoveAll(snapshots))
	h.MarketInstall(M{"id": "notes"}).Expect(t, "version", "1.1.0")
	h.OK("DELETE", "/v1/market/providers/"+provider.Text("id"), nil)
	if left, err := os.ReadDir(snapshots); err != nil || len(left) > 0 {
		t.Fatalf("left behind: %v (%v)", left, err)
	}
	expectNoTemporaryFiles(t, h)
}

func TestAGitProviderAtARef(t *testing.T) {
	h := startWithoutProviders(t)
	repository := harness.PluginFolder(t, harness.Probe("notes"))
	first := repository.Commit()
	repository.Git("tag", "--annotate", "--message=One", "v1")
	repository.Git("branch", "release/1")
	repository.Put(probeAt("notes", "2.0.0"))
	repository.Commit()
	address := repository.ServeGit()
	for _, c := range [][3]string{
		{address, "v1", "1.0.0"}, {address, "release/1", "1.0.0"}, {address, first, "1.0.0"}, {repository.Dir, "v1", "1.0.0"},
		{strings.TrimSuffix(address, ".git"), "", "2.0.0"},
	} {
		provider := h.OK("POST", "/v1/market/providers", M{"url": c[0], "ref": c[1]}).Expect(t, "kind", "git")
		h.Get("/v1/market/plugin?id=notes").Expect(t, "latestVersion", c[2])
		h.OK("DELETE", "/v1/market/providers/"+provider.Text("id"), nil)
	}
}

func TestAPrivateRepositoryTakesTheOwnersHelperOrSSH(t *testing.T) {
	h := startWithoutProviders(t)
	repository := harness.PluginFolder(t, harness.Probe("notes"))
	repository.Commit()
	h.Net.Handle("git.example.com", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		repository.GitHandler()(w, r)
	})
	const address = "https://git.example.com/plugins.git"
	tryProvider(h, M{"url": address}).Says(t, "message", "could not sign in", "credential helper")

	// This ssh serves the repository itself, and connects to nothing.
	config := "[credential]\nhelper = \"!f() { echo username=me; echo password=hunter2; }; f\"\n" +
		"[ssh]\nvariant = simple\n[core]\nsshCommand = \"f() { git upload-pack " + repository.Dir + "; }; f\"\n"
	harness.Must(t, os.WriteFile(filepath.Join(h.Home(), ".gitconfig"), []byte(config), 0o600))
	h.AddProvider("https", address).Expect(t, "plugins", "1")
	h.AddProvider("ssh", "git@git.example.com:team/plugins.git").Expect(t, "plugins", "1")
}
