package sandbox

import (
	"os"
	"runtime"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

// runtimeSyscalls is what the Go runtime, C threads and the race detector need once started.
// Every name exists on both amd64 and arm64.
var runtimeSyscalls = []string{
	"read", "write", "futex", "close", "exit", "exit_group",
	"mmap", "munmap", "mremap", "mprotect", "madvise", "brk",
	"nanosleep", "clock_nanosleep", "clock_gettime", "gettimeofday", "restart_syscall",
	"epoll_create1", "epoll_ctl", "epoll_pwait", "eventfd2",
	"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "tgkill",
	"sched_yield", "sched_getaffinity", "set_robust_list", "rseq",
	"getpid", "gettid", "getrandom",
}

// restrictSyscalls loads two filters because each may test arguments only in its last rule: when
// such a test fails, the library compares the next rule with the argument, not the syscall number.
func restrictSyscalls() error {
	signalsToSelf := seccomp.Policy{
		DefaultAction: seccomp.ActionAllow,
		Syscalls: []seccomp.SyscallGroup{
			whenFirstArgument("tgkill", seccomp.NotEqual, uint64(os.Getpid()), seccomp.ActionErrno),
		},
	}
	allowList := seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			{Names: runtimeSyscalls, Action: seccomp.ActionAllow},
			// A filter cannot read clone3's flags. Only ENOSYS makes the C library use clone instead.
			{Names: []string{"clone3"}, Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS)},
			whenFirstArgument("clone", seccomp.BitsSet, unix.CLONE_THREAD, seccomp.ActionAllow),
		},
	}

	// no_new_privs belongs to a thread, and must be set on the one that loads the filter.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, policy := range []seccomp.Policy{signalsToSelf, allowList} {
		filter := seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy}
		if err := seccomp.LoadFilter(filter); err != nil {
			return err
		}
	}
	return nil
}

func whenFirstArgument(syscall string, op seccomp.Operation, value uint64, action seccomp.Action) seccomp.SyscallGroup {
	return seccomp.SyscallGroup{
		Action: action,
		NamesWithCondtions: []seccomp.NameWithConditions{
			{Name: syscall, Conditions: seccomp.ArgumentConditions{{Argument: 0, Operation: op, Value: value}}},
		},
	}
}
