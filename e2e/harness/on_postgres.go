package harness

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // for OpenDatabase
	"github.com/jmoiron/sqlx"
	_ "github.com/mattn/go-sqlite3" // for OpenDatabase

	"plughost/e2e/harness/postgres"
)

const (
	sharedDir  = "shared"
	urlSetting = "PLUGHOST_DATABASE_URL="
)

func postgresIsAsked() bool { return os.Getenv("E2E_POSTGRES") != "" }

// onPostgresIfAsked makes the host the one node of a cluster if E2E_POSTGRES is set, so that any test can be tried there.
func (h *Host) onPostgresIfAsked() {
	if postgresIsAsked() {
		h.storage = []string{
			urlSetting + postgres.Database(h.t), "PLUGHOST_SHARED_DIR=" + filepath.Join(h.home, sharedDir),
			"PLUGHOST_VAULT_KEY=" + base64.StdEncoding.EncodeToString(make([]byte, 32)),
		}
	}
}

// NeedsPersonalInstall skips, under E2E_POSTGRES, a test of what a node lacks or does otherwise.
func NeedsPersonalInstall(t testing.TB) {
	t.Helper()
	if postgresIsAsked() {
		t.Skip("it is about a personal install")
	}
}

// OpenDatabase goes behind the back of a host that Start made.
func (h *Host) OpenDatabase() *sqlx.DB {
	if h.storage == nil {
		return sqlx.MustOpen("sqlite3", filepath.Join(h.Dir, "plughost.db"))
	}
	return sqlx.MustOpen("pgx", strings.TrimPrefix(h.storage[0], urlSetting))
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

// SecretFiles names the files of its data directory that hold a secret.
func (h *Host) SecretFiles() []string {
	if h.storage == nil {
		return []string{"owner.token", "vault.key"}
	}
	return []string{"owner.token"}
}
