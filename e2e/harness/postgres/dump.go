package postgres

import (
	"path/filepath"
	"testing"
)

// Dump returns all that a database holds, as pg_dump prints it: bytes are in hexadecimal.
func Dump(t testing.TB, url string) string {
	t.Helper()
	s, err := theSite()
	must(t, err)
	text, err := s.command(filepath.Join(s.programs, "pg_dump"), url).Output()
	must(t, err)
	return string(text)
}
