package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
	"plughost/migrations"
)

var writeStored = flag.Bool("write-stored", false, "add a data directory of the current format to testdata/stored")

const storedName = "testdata/stored/format-%d.zip"

func TestEveryStoredDataDirectoryStillWorks(t *testing.T) {
	t.Parallel()
	if *writeStored {
		writeStoredDirectory(t)
	}
	stored, _ := filepath.Glob("testdata/stored/*.zip")
	expectEqual(t, "whether there is a stored directory", len(stored) > 0, true)
	for _, path := range stored {
		t.Run(filepath.Base(path), func(t *testing.T) {
			h := unpackStored(t, path)
			serveAt(t, h)
			expectFurnished(t, h, string(readFile(t, h.Dir, furnishedToken)))

			var format int
			_, err := fmt.Sscanf(filepath.ToSlash(path), storedName, &format)
			harness.Must(t, err)
			_, err = os.Stat(filepath.Join(h.Dir, "before-upgrade", fmt.Sprintf("format-%05d.db", format)))
			expectEqual(t, "whether the database was copied first", err == nil, format < migrations.Latest())
		})
	}
}

func unpackStored(t *testing.T, path string) *harness.Host {
	archive, err := zip.OpenReader(path)
	harness.Must(t, err)
	defer archive.Close()
	h := harness.Unstarted(t)
	harness.Must(t, os.Mkdir(h.Dir, 0o700))
	harness.Must(t, os.CopyFS(h.Dir, archive))
	harness.Must(t, os.Chmod(filepath.Join(h.Dir, "vault.key"), 0o600))
	harness.Must(t, os.Chmod(filepath.Join(h.Dir, "plughost.db"), 0o600))
	return h
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	harness.Must(t, err)
	return content
}

func writeStoredDirectory(t *testing.T) {
	h := harness.Unstarted(t)
	harness.Must(t, os.Mkdir(h.Dir, 0o700))
	testKey := base64.StdEncoding.EncodeToString([]byte("a test key that protects nothing"))
	harness.Must(t, os.WriteFile(filepath.Join(h.Dir, "vault.key"), []byte(testKey+"\n"), 0o600))
	serveAt(t, h)
	harness.Must(t, os.WriteFile(filepath.Join(h.Dir, furnishedToken), []byte(furnish(t, h)), 0o600))
	h.Stop()
	for _, passing := range []string{"owner.token", "host.lock", "public.url", "tmp"} {
		harness.Must(t, os.RemoveAll(filepath.Join(h.Dir, passing)))
	}
	for name, content := range filesUnder(t, h.Dir) {
		expectEqual(t, "whether "+name+" names this machine's folders", strings.Contains(content, filepath.Dir(h.Home())), false)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	harness.Must(t, archive.AddFS(os.DirFS(h.Dir)))
	harness.Must(t, archive.Close())

	// One that has been committed is never written again.
	file, err := os.OpenFile(fmt.Sprintf(storedName, migrations.Latest()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	harness.Must(t, err)
	_, err = packed.WriteTo(file)
	harness.Must(t, err)
	harness.Must(t, file.Close())
}
