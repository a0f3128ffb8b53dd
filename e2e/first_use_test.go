package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

func TestAManifestEditedBetweenTheStartAndItsFirstUseGrantsNothing(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	manifest := filepath.Join(h.PackagesDir(), h.Get("/v1/plugins/p").Text("digest"), "ghost.json")
	h.Restart()
	harness.Must(t, os.WriteFile(manifest, []byte(probe("p", keyFor("token", otherHost)).AllFiles()["ghost.json"]), 0o600))
	h.Call("p", "fetch", M{"url": "https://" + otherHost}).Fails(t, 502, "GHOST_CRASHED").Says(t, "message", notExecuted)
	h.Get("/v1/plugins/p").Expect(t, "state", "load_error").Says(t, "error", "more than was approved")
}
