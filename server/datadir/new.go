package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Areas are the entries from which a start erases whatever the database does not name.
var Areas = []string{Packages, Media, PluginData, NativeData}

// CheckNew is for a directory with no database. It refuses one whose files a first start would erase: they are
// those of a database that is lost, or the folder is not plughost's at all.
func (d Dir) CheckNew() error {
	for _, area := range Areas {
		if d.hasFiles(area) {
			return fmt.Errorf("%s is missing or empty, and a new database would erase the files in %s; put the database back, "+
				"or use another --data-dir and restore a backup there if you have one", d.Path(Database), d.Path(area))
		}
	}
	// With the lock beside them, these are a host's, and none holds what a user would miss.
	for _, area := range []string{Temp, Trash, Catalogues, Snapshots} {
		if d.hasFiles(area) && !d.has(Lock) {
			return fmt.Errorf("%s is not a data directory, and a start would erase the files in %s; give --data-dir a folder of its own", d, d.Path(area))
		}
	}
	return nil
}

// MissingFolders returns the directory and its parents as far as they do not exist, innermost first.
func (d Dir) MissingFolders() (missing []string) {
	for folder := string(d); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	return missing
}

func (d Dir) has(entry string) bool {
	_, err := os.Lstat(d.Path(entry))
	return err == nil
}

func (d Dir) hasFiles(folder string) bool {
	entries, _ := os.ReadDir(d.Path(folder)) // what cannot be listed is not erased either
	return len(entries) > 0
}
