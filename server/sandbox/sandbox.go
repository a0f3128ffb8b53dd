// Package sandbox takes away from a process what untrusted code must not have.
package sandbox

// Access is what a program may do at and below a path.
type Access uint8

// The kinds of access.
const (
	// Read includes running programs.
	Read Access = iota
	Write
	// Own is Write, with the Unix sockets there.
	Own
	// Connect is for one Unix socket.
	Connect
)

// Rule opens one path, which is absolute and passes through no link.
type Rule struct {
	Path   string
	Access Access
}

// Profile is all that a program and its descendants may reach.
type Profile struct {
	Rules []Rule
	// IP allows Internet sockets, and Unix allows Unix sockets other than pairs.
	IP, Unix bool
	// Landlock is the version of the kernel's interface to use.
	Landlock Landlock
}

// Landlock is a version of the kernel's Landlock interface, or 0 where there is none.
type Landlock int

// Confines reports whether files can be protected. Before Linux 6.2 any file could be truncated.
func (v Landlock) Confines() bool { return v >= 3 }

// ScopesSignals reports whether signals can be kept among a program's own processes, as from Linux 6.12.
func (v Landlock) ScopesSignals() bool { return v >= 6 }

// SelectsSockets reports whether one Unix socket can be allowed without allowing all.
func (v Landlock) SelectsSockets() bool { return v >= 9 }
