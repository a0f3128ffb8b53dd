package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"plughost/domain/plugin"
)

// maxAbsolutePath is Linux's limit on a path.
const maxAbsolutePath = 4096

var errChanged = refuse(plugin.CodeConflict, "It changed after it was checked.")

// place is a file or folder as it was when it was judged. Its path holds no link.
type place struct {
	path string
	info fs.FileInfo
}

// plainly words the system's failure without its path, which a plugin is not told.
func plainly(err error) error {
	if _, coded := errors.AsType[*plugin.Error](err); coded || err == nil {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(plugin.CodeNotFound, "It does not exist on the host's machine.")
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return invalid("The file system refused: %v.", err)
}

// locate finds what an absolute path leads to, unless that is protected.
func (g *guard) locate(path string) (place, error) {
	switch {
	case g.isClosed():
		return place{}, errMember
	case !filepath.IsAbs(path) || len(path) > maxAbsolutePath:
		return place{}, invalid("It must be an absolute path of at most %d bytes.", maxAbsolutePath)
	case strings.HasPrefix(path, `\\`):
		// Windows would sign in to that server just to look.
		return place{}, invalid("It must not be a network or device path.")
	case g.forbidsPath(filepath.Clean(path)):
		return place{}, errProtected
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return place{}, plainly(err)
	}
	parent, err := g.enter(filepath.Dir(resolved), false)
	if err != nil {
		return place{}, err
	}
	defer parent.Close()
	found := place{path: resolved}
	name, _ := filepath.Rel(filepath.Dir(resolved), resolved)
	switch found.info, err = parent.Lstat(name); {
	case err != nil:
		return place{}, plainly(err)
	case g.forbids(found):
		return place{}, errProtected
	case !found.info.IsDir() && !found.info.Mode().IsRegular():
		return place{}, invalid("It is neither a file nor a folder.")
	}
	return found, nil
}

func (g *guard) locateFolder(path string) (place, error) {
	found, err := g.locate(path)
	if err == nil && !found.info.IsDir() {
		err = invalid("It is not a folder.")
	}
	return found, err
}

// enter opens a folder one name at a time, following no link, so that what is open is what the path says.
func (g *guard) enter(path string, create bool) (*os.Root, error) {
	if g.isClosed() {
		return nil, errMember
	}
	at := filepath.VolumeName(path) + string(filepath.Separator)
	if g.home != "" && Within(g.home, path) {
		// The folders above the home directory need not be readable.
		at = g.home
	}
	folder, err := os.OpenRoot(at)
	if err != nil {
		return nil, plainly(err)
	}
	relative, _ := filepath.Rel(at, path)
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		at = filepath.Join(at, name)
		next, err := g.step(folder, name, at, create)
		_ = folder.Close()
		if err != nil {
			return nil, err
		}
		folder = next
	}
	return folder, nil
}

// step opens the folder of that name in parent, which has that path.
func (g *guard) step(parent *os.Root, name, path string, create bool) (*os.Root, error) {
	if create {
		if err := parent.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, plainly(err)
		}
	}
	named, err := parent.Lstat(name)
	switch {
	case err != nil:
		return nil, plainly(err)
	case g.forbids(place{path, named}):
		return nil, errProtected
	case !named.IsDir():
		return nil, invalid("A link or a file stands where a folder should be.")
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return nil, plainly(err)
	}
	return sameFolder(folder, named)
}

func sameFolder(folder *os.Root, judged fs.FileInfo) (*os.Root, error) {
	if opened, err := folder.Stat("."); err != nil || !os.SameFile(opened, judged) {
		_ = folder.Close()
		return nil, errChanged
	}
	return folder, nil
}

// openFolder opens the very folder that was judged.
func (g *guard) openFolder(p place) (*os.Root, error) {
	folder, err := g.enter(p.path, false)
	if err != nil {
		return nil, err
	}
	return sameFolder(folder, p.info)
}

// openFile opens the very file that was judged, unless it has been written to since.
func (g *guard) openFile(p place) (*os.File, error) {
	folder, err := g.enter(filepath.Dir(p.path), false)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	// A pipe put in its place must not block the host.
	file, err := folder.OpenFile(filepath.Base(p.path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, plainly(err)
	}
	now, err := file.Stat()
	if err != nil || !unchanged(now, p.info) {
		_ = file.Close()
		return nil, errChanged
	}
	return file, nil
}

func unchanged(now, judged fs.FileInfo) bool {
	return os.SameFile(now, judged) && now.Size() == judged.Size() && now.ModTime().Equal(judged.ModTime())
}

// Staged is a whole file under a temporary name, so that its real name never shows a part of it.
type Staged struct {
	Size   int64
	folder *os.Root
	name   string
}

// Stage writes content into folder. Discard must follow, unless it fails.
func Stage(folder *os.Root, content io.Reader, mode fs.FileMode) (*Staged, error) {
	staged := &Staged{folder: folder, name: ".plughost-" + rand.Text() + ".part"}
	file, err := folder.OpenFile(staged.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, plainly(err)
	}
	if staged.Size, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		staged.Discard()
		return nil, plainly(err)
	}
	return staged, nil
}

// Commit gives the file its name, in place of whatever has it.
func (s *Staged) Commit(name string) error { return plainly(s.folder.Rename(s.name, name)) }

// Discard deletes the file unless it was committed.
func (s *Staged) Discard() { _ = s.folder.Remove(s.name) }
