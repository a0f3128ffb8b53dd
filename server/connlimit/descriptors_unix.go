//go:build unix

package connlimit

import (
	"math"
	"syscall"
)

// descriptorLimit is read each time, since an operator can change it under a running host.
func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxUint64
	}
	return limit.Cur
}
