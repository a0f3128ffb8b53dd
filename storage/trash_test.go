package storage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/domain/plugin"
)

func TestTheTrashDropsItsOldestFiles(t *testing.T) {
	trash := &Trash{dir: t.TempDir(), maxBytes: 10, maxFiles: 3}
	for _, step := range []struct{ content, outcome, kept string }{
		{"a", "ok", "a"}, {"b", "ok", "a b"}, {"c", "ok", "a b c"}, {"d", "ok", "b c d"},
		{"123456789", "ok", "d 123456789"}, {"12345678901", "TOO_LARGE", "d 123456789"},
	} {
		err := trash.Keep("ann", "/work/file", int64(len(step.content)), strings.NewReader(step.content))
		paths, _ := filepath.Glob(filepath.Join(trash.dir, "ann", "*", "content"))
		var kept []string
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			kept = append(kept, string(content))
		}
		if plugin.OutcomeOf(err) != step.outcome || strings.Join(kept, " ") != step.kept {
			t.Fatalf("after %q: %v, and the trash has %q", step.content, err, kept)
		}
	}
}
