//go:build amd64 || arm64

package worker

import (
	"debug/elf"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The entries of the auxiliary vector that give the place and count of the program's headers.
const auxHeaders, auxHeaderCount = 3, 5

// unmapUsedCode gives up the pages of the program's code and constants, which come back from the page
// cache as they are needed. Initialising the host's packages has touched most of them, and a worker
// needs few again. They are shared, so this frees little, but the worker is no longer charged with them.
func unmapUsedCode() {
	vector, _ := unix.Auxv() // without it there are no segments
	aux := map[uintptr]uintptr{}
	for _, entry := range vector {
		aux[entry[0]] = entry[1]
	}
	var base uintptr
	for _, segment := range unsafe.Slice((*elf.Prog64)(unsafe.Add(nil, aux[auxHeaders])), aux[auxHeaderCount]) {
		switch kind := elf.ProgType(segment.Type); {
		case kind == elf.PT_PHDR: // ELF puts it before all that is loaded
			base = aux[auxHeaders] - uintptr(segment.Vaddr)
		case kind == elf.PT_LOAD && elf.ProgFlag(segment.Flags)&elf.PF_W == 0:
			// Only whole pages, since the segment beside it may be writable.
			inPage := uintptr(os.Getpagesize() - 1)
			start := base + uintptr(segment.Vaddr)
			from, to := (start+inPage)&^inPage, (start+uintptr(segment.Filesz))&^inPage
			if from < to {
				pages := unsafe.Slice((*byte)(unsafe.Add(nil, from)), to-from)
				_ = unix.Madvise(pages, unix.MADV_DONTNEED) // a refusal leaves them mapped
			}
		}
	}
}
