package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// caller is a thread that waits in a system call which changes a file's metadata.
type caller struct {
	thread    int
	arguments [6]uint64
	writable  []string
	// waiting is false once the thread's id may have passed to another.
	waiting func() bool
}

// target is a file as a system call names it: by a descriptor alone, or by the address of a path that starts there.
type target struct {
	descriptor int32
	path       uint64
	flags      uint32
}

func metadataCalls() map[uint32]func(caller) error {
	calls := map[uint32]func(caller) error{
		unix.SYS_FCHMOD:    func(c caller) error { return c.chmod(c.opened(), 1) },
		unix.SYS_FCHMODAT:  func(c caller) error { return c.chmod(c.at(0), 2) },
		unix.SYS_FCHMODAT2: func(c caller) error { return c.chmod(c.at(c.arguments[3]), 2) },
		unix.SYS_FCHOWN:    func(c caller) error { return c.chown(c.opened(), 1) },
		unix.SYS_FCHOWNAT:  func(c caller) error { return c.chown(c.at(c.arguments[4]), 2) },
		unix.SYS_UTIMENSAT: func(c caller) error { return c.touch(c.at(c.arguments[3]), 2, 1) },
	}
	addOlderCalls(calls)
	return calls
}

func (c caller) opened() target { return target{descriptor: int32(c.arguments[0])} }

func (c caller) at(flags uint64) target {
	return target{int32(c.arguments[0]), c.arguments[1], uint32(flags)}
}

// chmod, chown and touch take the position of the first argument that holds the new value.
func (c caller) chmod(file target, position int) error {
	return c.change(file, func(path string) error { return unix.Chmod(path, uint32(c.arguments[position])) })
}

func (c caller) chown(file target, position int) error {
	return c.change(file, func(path string) error {
		return unix.Chown(path, int(int32(c.arguments[position])), int(int32(c.arguments[position+1])))
	})
}

// touch reads two times, each as seconds and a fraction in units of that many nanoseconds. With a unit of 0 there are no fractions.
func (c caller) touch(file target, position int, unit int64) error {
	var times []unix.Timespec
	if address := c.arguments[position]; address != 0 {
		raw := make([]byte, 16+16*min(unit, 1))
		if err := c.read(address, raw); err != nil {
			return err
		}
		for one := range slices.Chunk(raw, len(raw)/2) {
			seconds, fraction := int64(binary.NativeEndian.Uint64(one)), int64(binary.NativeEndian.Uint64(one[len(one)-8:]))
			var time unix.Timespec
			setInteger(&time.Sec, seconds)
			setInteger(&time.Nsec, fraction*unit)
			times = append(times, time)
		}
	} else {
		// Whoever may write a file may date it now, and scripts touch a log that is set to this one.
		c.writable = append(slices.Clip(c.writable), os.DevNull)
	}
	return c.change(file, func(path string) error { return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0) })
}

// setInteger fills a field whose size depends on the processor.
func setInteger[T int32 | int64](field *T, value int64) { *field = T(value) }

// change judges and changes the file through one descriptor, so that nothing can take its place between the two.
func (c caller) change(file target, apply func(path string) error) error {
	descriptor, err := c.open(file)
	if err != nil {
		return err
	}
	defer unix.Close(descriptor)
	held := fmt.Sprint("/proc/self/fd/", descriptor)
	location, err := os.Readlink(held)
	if err != nil {
		return err
	}
	holds := func(path string) bool { return location == path || strings.HasPrefix(location, path+"/") }
	if !slices.ContainsFunc(c.writable, holds) || !c.waiting() {
		return unix.EPERM
	}
	return apply(held)
}

func (c caller) open(file target) (int, error) {
	if file.flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return 0, unix.EINVAL
	}
	path, err := c.text(file.path)
	switch {
	case err != nil:
		return 0, err
	case file.path == 0 && file.descriptor < 0:
		return 0, unix.EBADF
	case file.path != 0 && path == "" && file.flags&unix.AT_EMPTY_PATH == 0:
		return 0, unix.ENOENT
	}
	// The C library names a descriptor in this way, which here would mean one of the supervisor's.
	if number, err := strconv.ParseUint(strings.TrimPrefix(path, "/proc/self/fd/"), 10, 31); err == nil && path[0] == '/' {
		file.descriptor, path = int32(number), ""
	}
	start := fmt.Sprint("/proc/", c.thread, "/fd/", file.descriptor)
	if file.descriptor == unix.AT_FDCWD || strings.HasPrefix(path, "/") {
		start = fmt.Sprint("/proc/", c.thread, "/cwd")
	}
	base, err := unix.Open(start, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil || path == "" {
		return base, err
	}
	defer unix.Close(base)
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if file.flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(base, path, &how)
}

// text reads a C string a page at a time, since the page after its end may not exist.
func (c caller) text(address uint64) (string, error) {
	if address == 0 {
		return "", nil
	}
	var text []byte
	for size := uint64(os.Getpagesize()); len(text) < unix.PathMax; {
		piece := make([]byte, size-address%size)
		if err := c.read(address, piece); err != nil {
			return "", err
		}
		piece, _, ended := bytes.Cut(piece, []byte{0})
		if text, address = append(text, piece...), address+uint64(len(piece)); ended {
			return string(text), nil
		}
	}
	return "", unix.ENAMETOOLONG
}

func (c caller) read(address uint64, into []byte) error {
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	n, err := unix.ProcessVMReadv(c.thread, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	if err == nil && n < len(into) {
		return unix.EFAULT
	}
	return err
}
