package sandbox

import "golang.org/x/sys/unix"

// addOlderCalls adds those that later processors were never given.
func addOlderCalls(calls map[uint32]func(caller) error) {
	const microsecond = 1000
	named := func(c caller, flags uint32) target { return target{unix.AT_FDCWD, c.arguments[0], flags} }
	calls[unix.SYS_CHMOD] = func(c caller) error { return c.chmod(named(c, 0), 1) }
	calls[unix.SYS_CHOWN] = func(c caller) error { return c.chown(named(c, 0), 1) }
	calls[unix.SYS_LCHOWN] = func(c caller) error { return c.chown(named(c, unix.AT_SYMLINK_NOFOLLOW), 1) }
	calls[unix.SYS_UTIME] = func(c caller) error { return c.touch(named(c, 0), 1, 0) }
	calls[unix.SYS_UTIMES] = func(c caller) error { return c.touch(named(c, 0), 1, microsecond) }
	calls[unix.SYS_FUTIMESAT] = func(c caller) error { return c.touch(c.at(0), 2, microsecond) }
}
