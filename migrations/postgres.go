package migrations

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

// firstPortable is the first migration that both databases run. PostgreSQL has a baseline for those before it.
const firstPortable = "00012"

//go:embed postgres/*.sql
var postgresOnly embed.FS

// Postgres holds PostgreSQL's migrations: its own, and the portable ones.
type Postgres struct{}

// Open implements fs.FS.
func (Postgres) Open(name string) (fs.File, error) {
	if file, err := postgresOnly.Open("postgres/" + name); err == nil {
		return file, nil
	}
	return Files.Open(name)
}

// ReadDir implements fs.ReadDirFS, for the one directory.
func (Postgres) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := Files.ReadDir(name)
	own, _ := postgresOnly.ReadDir("postgres") // embedded
	entries = append(slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() < firstPortable }), own...)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}
