package harness

import (
	"encoding/base64"
	"os"
	"path/filepath"

	"plughost/e2e/harness/postgres"
)

const sharedDir = "shared"

// onPostgresIfAsked makes the host the one node of a cluster if E2E_POSTGRES is set, so that any test can be tried
// there. Those that open the SQLite file then fail.
func (h *Host) onPostgresIfAsked() {
	if os.Getenv("E2E_POSTGRES") != "" {
		h.storage = []string{
			"PLUGHOST_DATABASE_URL=" + postgres.Database(h.t), "PLUGHOST_SHARED_DIR=" + filepath.Join(h.home, sharedDir),
			"PLUGHOST_VAULT_KEY=" + base64.StdEncoding.EncodeToString(make([]byte, 32)),
		}
	}
}

// PackagesDir is where a host that Start made unpacks packages.
func (h *Host) PackagesDir() string {
	if h.storage == nil {
		return filepath.Join(h.Dir, "packages")
	}
	return filepath.Join(h.Dir, "package-cache")
}

// FilesDir is where it keeps plugins' data, media and the trash.
func (h *Host) FilesDir() string {
	if h.storage == nil {
		return h.Dir
	}
	return filepath.Join(h.home, sharedDir)
}
