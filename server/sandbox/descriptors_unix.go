//go:build unix

package sandbox

import (
	"os"
	"strconv"
	"syscall"
)

// WithholdDescriptors keeps what this process inherited, as from a shell or a service manager, from
// the programs that it starts. Go marks only the files that it opens, and Landlock judges none that is already open.
func WithholdDescriptors() {
	entries, _ := os.ReadDir("/dev/fd") // without it nothing can be confined either
	for _, entry := range entries {
		if descriptor, _ := strconv.Atoi(entry.Name()); descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
}
