package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const wheelServer = `import json, sys
def main():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "tools": [{"name": "where", "inputSchema": {"type": "object"}}]}
            if request["method"] == "tools/call":
                result = {"content": [{"type": "text", "text": __file__}]}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
`

// The npx half downloads a package, through the registry and certificates that the test itself has.
func TestRealLaunchersWorkUnderTheDefaultProfile(t *testing.T) {
	tools := realCheckout(t, "PLUGHOST_REAL_LAUNCHERS", "a bin folder with npx and uvx")
	h := start(t)
	h.Env = []string{"PATH=" + tools + string(os.PathListSeparator) + os.Getenv("PATH")}
	for _, name := range []string{"HTTPS_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
		h.Env = append(h.Env, name+"="+os.Getenv(name))
	}
	h.Restart()
	t.Run("npx", func(t *testing.T) {
		folder := filepath.Dir(upstreamScript(t, filepath.Join(t.TempDir(), "note.txt"), "a note"))
		entry := M{"command": "npx", "args": []string{"-y", "@modelcontextprotocol/server-filesystem", folder}}
		if registry := os.Getenv("npm_config_registry"); registry != "" {
			entry["env"] = M{"npm_config_registry": registry}
		}
		h.InstallServer("files", entry)
		h.Call("files", "read_text_file", M{"path": filepath.Join(folder, "note.txt")}).Expect(t, toolText, "a note")
	})
	t.Run("uvx", func(t *testing.T) {
		wheel := upstreamScript(t, filepath.Join(t.TempDir(), "where-1.0-py3-none-any.whl"), string(harness.Zip(t, map[string]string{
			"where.py":                             wheelServer,
			"where-1.0.dist-info/METADATA":         "Metadata-Version: 2.1\nName: where\nVersion: 1.0\n",
			"where-1.0.dist-info/WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"where-1.0.dist-info/entry_points.txt": "[console_scripts]\nwhere = where:main\n",
			"where-1.0.dist-info/RECORD":           "",
		})))
		h.InstallServer("where", M{"command": "uvx", "args": []string{"--offline", "--from", wheel, "where"}})
		reply := h.Call("where", "where", nil).Expect(t, "ok", "true")
		expectEqual(t, "that its cache is in its own home", strings.HasPrefix(reply.Text(toolText), h.Dir), true)
	})
	for _, cache := range []string{".npm", ".cache"} {
		if _, err := os.Stat(filepath.Join(h.Home(), cache)); err == nil {
			t.Errorf("%s is in the user's home", cache)
		}
	}
}
