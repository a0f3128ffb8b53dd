package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// refusal fails a system call whose arguments meet every condition. With no errno it refers the call to a listener.
type refusal struct {
	call  uint32
	errno unix.Errno
	when  []condition
}

// condition compares some of the low 32 bits of an argument, which are all that the kernel reads of an int.
type condition struct {
	argument, mask, value uint32
	equal                 bool
}

const (
	allBits = 1<<32 - 1
	// socketKind leaves out the flags that share an argument with the type.
	socketKind = 0xf
	// fioSetOwn is FIOSETOWN, which x/sys lacks.
	fioSetOwn = 0x8901
	// setExtendedFlags is FS_IOC_FSSETXATTR, and ioPriorityOfProcess IOPRIO_WHO_PROCESS, which it also lacks.
	setExtendedFlags    = 0x401c5820
	ioPriorityOfProcess = 1
)

func is(argument, value uint32) condition    { return condition{argument, allBits, value, true} }
func isNot(argument, value uint32) condition { return condition{argument, allBits, value, false} }

// notSelf holds for a process id other than the caller's 0 and the program's own.
func notSelf(argument uint32) []condition {
	return []condition{isNot(argument, 0), isNot(argument, uint32(os.Getpid()))}
}

func refuse(call uint32, when ...condition) refusal { return refusal{call, unix.EPERM, when} }

// neverNeeded reach other processes or the user's keys, get round the filter, or widen the attack on the kernel.
var neverNeeded = []uint32{
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PROCESS_MADVISE, unix.SYS_PIDFD_GETFD, unix.SYS_KCMP,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_FANOTIFY_INIT,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG,
}

// attributeChanges escape Landlock, and set access lists. Programs expect file systems that lack them.
var attributeChanges = []uint32{
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
	unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR,
}

// flagChanges are ioctl commands that change a file which is open only to read. Landlock governs only a device's.
var flagChanges = []uint32{unix.FS_IOC_SETFLAGS, setExtendedFlags, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY}

// schedulingChanges name a process first, and work on any of the account's, the host included.
var schedulingChanges = []uint32{unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR}

func refusals(profile Profile) []refusal {
	var otherFamily []condition
	if profile.IP {
		// The C library asks netlink for the machine's addresses when it resolves a name.
		otherFamily = []condition{isNot(0, unix.AF_INET), isNot(0, unix.AF_INET6), isNot(0, unix.AF_NETLINK)}
	}
	if profile.Unix {
		otherFamily = append(otherFamily, isNot(0, unix.AF_UNIX))
	}
	list := []refusal{
		refuse(unix.SYS_SOCKET, otherFamily...),
		refuse(unix.SYS_SOCKET, is(0, unix.AF_NETLINK), isNot(2, unix.NETLINK_ROUTE)),
		refuse(unix.SYS_SOCKETPAIR, isNot(0, unix.AF_UNIX)),
		// One of a pair of datagram sockets can send to any address.
		refuse(unix.SYS_SOCKETPAIR, condition{1, socketKind, unix.SOCK_STREAM, false}, condition{1, socketKind, unix.SOCK_SEQPACKET, false}),
		// Lowering another process's limits is a way to kill it.
		refuse(unix.SYS_PRLIMIT64, isNot(0, 0)),
		refuse(unix.SYS_SETPRIORITY, isNot(0, unix.PRIO_PROCESS)), refuse(unix.SYS_SETPRIORITY, notSelf(1)...),
		refuse(unix.SYS_IOPRIO_SET, isNot(0, ioPriorityOfProcess)), refuse(unix.SYS_IOPRIO_SET, notSelf(1)...),
		// A listener of the program's own would come before a supervisor that has died.
		refuse(unix.SYS_SECCOMP, condition{1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0, false}),
		refuse(unix.SYS_CLONE, condition{0, unix.CLONE_NEWUSER, 0, false}),
		// A filter cannot read clone3's flags. Only ENOSYS makes the C library use clone instead.
		{call: unix.SYS_CLONE3, errno: unix.ENOSYS},
	}
	for _, call := range neverNeeded {
		list = append(list, refuse(call))
	}
	for _, call := range attributeChanges {
		list = append(list, refusal{call: call, errno: unix.EOPNOTSUPP})
	}
	for _, command := range flagChanges {
		list = append(list, refusal{unix.SYS_IOCTL, unix.EOPNOTSUPP, []condition{is(1, command)}})
	}
	for _, call := range schedulingChanges {
		list = append(list, refuse(call, notSelf(0)...))
	}
	if !profile.Landlock.ScopesSignals() {
		list = append(list, signalsToOthers()...)
	}
	return list
}

// signalsToOthers stands in for Landlock's scope, at the price that a program cannot signal its own children.
func signalsToOthers() []refusal {
	other := isNot(0, uint32(os.Getpid()))
	return []refusal{
		refuse(unix.SYS_KILL, other, isNot(0, 0), isNot(1, 0)), refuse(unix.SYS_TGKILL, other), refuse(unix.SYS_TKILL, other),
		refuse(unix.SYS_RT_SIGQUEUEINFO), refuse(unix.SYS_RT_TGSIGQUEUEINFO), refuse(unix.SYS_PIDFD_SEND_SIGNAL),
		// A descriptor's owner is sent signals too.
		refuse(unix.SYS_FCNTL, is(1, unix.F_SETOWN)), refuse(unix.SYS_FCNTL, is(1, unix.F_SETOWN_EX)),
		refuse(unix.SYS_IOCTL, is(1, fioSetOwn)), refuse(unix.SYS_IOCTL, is(1, unix.SIOCSPGRP)),
	}
}
