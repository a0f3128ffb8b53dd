package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readRights  = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	writeRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
	// fileRights are those that the kernel accepts for what is not a folder.
	fileRights = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSResolveUnix
)

var rightsOf = [...]uint64{
	Read: readRights, Write: writeRights, Own: writeRights | ll.AccessFSResolveUnix, Connect: ll.AccessFSResolveUnix,
}

// governsDevices reports whether a device's ioctl commands can be refused, as from Linux 6.10.
func (v Landlock) governsDevices() bool { return v >= 5 }

// Available returns the kernel's version of Landlock, or 0 on a processor that there is no system call filter for.
func Available() Landlock {
	version, err := ll.LandlockGetABIVersion()
	if err != nil || architecture() == 0 {
		return 0
	}
	return Landlock(version)
}

// ConfineNextProgram confines the calling goroutine's thread, which must go on to replace the
// process with a program. Each process of that program may have about memory bytes of data.
// An ancestor must run ServeMetadata on the other end of the socket.
func ConfineNextProgram(profile Profile, memory uint64, socket int) error {
	runtime.LockOSThread()
	if err := limitResources(memory); err != nil {
		return err
	}
	if err := limitProgram(); err != nil {
		return fmt.Errorf("limit processes and files: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("give up new privileges: %w", err)
	}
	if err := referMetadata(profile, socket); err != nil {
		return fmt.Errorf("guard files' modes and dates: %w", err)
	}
	if err := restrictPaths(profile); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if _, err := loadFilter(refusals(profile), 0); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

// dropCapabilities binds the calling thread. A host that runs as root must not hand on root's powers.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// restrictPaths uses the system calls because the library's rules follow links, and its best effort may do nothing.
func restrictPaths(profile Profile) error {
	handled := ll.RulesetAttr{HandledAccessFS: writeRights | ll.AccessFSMakeChar | ll.AccessFSMakeBlock}
	if profile.Landlock.governsDevices() {
		handled.HandledAccessFS |= ll.AccessFSIoctlDev
	}
	if profile.Landlock.ScopesSignals() {
		handled.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if profile.Landlock.SelectsSockets() {
		handled.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	ruleset, err := ll.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	// Node reads its own memory use there.
	self := Rule{fmt.Sprint("/proc/", os.Getpid()), Read}
	for _, rule := range append(profile.Rules, self) {
		if err := allow(ruleset, rule.Path, rightsOf[rule.Access]&handled.HandledAccessFS); err != nil {
			return fmt.Errorf("%s: %w", rule.Path, err)
		}
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

// allow fails if a link has appeared in the path since it was judged.
func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	switch {
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		rights &= fileRights
	case rights == rightsOf[Connect]:
		return errors.New("it is no longer a socket")
	}
	if rights == 0 {
		return nil
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}
