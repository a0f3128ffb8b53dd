package migrations

import (
	"io/fs"
	"strconv"
	"strings"
)

// Latest returns the format of a database that has had every migration.
func Latest() int { return latestIn(Files) }

// Latest is the same for PostgreSQL.
func (p Postgres) Latest() int { return latestIn(p) }

func latestIn(files fs.ReadDirFS) int {
	entries, _ := files.ReadDir(".") // embedded, and sorted by name
	number, _, _ := strings.Cut(entries[len(entries)-1].Name(), "_")
	format, _ := strconv.Atoi(number)
	return format
}
