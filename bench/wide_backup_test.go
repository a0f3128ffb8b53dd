package bench

import (
	"os"
	"path/filepath"

	"filippo.io/age"

	"plughost/e2e/harness"
)

// backups uses an age key, since stretching a passphrase is slow on purpose.
func (w *wide) backups() {
	dir := w.b.TempDir()
	file, identityFile, restored := filepath.Join(dir, "backup"), filepath.Join(dir, "identity"), filepath.Join(dir, "restored")
	identity, err := age.GenerateX25519Identity()
	harness.Must(w.b, err)
	harness.Must(w.b, os.WriteFile(identityFile, []byte(identity.String()), 0o600))
	w.cli("backup "+file+" --recipient "+identity.Recipient().String(), "Backed up")
	w.cli("restore "+file+" --identity "+identityFile+" --data-dir "+restored, "Restored")
	w.cli("key rotate --data-dir "+restored, "Rotated")
}
