package harness

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// SHA256 returns a file's digest as a catalogue lists it.
func SHA256(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:])
}

// Catalog is a catalog.json and its packages. It is an http.Handler, so it can also stand behind a real host name.
type Catalog struct {
	// URL is that of the catalog.json on loopback.
	URL string

	t        testing.TB
	mu       sync.Mutex
	plugins  []M
	files    map[string][]byte
	handlers map[string]http.HandlerFunc
	requests []string
}

// ServeCatalog serves a catalogue with those plugins until the test ends.
func ServeCatalog(t testing.TB, plugins ...Ghost) *Catalog {
	c := &Catalog{t: t, plugins: []M{}, files: map[string][]byte{}, handlers: map[string]http.HandlerFunc{}}
	c.URL = ServeStreams(t, c) + "/catalog.json"
	for _, g := range plugins {
		c.Publish(g)
	}
	return c
}

// Publish adds or replaces a version, with fields laid over its listing. It returns the package's path on the server.
func (c *Catalog) Publish(g Ghost, fields ...M) (path string) {
	id := g.Manifest["id"].(string)
	path = c.PublishArchive(id, g.Manifest["version"].(string), Zip(c.t, g.AllFiles()), fields...)
	c.SetEntry(id, M{"name": g.Manifest["name"], "description": g.Manifest["description"]})
	return path
}

// PublishArchive is Publish for any bytes.
func (c *Catalog) PublishArchive(id, version string, archive []byte, fields ...M) (path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	path = "/packages/" + id + "-" + version + ".zip"
	c.files[path] = archive
	listed := M{"version": version, "publishedAt": "2026-01-02T03:04:05Z", "permissions": []string{}, "url": path[1:], "shasum": SHA256(archive), "sizeBytes": len(archive)}
	for _, more := range fields {
		listed = overlay(listed, more)
	}
	entry := c.plugins[c.entry(id)]
	entry["versions"] = append(slices.DeleteFunc(entry["versions"].([]M), func(v M) bool { return v["version"] == version }), listed)
	return path
}

func (c *Catalog) entry(id string) int {
	if i := slices.IndexFunc(c.plugins, func(p M) bool { return p["id"] == id }); i >= 0 {
		return i
	}
	c.plugins = append(c.plugins, M{"id": id, "name": id, "description": "", "author": "Tests", "versions": []M{}})
	return len(c.plugins) - 1
}

// SetEntry sets fields of a plugin, such as its i18n or categories, or removes those that are nil.
func (c *Catalog) SetEntry(id string, fields M) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.entry(id)
	c.plugins[i] = overlay(c.plugins[i], fields)
}

// SetVersion does so for a published version, as in M{"yanked": true}.
func (c *Catalog) SetVersion(id, version string, fields M) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.entry(id)
	versions := c.plugins[i]["versions"].([]M)
	at := slices.IndexFunc(versions, func(v M) bool { return v["version"] == version })
	versions[at] = overlay(versions[at], fields)
}

// Handle answers a path in place of the catalogue, or every path if it is "". A nil handler undoes that.
func (c *Catalog) Handle(path string, handler http.HandlerFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[path] = handler
}

// File returns what is served at a path.
func (c *Catalog) File(path string) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if strings.HasSuffix(path, "/catalog.json") {
		return encode(M{"schemaVersion": 2, "plugins": c.plugins})
	}
	return c.files[path[max(strings.LastIndex(path, "/packages/"), 0):]]
}

// Requests lists the paths that were asked for.
func (c *Catalog) Requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// ServeHTTP serves the catalogue under any prefix, with ETags.
func (c *Catalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	c.requests = append(c.requests, r.URL.Path)
	own, every := c.handlers[r.URL.Path], c.handlers[""]
	c.mu.Unlock()
	switch file := c.File(r.URL.Path); {
	case own != nil:
		own(w, r)
	case every != nil:
		every(w, r)
	case file == nil:
		http.NotFound(w, r)
	default:
		w.Header().Set("ETag", `"`+SHA256(file)+`"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
	}
}

// Save writes the catalogue and its packages to a new folder, and returns the path of its catalog.json.
func (c *Catalog) Save() string {
	folder := PluginFolder(c.t)
	folder.Write("catalog.json", string(c.File("/catalog.json")))
	c.mu.Lock()
	defer c.mu.Unlock()
	for path, archive := range c.files {
		folder.Write(path, string(archive))
	}
	return filepath.Join(folder.Dir, "catalog.json")
}

// Folder is a provider made of plugins' source folders. Commit makes it a git repository too.
type Folder struct {
	Dir string
	t   testing.TB
}

// PluginFolder returns a new folder with each plugin in plugins/<id>, and no index.
func PluginFolder(t testing.TB, plugins ...Ghost) *Folder {
	f := &Folder{Dir: t.TempDir(), t: t}
	for _, g := range plugins {
		f.Put(g)
	}
	return f
}

// Put adds or replaces a plugin.
func (f *Folder) Put(g Ghost) {
	place := "plugins/" + g.Manifest["id"].(string)
	Must(f.t, os.RemoveAll(filepath.Join(f.Dir, place)))
	for name, content := range g.AllFiles() {
		f.Write(place+"/"+name, content)
	}
}

// Write adds or replaces a file, with text or JSON.
func (f *Folder) Write(name string, content any) {
	path := filepath.Join(f.Dir, name)
	Must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(f.t, os.WriteFile(path, encode(content), 0o644))
}

// Git runs git in the folder, with nobody's configuration, and returns what it printed.
func (f *Folder) Git(args ...string) string {
	f.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Tests", "-c", "user.email=tests@example.com"}, args...)...)
	command.Dir, command.Env = f.Dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit records every file on the branch main, and returns the commit.
func (f *Folder) Commit() string {
	f.t.Helper()
	f.Git("init", "--quiet", "--template=", "--initial-branch=main")
	f.Git("add", "--all")
	f.Git("commit", "--quiet", "--message=Change")
	return f.Git("rev-parse", "HEAD")
}

// ServeGit serves the repository on loopback until the test ends, and returns its URL.
func (f *Folder) ServeGit() string { return ServeStreams(f.t, f.GitHandler()) + "/plugins.git" }

// GitHandler answers git's smart protocol for the repository at any path, for Internet.Handle.
func (f *Folder) GitHandler() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		command := exec.Command("git", "upload-pack", "--stateless-rpc", f.Dir)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_PROTOCOL=version=2"}
		command.Stdin, command.Stdout = r.Body, w
		w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
		if r.Method == http.MethodGet {
			command.Args = append(command.Args, "--advertise-refs")
			w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		}
		_ = command.Run() // git reports it to its client
	}
}
