package sandbox

import (
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock does not govern a file's mode, owner or dates, and package managers cannot do without
// changing them. So a filter hands those calls to the program's supervisor, which makes each
// change itself if the file lies where the program may write. It never lets a call continue,
// since the program could change the path after it was judged (seccomp_unotify(2)).

// notification and answer are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id        uint64
	thread, _ uint32
	call, _   uint32
	_         uint64
	arguments [6]uint64
}

type answer struct {
	id    uint64
	_     int64
	errno int32
	_     uint32
}

// referMetadata sends the listener, and then the writable paths, on the socket to ServeMetadata.
// Where the system does not allow this the calls stay open, which the doctor's probe reports.
func referMetadata(profile Profile, socket int) error {
	// From level 2, Yama keeps even a parent from reading a call's path.
	if level, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); strings.ContainsAny(string(level), "23") {
		return nil
	}
	var referred []refusal
	for call := range metadataCalls() {
		referred = append(referred, refusal{call: call})
	}
	listener, err := loadFilter(referred, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EBUSY) { // A process can have one listener, and WSL or a container's manager may hold it.
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(listener)
	var writable []string
	for _, rule := range profile.Rules {
		if (rule.Access == Write || rule.Access == Own) && rule.Path != os.DevNull {
			writable = append(writable, rule.Path)
		}
	}
	paths, _ := json.Marshal(writable) // strings
	if err := unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0); err != nil {
		return err
	}
	_, err = unix.Write(socket, paths)
	return err
}

// ServeMetadata answers the calls of the descendant that was confined with the other end of the
// socket, and of all that it starts, until none is left. It uses up the goroutine's thread.
func ServeMetadata(socket *os.File) {
	listener, writable, err := receiveListener(socket)
	if err != nil {
		return
	}
	// Once it is closed, the calls fail.
	defer unix.Close(listener)
	runtime.LockOSThread()
	if dropCapabilities() != nil {
		return
	}
	calls := metadataCalls()
	for {
		waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(waiting, -1); err == nil && waiting[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue // a signal came first, to either side
		}
		reply := answer{id: n.id}
		c := caller{thread: int(n.thread), arguments: n.arguments, writable: writable, waiting: func() bool {
			return control(listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) == 0
		}}
		if err := calls[n.call](c); err != nil {
			errno := unix.EPERM
			errors.As(err, &errno)
			reply.errno = -int32(errno)
		}
		for control(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) == unix.EINTR {
			continue
		}
	}
}

func receiveListener(socket *os.File) (listener int, writable []string, err error) {
	defer socket.Close()
	rights := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(int(socket.Fd()), make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return 0, nil, errors.New("the program has no listener")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, nil, err
	}
	_ = json.NewDecoder(socket).Decode(&writable) // with none, every change is refused
	return descriptors[0], writable, nil
}

func control(listener int, request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(argument))
	return errno
}
