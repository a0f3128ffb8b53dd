// Package examples holds the plugins that ship inside the binary.
package examples

import "embed"

// Files has one folder for each plugin, named after its id.
//
//go:embed hello github timer
var Files embed.FS
