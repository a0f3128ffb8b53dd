package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"plughost/domain/plugin"
)

const (
	// ownSlack is the format's allowance for coarse file times.
	ownSlack = time.Second
	// openAttempts rides out a file that is replaced just as it is opened.
	openAttempts = 4
)

// Ledger remembers the files that a holder last wrote, and forgets the oldest. It goes with the installation.
type Ledger interface {
	NoteWrite(ctx context.Context, holder Holder, path string, modified time.Time) error
	// Written returns the file's time as of the holder's write, or the zero time.
	Written(ctx context.Context, holder Holder, path string) (time.Time, error)
	ForgetWrite(ctx context.Context, holder Holder, path string) error
}

// Trash keeps a copy of what plugins delete, and drops the oldest. It refuses a file that it could never hold.
type Trash interface {
	Keep(user plugin.UserID, path string, size int64, content io.Reader) error
}

func (s *Scoped) readable(ctx context.Context, on Occasion, path string) (target, error) {
	t, err := s.target(modeRead, path)
	if err == nil {
		_, err = t.findFile()
	}
	if err == nil {
		err = s.consent(ctx, on, t, false)
	}
	return t, err
}

// Locate returns the real path of a file that the plugin may read.
func (s *Scoped) Locate(ctx context.Context, on Occasion, path string) (string, error) {
	t, err := s.readable(ctx, on, path)
	return t.path, about(path, err)
}

// Open opens a file for reading, unless it has more than limit bytes.
func (s *Scoped) Open(ctx context.Context, on Occasion, path string, limit int64) (io.ReadCloser, error) {
	t, err := s.readable(ctx, on, path)
	if err != nil {
		return nil, about(path, err)
	}
	for attempt := 1; ; attempt++ {
		file, err := t.open(limit)
		if !errors.Is(err, errChanged) || attempt == openAttempts {
			return file, about(path, err)
		}
	}
}

func (t target) open(limit int64) (io.ReadCloser, error) {
	found, err := t.findFile()
	if err != nil {
		return nil, err
	}
	if found.info.Size() > limit {
		return nil, refuse(plugin.CodeTooLarge, "It is larger than %d MiB.", limit>>20)
	}
	file, err := t.openFile(found)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(file, found.info.Size()), file}, nil
}

// Write makes or replaces a file, whole or not at all, and the folders above it.
func (s *Scoped) Write(ctx context.Context, on Occasion, path string, content io.Reader) error {
	return about(path, s.write(ctx, on, path, content))
}

func (s *Scoped) write(ctx context.Context, on Occasion, path string, content io.Reader) error {
	t, err := s.target(modeWrite, path)
	if err != nil {
		return err
	}
	if old, err := os.Lstat(t.path); err == nil && old.IsDir() {
		return invalid("It is a folder, not a file.")
	}
	if err := CheckPath(t.relative); err != nil {
		return err
	}
	if err := s.consent(ctx, on, t, false); err != nil {
		return err
	}
	if err := t.replace(t.path, content); err != nil || !s.scope(modeDelete).Own {
		return err
	}
	written, err := os.Lstat(t.path)
	if err != nil {
		// Someone has removed it already.
		return nil
	}
	return s.service.Ledger.NoteWrite(ctx, s.holder, t.path, written.ModTime())
}

// Remove moves a file to the trash, or removes an empty folder.
func (s *Scoped) Remove(ctx context.Context, on Occasion, path string) error {
	return about(path, s.remove(ctx, on, path))
}

func (s *Scoped) remove(ctx context.Context, on Occasion, path string) error {
	t, err := s.target(modeDelete, path)
	if err != nil {
		return err
	}
	found, err := t.removable()
	if err != nil {
		return err
	}
	var written time.Time
	if t.Own {
		if written, err = s.service.Ledger.Written(ctx, s.holder, t.path); err != nil {
			return err
		}
	}
	own := !written.IsZero() && !found.info.IsDir() && found.info.ModTime().Sub(written).Abs() <= ownSlack
	if err := s.consent(ctx, on, t, own); err != nil {
		return err
	}
	if err := s.paceDelete(ctx, on, t); err != nil {
		return err
	}
	if err := s.discard(t, found); err != nil || written.IsZero() {
		return err
	}
	return s.service.Ledger.ForgetWrite(ctx, s.holder, t.path)
}

func (t target) removable() (place, error) {
	if t.path == t.root.path {
		return place{}, invalid("The root itself cannot be removed.")
	}
	if named, err := os.Lstat(t.named); err == nil && named.Mode()&fs.ModeSymlink != 0 {
		return place{}, invalid("It is a link. Only files and empty folders can be removed.")
	}
	found, err := t.find()
	if err != nil || !found.info.IsDir() {
		return found, err
	}
	folder, err := t.openFolder(found)
	if err != nil {
		return place{}, err
	}
	defer folder.Close()
	names, err := readNames(folder, 1)
	if len(names) > 0 {
		err = invalid("The folder is not empty.")
	}
	return found, err
}

// discard removes the very thing that was judged, once the trash has all of it.
func (s *Scoped) discard(t target, found place) error {
	if !found.info.IsDir() {
		file, err := t.openFile(found)
		if err != nil {
			return err
		}
		err = s.service.Trash.Keep(s.seat.User, found.path, found.info.Size(), io.LimitReader(file, found.info.Size()))
		if _ = file.Close(); err != nil {
			return err
		}
	}
	parent, err := t.enter(filepath.Dir(found.path), false)
	if err != nil {
		return err
	}
	defer parent.Close()
	name := filepath.Base(found.path)
	if now, err := parent.Lstat(name); err != nil || !unchanged(now, found.info) {
		return errChanged
	}
	return plainly(parent.Remove(name))
}
