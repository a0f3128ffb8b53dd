// Package web holds the built console. The build is committed, so compiling the host needs no Node.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var dist embed.FS

// Files returns the console (index.html), the API reference (docs.html) and their assets.
func Files() fs.FS {
	files, err := fs.Sub(dist, "dist")
	if err != nil {
		panic(err) // Sub fails only on a malformed name.
	}
	return files
}
