package sandbox

import (
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

// verdict runs the filter as the kernel would, and returns the error that the call gets.
func verdict(t rapid.TB, profile Profile, architecture, call uint32, arguments ...uint32) unix.Errno {
	machine, err := bpf.NewVM(assemble(refusals(profile)))
	if err != nil {
		t.Fatal(err)
	}
	// This machine loads big-endian words.
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[callOffset:], call)
	binary.BigEndian.PutUint32(data[architectureOffset:], architecture)
	for i, argument := range arguments {
		binary.BigEndian.PutUint32(data[argumentsOffset+8*i:], argument)
	}
	result, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return unix.Errno(result & unix.SECCOMP_RET_DATA)
}

func TestTheFilterRefusesWhatGetsRoundIt(t *testing.T) {
	open := Profile{IP: true, Landlock: 9}
	for name, c := range map[string]struct {
		architecture, call uint32
		arguments          []uint32
		want               unix.Errno
	}{
		"read":            {architecture(), unix.SYS_READ, nil, 0},
		"32-bit calls":    {unix.AUDIT_ARCH_I386, unix.SYS_READ, nil, unix.ENOSYS},
		"x32 calls":       {architecture(), x32Calls | unix.SYS_SOCKET, nil, unix.ENOSYS},
		"io_uring":        {architecture(), unix.SYS_IO_URING_SETUP, nil, unix.EPERM},
		"ptrace":          {architecture(), unix.SYS_PTRACE, nil, unix.EPERM},
		"own limits":      {architecture(), unix.SYS_PRLIMIT64, []uint32{0}, 0},
		"others' limits":  {architecture(), unix.SYS_PRLIMIT64, []uint32{7}, unix.EPERM},
		"fork":            {architecture(), unix.SYS_CLONE, []uint32{uint32(unix.SIGCHLD)}, 0},
		"user namespace":  {architecture(), unix.SYS_CLONE, []uint32{unix.CLONE_NEWUSER | uint32(unix.SIGCHLD)}, unix.EPERM},
		"stream pair":     {architecture(), unix.SYS_SOCKETPAIR, []uint32{unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, 0},
		"datagram pair":   {architecture(), unix.SYS_SOCKETPAIR, []uint32{unix.AF_UNIX, unix.SOCK_DGRAM | unix.SOCK_CLOEXEC}, unix.EPERM},
		"raw pair":        {architecture(), unix.SYS_SOCKETPAIR, []uint32{unix.AF_UNIX, unix.SOCK_RAW}, unix.EPERM},
		"others' cores":   {architecture(), unix.SYS_SCHED_SETAFFINITY, []uint32{1}, unix.EPERM},
		"own cores":       {architecture(), unix.SYS_SCHED_SETAFFINITY, []uint32{0}, 0},
		"account's turn":  {architecture(), unix.SYS_SETPRIORITY, []uint32{unix.PRIO_USER, 0}, unix.EPERM},
		"a file's flags":  {architecture(), unix.SYS_IOCTL, []uint32{3, unix.FS_IOC_SETFLAGS}, unix.EOPNOTSUPP},
		"own listener":    {architecture(), unix.SYS_SECCOMP, []uint32{1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, unix.EPERM},
		"extended rights": {architecture(), unix.SYS_SETXATTR, nil, unix.EOPNOTSUPP},
	} {
		if got := verdict(t, open, c.architecture, c.call, c.arguments...); got != c.want {
			t.Errorf("%s: got error %d, want %d", name, got, c.want)
		}
	}
}

func TestOnlyGrantedSocketsCanBeMade(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		profile := Profile{IP: rapid.Bool().Draw(t, "ip"), Unix: rapid.Bool().Draw(t, "unix"), Landlock: Landlock(rapid.IntRange(3, 11).Draw(t, "abi"))}
		family, protocol := rapid.Uint32Range(0, 45).Draw(t, "family"), rapid.Uint32Range(0, 3).Draw(t, "protocol")
		internet := slices.Contains([]uint32{unix.AF_INET, unix.AF_INET6}, family) || (family == unix.AF_NETLINK && protocol == unix.NETLINK_ROUTE)
		want := (profile.IP && internet) || (profile.Unix && family == unix.AF_UNIX)
		if got := verdict(t, profile, architecture(), unix.SYS_SOCKET, family, unix.SOCK_STREAM, protocol) == 0; got != want {
			t.Fatalf("allowed: %v, want %v", got, want)
		}
	})
}
