package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

// It downloads a package, through the npm registry and certificates that the test itself has.
func TestRealNpmServerRunsFromARegistrysEntry(t *testing.T) {
	tools := realCheckout(t, "PLUGHOST_REAL_LAUNCHERS", "a bin folder with npx and uvx")
	h := start(t)
	addRegistry(t, h, M{"name": listedName, "version": "1.0.0", "packages": []M{{
		"registryType": "npm", "identifier": "@modelcontextprotocol/server-memory", "version": "2025.4.25", "transport": M{"type": "stdio"},
	}}})
	h.Env = []string{"PATH=" + tools + string(os.PathListSeparator) + os.Getenv("PATH")}
	if index := os.Getenv("npm_config_registry"); index != "" {
		// An entry may not choose the index, but the owner's own npx may.
		own := t.TempDir()
		script := fmt.Sprintf("#!/bin/sh\nexec %q --registry %q \"$@\"\n", filepath.Join(tools, "npx"), index)
		harness.Must(t, os.WriteFile(filepath.Join(own, "npx"), []byte(script), 0o700))
		h.Env = []string{"PLUGHOST_SERVER_PATH=" + own + string(os.PathListSeparator) + tools}
	}
	for _, name := range []string{"HTTPS_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
		h.Env = append(h.Env, name+"="+os.Getenv(name))
	}
	h.Restart()
	id := installListed(t, h)
	h.Call(id, "create_entities", M{"entities": []M{{"name": "Ada", "entityType": "person", "observations": []string{}}}}).Expect(t, "ok", "true")
	h.Call(id, "read_graph", M{}).Says(t, toolText, "Ada")
}
