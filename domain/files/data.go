package files

import (
	"io"

	"plughost/domain/plugin"
)

// The format's limits on a plugin's private files.
const (
	MaxDataBytes = 256 << 20
	MaxDataFiles = 2000
)

// The ways in which a DataStore refuses.
var (
	ErrNoData   = plugin.Errorf(plugin.CodeNotFound, "There is no such file.")
	ErrDataPath = plugin.Errorf(plugin.CodeInvalidRequest, "That path is a folder, or leads through a file.")
	ErrDataFull = plugin.Errorf(plugin.CodeTooLarge, "A plugin may keep at most %d files and %d MiB.", MaxDataFiles, MaxDataBytes>>20)
)

// DataEntry is one of a plugin's private files.
type DataEntry struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	// Modified is in milliseconds since 1970.
	Modified int64 `json:"mtime"`
}

// DataStore keeps each holder's private files, within the limits, until the plugin is uninstalled.
// Paths have passed CheckPath. A write is atomic, and any of these may run at once.
type DataStore interface {
	Write(holder Holder, path string, content []byte) error
	Open(holder Holder, path string) (io.ReadCloser, error)
	// List returns, sorted, the files at and below path, which is empty for all.
	List(holder Holder, path string) ([]DataEntry, error)
	Delete(holder Holder, path string) (existed bool, err error)
}
