package harness

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

//go:embed probe.js
var probeScript string

// The host names of the test plugins' stand-ins.
const (
	APIHost   = "api.example.com"
	AuthHost  = "auth.example.com"
	OtherHost = "other.example.com"
)

// Ghost is a test plugin: its manifest and its other files.
type Ghost struct {
	Manifest M
	Files    map[string]string
}

// Probe returns a plugin with the tools of probe.js that needs the given secrets, one of them by default.
func Probe(id string, secrets ...M) Ghost {
	var tools []M
	for _, name := range []string{"echo", "ran", "events", "fetch", "send", "origin", "run"} {
		tools = append(tools, M{"name": name, "description": "The " + name + " tool."})
	}
	network := M{"hosts": []string{APIHost, AuthHost, OtherHost}}
	if len(secrets) > 0 {
		network["secrets"] = secrets
	}
	return Ghost{
		Manifest: M{
			"schemaVersion": 3, "minCindyVersion": "0.1.91", "id": id, "name": "Probe " + id, "version": "1.0.0",
			"description": "A plugin for tests.", "entry": "main.js", "settingsHtml": "settings.html", "tools": tools, "network": network,
		},
		Files: map[string]string{"main.js": probeScript, "settings.html": "<!doctype html><title>Settings</title>"},
	}
}

// Key declares a pasted secret that goes to APIHost as a bearer token.
func Key(key string) M {
	return M{
		"key": key, "label": "Label of " + key, "hint": "Hint of " + key, "url": "https://example.com/keys",
		"inject": M{"header": "Authorization", "format": "Bearer {value}", "hosts": []string{APIHost}},
	}
}

// SignIn declares an OAuth credential of AuthHost for APIHost, with oauth laid over the usual settings.
func SignIn(key string, oauth M) M {
	secret := Key(key)
	settings := M{
		"authorizeUrl": "https://" + AuthHost + "/authorize", "tokenUrl": "https://" + AuthHost + "/token", "clientId": "built-in",
		"scopes": []string{"read", "write"}, "identity": M{"url": "https://" + AuthHost + "/me", "labelPath": "email"},
	}
	secret["source"], secret["oauth"] = "oauth", overlay(settings, oauth)
	return secret
}

func overlay(base, fields M) M {
	merged := maps.Clone(base)
	maps.Copy(merged, fields)
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

// With returns the plugin with manifest fields set, or removed where they are nil.
func (g Ghost) With(fields M) Ghost { return Ghost{overlay(g.Manifest, fields), g.Files} }

// WithFile returns the plugin with a file added or replaced.
func (g Ghost) WithFile(name, content string) Ghost {
	g.Files = maps.Clone(g.Files)
	g.Files[name] = content
	return g
}

// Requiring returns the plugin with explicit setup: all of the groups, and any one item of each.
func (g Ghost) Requiring(groups ...[]any) Ghost {
	requires := []M{}
	for _, group := range groups {
		requires = append(requires, M{"anyOf": group})
	}
	return g.With(M{"setup": M{"requires": requires}})
}

// AllFiles returns the package's files, the manifest among them.
func (g Ghost) AllFiles() map[string]string {
	name := "ghost.json"
	if g.Manifest["main"] != nil {
		name = "manifest.json"
	}
	files := map[string]string{name: string(encode(g.Manifest))}
	maps.Copy(files, g.Files)
	return files
}

// Folder writes the plugin to a new folder.
func (g Ghost) Folder(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range g.AllFiles() {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

// Zip archives files under exactly those names.
func Zip(t testing.TB, files map[string]string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := writer.Create(name)
		Must(t, err)
		_, err = entry.Write([]byte(files[name]))
		Must(t, err)
	}
	Must(t, writer.Close())
	return archive.Bytes()
}

// Upload takes an archive through both steps of an install, and returns the last reply.
func (h *Host) Upload(archive []byte) Reply {
	reply := h.Do("POST", "/v1/packages", archive)
	if reply.Text("errorCode") != "REVIEW_REQUIRED" {
		return reply
	}
	return h.Do("POST", "/v1/packages?digest="+reply.Text("review.digest"), archive)
}

// Install installs or updates a plugin that must be accepted.
func (h *Host) Install(g Ghost) Reply {
	h.t.Helper()
	reply := h.Upload(Zip(h.t, g.AllFiles()))
	reply.Expect(h.t, "id", g.Manifest["id"].(string))
	return reply
}

// SaveSecret saves a secret that must be accepted.
func (h *Host) SaveSecret(pluginID, key, value string) {
	h.t.Helper()
	h.OK("PUT", "/v1/plugins/"+pluginID+"/secrets/"+key, M{"value": value})
}
