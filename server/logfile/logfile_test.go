package logfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFullLogMovesAsideAndOnlyOneIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "host.log")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if Bound(os.Stderr, path) != os.Stderr {
		t.Error("another output was taken for the log")
	}
	log := Bound(file, path)
	for _, line := range []string{strings.Repeat("a", maxBytes), strings.Repeat("b", maxBytes), "c"} {
		if _, err := log.Write([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	_, _ = file.WriteString("panic")
	current, _ := os.ReadFile(path)
	previous, _ := os.ReadFile(path + ".1")
	if string(current) != "cpanic" || string(previous) != strings.Repeat("b", maxBytes) {
		t.Errorf("the log is %.20q, and the one before %.20q of %d bytes", current, previous, len(previous))
	}
}
