package harness

import (
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// AssertNoLeak fails the test if a secret, plain or encoded, is in any response or event so far,
// in the log, or in any file of the data directory.
func (h *Host) AssertNoLeak(secrets ...string) {
	h.t.Helper()
	places := map[string]string{"a response or event": h.seen.String(), "the log": h.Log()}
	Must(h.t, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			places[path] = string(content)
		}
		return err
	}))
	for _, secret := range secrets {
		for _, form := range []string{secret, base64.RawStdEncoding.EncodeToString([]byte(secret)), hex.EncodeToString([]byte(secret))} {
			for place, text := range places {
				if strings.Contains(text, form) {
					h.t.Errorf("%q is in %s", secret, place)
				}
			}
		}
	}
}
