//go:build !linux

package sandbox

// ConfineSelf does nothing on this system. The caller runs unconfined by the OS, and is safe only
// as far as it gives untrusted code no way to do I/O.
func ConfineSelf(uint64) error { return nil }

// Available returns 0: only Linux has Landlock.
func Available() Landlock { return 0 }
