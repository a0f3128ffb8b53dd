package backup

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"plughost/domain/files"
	"plughost/server/datadir"
)

// syncers wait for the disk at once, so that thousands of small files share their waits.
const syncers = 16

// unpacker writes an archive's entries under one folder, and nowhere else.
type unpacker struct {
	root *os.Root
	// from and to are the data directory that was backed up, and the one that will be.
	from, to string
	note     func(string)
	// folders holds those of the current unit, and whether each was made. Nothing is written elsewhere, and so nothing through a link.
	folders map[string]bool
	syncs   errgroup.Group
}

func (u *unpacker) unpackAll(archive *tar.Reader) (err error) {
	u.syncs.SetLimit(syncers)
	defer func() { err = errors.Join(err, u.syncs.Wait()) }()
	for _, area := range append([]string{datadir.Temp}, areas...) {
		if err := u.root.Mkdir(area, 0o700); err != nil {
			return err
		}
	}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return damaged(err)
		}
		if err := u.admit(header); err != nil {
			return err
		}
		if err := u.unpackOrLeaveOut(header, archive); err != nil {
			return err
		}
	}
	u.syncFolders()
	for _, area := range areas {
		u.syncFolder(area)
	}
	return nil
}

// syncFolders ends the current unit.
func (u *unpacker) syncFolders() {
	for folder, made := range u.folders {
		if made {
			u.syncFolder(folder)
		}
	}
	u.folders = map[string]bool{}
}

// syncFolder goes through the root, since native code can nest folders deeper than an absolute path may be long.
func (u *unpacker) syncFolder(name string) {
	u.syncs.Go(func() error {
		if folder, err := u.root.Open(name); err == nil {
			_, _ = folder.Sync(), folder.Close() // Windows cannot sync one
		}
		return nil
	})
}

// unpackOrLeaveOut passes over a name of native code's that this file system cannot hold, such as two that differ only
// in case. One plugin's files must not cost the owner every credential.
func (u *unpacker) unpackOrLeaveOut(header *tar.Header, content io.Reader) (err error) {
	name := header.Name
	made, listed := u.folders[path.Dir(name)]
	if leftOut := listed && !made; !leftOut {
		err = u.unpack(header, content)
		made = err == nil
	}
	if header.Typeflag == tar.TypeDir {
		u.folders[name] = made
	}
	if nativeFolder(name) != "" && (errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EILSEQ)) {
		u.note(fmt.Sprintf("Left out %q, since this file system cannot hold its name.", name))
		return nil
	}
	return err
}

// admit refuses an entry that no backup would hold.
func (u *unpacker) admit(header *tar.Header) error {
	name, kind := header.Name, header.Typeflag
	plain := filepath.IsLocal(name) && path.Clean(name) == name && filepath.ToSlash(name) == name
	_, inUnit := u.folders[path.Dir(name)]
	switch {
	case !plain, kind != tar.TypeReg && kind != tar.TypeDir && (kind != tar.TypeSymlink || !mayBeLink(name)):
	case name == datadir.Database || name == datadir.PublisherKey:
		if kind == tar.TypeReg {
			return nil
		}
	case slices.Contains(areas, path.Dir(name)):
		u.syncFolders()
		if _, err := u.root.Lstat(name); err != nil {
			return nil
		}
		return errors.Join(u.syncs.Wait(), u.root.RemoveAll(name))
	case inUnit:
		return nil
	}
	return fmt.Errorf("the backup holds %.200q, which has no place in a data directory", name)
}

func (u *unpacker) unpack(header *tar.Header, content io.Reader) error {
	name := header.Name
	switch header.Typeflag {
	case tar.TypeDir:
		return u.root.Mkdir(name, 0o700)
	case tar.TypeSymlink:
		target := header.Linkname
		if relative, err := filepath.Rel(u.from, target); err == nil && files.Within(u.from, target) {
			target = filepath.Join(u.to, relative)
		}
		// Windows lets few accounts make links.
		if err := u.root.Symlink(target, name); err != nil {
			u.note(fmt.Sprintf("Left out the link %q: %v.", name, err))
		}
		return nil
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(0o600|header.Mode&0o100))
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, archived{content}); err != nil {
		return errors.Join(err, file.Close())
	}
	u.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return u.root.Chtimes(name, time.Time{}, header.ModTime)
}

// archived tells a fault of the archive from one of the disk that it is copied to.
type archived struct{ io.Reader }

func (r archived) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}
