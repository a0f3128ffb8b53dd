package plugin

import (
	"errors"
	"io/fs"
	"runtime"
	"syscall"
)

// What a caller is told when the disk refuses a write. Neither names a path, since agents and plugins read them too.
var (
	ErrDiskFull = Errorf(CodeStorageFull,
		"The disk that holds plughost's data directory is full, or a quota is used up. Nothing saved before is lost; make room and try again.")
	ErrDiskReadOnly = Errorf(CodeStorageReadOnly,
		"plughost's data directory is read-only, or its account lacks permission for a part of it. Nothing saved before is lost; make it writable and try again.")
)

// DiskFault returns the coded error if err is, or was caused by, a full or read-only disk, and otherwise nil.
func DiskFault(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		if coded.Code == CodeStorageFull || coded.Code == CodeStorageReadOnly {
			return coded
		}
		return nil
	}
	_, ofPath := errors.AsType[*fs.PathError](err)
	switch errno, _ := errors.AsType[syscall.Errno](err); {
	case errno == syscall.ENOSPC, errno == syscall.EDQUOT, errno == syscall.EFBIG:
		return ErrDiskFull
	case runtime.GOOS == "windows" && (errno == windowsDiskFull || errno == windowsHandleDiskFull):
		return ErrDiskFull
	case errno == syscall.EROFS, ofPath && errno == syscall.EACCES && !isExec(err):
		return ErrDiskReadOnly
	}
	return nil
}

const windowsDiskFull, windowsHandleDiskFull = 112, 39

func isExec(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Op == "fork/exec"
}
