package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"plughost/domain/files"
)

// NativeData keeps the folders that native code uses directly. They are laid out as PluginData's
// are, but apart from them, since no quota can be kept on what the host does not write.
type NativeData struct {
	Dir string
	// Installations lists those that exist now.
	Installations func() []string
	// Cluster is the database of a node whose Dir is shared, and otherwise nil.
	Cluster *DB

	sweeping sync.Mutex
}

// Folder returns, having made it, one of the holder's folders.
func (d *NativeData) Folder(holder files.Holder, name string) (string, error) {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	if !slices.Contains(d.Installations(), holder.Installation) {
		return "", errUninstalled
	}
	folder := filepath.Join(d.Dir, dataFolder(holder), name)
	return folder, os.MkdirAll(folder, 0o700)
}

// Sweep erases the folders of every installation that is gone.
func (d *NativeData) Sweep() error {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	if d.Cluster != nil {
		return d.Cluster.eraseUninstalled(d.Dir)
	}
	entries, err := os.ReadDir(d.Dir)
	if isAbsent(err) {
		return nil
	}
	live := d.Installations()
	for _, entry := range entries {
		if !slices.Contains(live, entry.Name()) {
			err = errors.Join(err, Erase(filepath.Join(d.Dir, entry.Name())))
		}
	}
	return err
}

// Erase removes a folder even if a plugin has made parts of it read-only.
func Erase(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	parent, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer parent.Close()
	// What stays locked shows in the second attempt.
	_ = fs.WalkDir(parent.FS(), filepath.Base(dir), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = parent.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
