package storage

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"plughost/domain/files"
)

// PluginData implements files.DataStore with a folder for each installation and user.
type PluginData struct {
	root *os.Root
	// installations lists those that exist now.
	installations func() []string
	// cluster is the database of a node whose directory is shared, and otherwise nil.
	cluster *DB
	// sweeping keeps a plugin that is being stopped from writing behind Sweep's back.
	sweeping sync.RWMutex

	mu    sync.Mutex
	areas map[files.Holder]*dataArea
}

// dataArea is one holder's usage, counted at its first change.
type dataArea struct {
	sync.Mutex
	counted bool
	files   int
	bytes   int64
	// turn is that of this node's last change, in a cluster.
	turn int64
}

// OpenPluginData returns the store in dir, swept.
func OpenPluginData(dir string, installations func() []string, cluster *DB) (*PluginData, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	d := &PluginData{root: root, installations: installations, cluster: cluster, areas: map[files.Holder]*dataArea{}}
	return d, d.Sweep()
}

// Close ends all use of the store.
func (d *PluginData) Close() error { return d.root.Close() }

// Sweep erases the files of every installation that is gone.
func (d *PluginData) Sweep() error {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	live := d.installations()
	maps.DeleteFunc(d.areas, func(holder files.Holder, _ *dataArea) bool { return !slices.Contains(live, holder.Installation) })
	if d.cluster != nil {
		return d.cluster.eraseUninstalled(d.root.Name())
	}
	return retain(d.root.Name(), live)
}

// dataFolder spells the user in hex, since an id may hold anything.
func dataFolder(holder files.Holder) string {
	return holder.Installation + "/" + hex.EncodeToString([]byte(holder.User))
}

// change runs edit, alone among the holder's changes, with what now has that name, or nil.
func (d *PluginData) change(holder files.Holder, name string, edit func(area *dataArea, old fs.FileInfo) error) error {
	d.sweeping.RLock()
	defer d.sweeping.RUnlock()
	if !slices.Contains(d.installations(), holder.Installation) {
		return errUninstalled
	}
	d.mu.Lock()
	area := cmp.Or(d.areas[holder], &dataArea{})
	d.areas[holder] = area
	d.mu.Unlock()

	area.Lock()
	defer area.Unlock()
	if d.cluster == nil {
		return d.changeAlone(holder, area, name, edit)
	}
	return d.cluster.inTurn(holder, func(turn int64) error {
		area.counted, area.turn = area.counted && turn == area.turn+1, turn
		return d.changeAlone(holder, area, name, edit)
	})
}

func (d *PluginData) changeAlone(holder files.Holder, area *dataArea, name string, edit func(*dataArea, fs.FileInfo) error) error {
	if !area.counted {
		entries, err := d.List(holder, "")
		if err != nil {
			return err
		}
		area.counted, area.files, area.bytes = true, len(entries), 0
		for _, entry := range entries {
			area.bytes += entry.Bytes
		}
	}
	old, err := d.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, syscall.ENOTDIR), err == nil && old.IsDir():
		return files.ErrDataPath
	case err != nil:
		return err
	}
	defer d.prune(path.Dir(name))
	return edit(area, old)
}

// prune removes the folders that a change left empty, which the quota would not count. It spares the
// installation's own, which users share.
func (d *PluginData) prune(folder string) {
	for path.Dir(folder) != "." && d.root.Remove(folder) == nil {
		folder = path.Dir(folder)
	}
}

// Write implements files.DataStore.
func (d *PluginData) Write(holder files.Holder, relative string, content []byte) error {
	name := path.Join(dataFolder(holder), relative)
	return d.change(holder, name, func(area *dataArea, old fs.FileInfo) error {
		count, size := area.files+1, area.bytes+int64(len(content))
		if old != nil {
			count, size = count-1, size-old.Size()
		}
		if count > files.MaxDataFiles || size > files.MaxDataBytes {
			return files.ErrDataFull
		}
		// Staged at the top, where the next sweep takes what a crash leaves.
		staged, err := files.Stage(d.root, bytes.NewReader(content), 0o600)
		if err != nil {
			return err
		}
		defer staged.Discard()
		if err := d.root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := staged.Commit(name); err != nil {
			return err
		}
		area.files, area.bytes = count, size
		// A new file may have new folders above it.
		for folder := path.Dir(name); ; folder = path.Dir(folder) {
			d.syncFolder(folder)
			if old != nil || folder == "." {
				break
			}
		}
		return nil
	})
}

// Delete implements files.DataStore.
func (d *PluginData) Delete(holder files.Holder, relative string) (existed bool, err error) {
	name := path.Join(dataFolder(holder), relative)
	err = d.change(holder, name, func(area *dataArea, old fs.FileInfo) error {
		if existed = old != nil; !existed {
			return nil
		}
		if err := d.root.Remove(name); err != nil {
			return err
		}
		area.files, area.bytes = area.files-1, area.bytes-old.Size()
		d.syncFolder(path.Dir(name))
		return nil
	})
	return existed, err
}

func (d *PluginData) syncFolder(folder string) { SyncDir(filepath.Join(d.root.Name(), folder)) }

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Open implements files.DataStore.
func (d *PluginData) Open(holder files.Holder, relative string) (io.ReadCloser, error) {
	file, err := d.root.Open(path.Join(dataFolder(holder), relative))
	if isAbsent(err) {
		return nil, files.ErrNoData
	}
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || info.IsDir() {
		_ = file.Close()
		return nil, cmp.Or[error](err, files.ErrDataPath)
	}
	return file, nil
}

// List implements files.DataStore.
func (d *PluginData) List(holder files.Holder, relative string) (entries []files.DataEntry, err error) {
	folder := dataFolder(holder)
	err = fs.WalkDir(d.root.FS(), path.Join(folder, relative), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				entries = append(entries, files.DataEntry{Path: name[len(folder)+1:], Bytes: info.Size(), Modified: info.ModTime().UnixMilli()})
			}
		}
		if isAbsent(err) {
			return nil
		}
		return err
	})
	return entries, err
}
