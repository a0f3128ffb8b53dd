package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data, on a little-endian processor.
const (
	callOffset         = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// x32Calls is where a second numbering of the same system calls begins on amd64.
const x32Calls = 1 << 30

func architecture() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

// assemble is used instead of the seccomp library, which gives another architecture's calls the
// default action. For a list of refusals that is to allow them all.
func assemble(list []refusal) []bpf.Instruction {
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	fail := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	program := []bpf.Instruction{
		load(architectureOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: architecture(), SkipTrue: 1}, fail(unix.ENOSYS),
		load(callOffset), bpf.JumpIf{Cond: bpf.JumpLessThan, Val: x32Calls, SkipTrue: 1}, fail(unix.ENOSYS),
	}
	for _, r := range list {
		// Each test that fails skips the rest of its refusal: three instructions a condition, and the return.
		rest := uint8(3*len(r.when) + 1)
		program = append(program, load(callOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: r.call, SkipFalse: rest})
		for _, c := range r.when {
			rest -= 3
			test := bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: c.value, SkipFalse: rest}
			if c.equal {
				test.Cond = bpf.JumpEqual
			}
			program = append(program, load(argumentsOffset+8*c.argument), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask}, test)
		}
		if r.errno == 0 {
			program = append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF})
		} else {
			program = append(program, fail(r.errno))
		}
	}
	return append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW})
}

// loadFilter binds the calling thread. It returns a listener if the flags ask for one.
func loadFilter(list []refusal, flags uintptr) (listener int, err error) {
	raw, err := bpf.Assemble(assemble(list))
	if err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}
