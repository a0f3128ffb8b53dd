//go:build !linux

package quickpipe

import "os"

// Widen does nothing: only Linux lets a pipe be resized.
func Widen(*os.File) {}
