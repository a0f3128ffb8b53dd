package migrations

import (
	"strconv"
	"strings"
)

// Latest returns the format of a database that has had every migration.
func Latest() int {
	entries, _ := Files.ReadDir(".") // embedded, and sorted by name
	number, _, _ := strings.Cut(entries[len(entries)-1].Name(), "_")
	format, _ := strconv.Atoi(number)
	return format
}
