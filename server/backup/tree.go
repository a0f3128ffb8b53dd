package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// maxNameBytes is Linux's PATH_MAX. It bounds how deep a plugin can lead the walk.
const maxNameBytes = 4096

var errSwapped = errors.New("it was replaced while it was being read")

// packer adds files that plugins may be changing. It follows no link, and opens only what it has seen to be a file or a folder.
type packer struct {
	ctx     context.Context
	archive *tar.Writer
	note    func(string)
}

// leaveOut passes over what cannot be read. A plugin can make such things, and must not be able to stop every backup.
func (p *packer) leaveOut(name string, why error) error {
	switch {
	case errors.Is(why, fs.ErrNotExist):
	case nativeFolder(name) == "":
		return fmt.Errorf("read %s: %w", name, why)
	default:
		p.note(fmt.Sprintf("Left out %q: %v.", name, why))
	}
	return nil
}

// add writes the entry of parent that has the archive's name, and all below it. An entry that is gone is no error.
func (p *packer) add(parent *os.Root, name string) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	info, err := parent.Lstat(path.Base(name))
	switch {
	case err != nil:
		return p.leaveOut(name, err)
	case len(name) > maxNameBytes:
		return p.leaveOut(name, errors.New("its path is too long"))
	case isCache(name):
		return nil
	case info.IsDir():
		return p.addFolder(parent, name, info)
	case info.Mode().IsRegular():
		return p.addFile(parent, name, info)
	case info.Mode()&fs.ModeSymlink != 0 && mayBeLink(name):
		target, err := parent.Readlink(path.Base(name))
		if err != nil {
			return p.leaveOut(name, err)
		}
		return p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o700})
	}
	p.note(fmt.Sprintf("Left out %q: it is neither a file nor a folder.", name))
	return nil
}

func (p *packer) addFolder(parent *os.Root, name string, seen fs.FileInfo) error {
	// With the dot, a pipe that has taken the folder's place is refused and not waited on.
	folder, err := parent.OpenRoot(path.Base(name) + "/.")
	if err != nil {
		return p.leaveOut(name, err)
	}
	defer folder.Close()
	if opened, err := folder.Stat("."); err != nil || !os.SameFile(seen, opened) {
		// The folder that was seen is gone.
		return p.leaveOut(name, cmp.Or(err, fs.ErrNotExist))
	}
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return p.leaveOut(name, err)
	}
	if err := p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o700, ModTime: seen.ModTime()}); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := p.add(folder, name+"/"+entry.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) addFile(parent *os.Root, name string, seen fs.FileInfo) error {
	file, info, err := openSeen(parent, path.Base(name), seen)
	if err != nil {
		return p.leaveOut(name, err)
	}
	defer file.Close()
	if err := p.copy(file, name, info); err != nil {
		return err
	}
	if after, err := file.Stat(); err != nil || after.Size() != info.Size() || !after.ModTime().Equal(info.ModTime()) {
		p.note(fmt.Sprintf("%q changed while it was being copied. For an exact copy, disable its plugin first.", name))
	}
	return nil
}

// maxReopenings outlasts a file that is saved, by renaming another over it, as fast as a disk allows.
const maxReopenings = 100

// openSeen opens the regular file that has the name, and never one that a link leads to.
func openSeen(parent *os.Root, base string, seen fs.FileInfo) (*os.File, fs.FileInfo, error) {
	for range maxReopenings {
		file, err := parent.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, nil, err
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && os.SameFile(seen, info) {
			return file, info, nil
		}
		_ = file.Close()
		if seen, err = parent.Lstat(base); err != nil {
			return nil, nil, err
		} else if !seen.Mode().IsRegular() {
			break
		}
	}
	return nil, nil, errSwapped
}

// copy writes as many bytes as the file had, with zeros for those that it has lost since.
func (p *packer) copy(file io.Reader, name string, info fs.FileInfo) error {
	header := &tar.Header{Name: name, Size: info.Size(), Mode: int64(0o600 | info.Mode()&0o100), ModTime: info.ModTime(), Format: tar.FormatPAX}
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.CopyN(p.archive, interruptible{p.ctx, io.MultiReader(file, zeros{})}, info.Size())
	return err
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
