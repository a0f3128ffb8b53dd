//go:build !linux

package sandbox

import "errors"

// ConfineNextProgram fails on this system.
func ConfineNextProgram(Profile, uint64) error { return errors.ErrUnsupported }
