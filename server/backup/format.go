// Package backup writes a data directory to one encrypted file, and reads it back.
//
// The file is a tar archive inside age. It begins with the manifest and ends with the database. Between them come
// the publisher's key and the units: each package, each installation's files and each media file. A unit that
// comes again replaces its earlier copy.
package backup

import (
	"slices"
	"strings"

	"plughost/server/datadir"
)

const (
	// archiveFormat rises when an older version could not restore the archive.
	archiveFormat = 1
	manifestName  = "backup.json"
	// maxManifestBytes is far above the few hundred that it takes.
	maxManifestBytes = 64 << 10
	// bufferSize is age's chunk.
	bufferSize = 64 << 10
)

type manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	// Key is the master key, in base64.
	Key string `json:"key"`
	// DataDir lets links into it be pointed at the new one.
	DataDir string `json:"dataDir"`
}

// areas hold the units.
var areas = datadir.Areas

// nativeFolder returns what follows native-data/INSTALLATION/USER/ in a name, such as home/.npm, or "".
func nativeFolder(name string) string {
	if parts := strings.SplitN(name, "/", 4); len(parts) == 4 && parts[0] == datadir.NativeData {
		return parts[3]
	}
	return ""
}

// mayBeLink is true only inside the folders that native code writes. The host follows no link there, and does elsewhere.
func mayBeLink(name string) bool { return strings.Contains(nativeFolder(name), "/") }

// isCache is true for where npx, uvx and most other programs keep what they can download again.
func isCache(name string) bool {
	return slices.Contains([]string{"home/.cache", "home/.npm", "home/Library/Caches"}, nativeFolder(name))
}
