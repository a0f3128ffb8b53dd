// Package palette finds and runs plugins' commands.
package palette

// Palette is the command palette.
type Palette struct{}
