package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"plughost/storage"
)

// Marker is the entry of a shared directory that names the cluster whose files it holds.
const Marker = "cluster.id"

// SharedAreas are the entries that a cluster keeps in its shared directory, and a personal install in its data directory.
var SharedAreas = []string{Media, PluginData, NativeData, Trash}

// IsOfNode reports whether the last host to serve this data directory was a node of a cluster.
func (d Dir) IsOfNode() bool { return d.has(PackageCache) }

// Share makes sure that the directory is the cluster's volume, or makes it that if the cluster has none yet.
func (d Dir) Share(cluster string, hasVolume bool) error {
	if marked, err := d.CheckShared(cluster, hasVolume); marked || err != nil {
		return err
	}
	return d.Mark(cluster)
}

// CheckShared refuses another volume than the cluster's: a node would miss plugins' files, and erase those that it found.
func (d Dir) CheckShared(cluster string, hasVolume bool) (marked bool, err error) {
	switch named, err := d.Read(Marker); {
	case err == nil && named == cluster:
		return true, nil
	case err == nil:
		return false, fmt.Errorf("%s holds the files of another database; give --shared-dir the volume of this one's nodes", d)
	case !errors.Is(err, fs.ErrNotExist):
		return false, fmt.Errorf("read the shared directory: %w", err)
	case hasVolume:
		return false, fmt.Errorf("%s is not the volume that this database's nodes share; mount that one there. "+
			"If it is lost for good, start without plugins' files by writing %s into %s", d, cluster, d.Path(Marker))
	}
	return false, d.CheckUnshared()
}

// CheckUnshared refuses a directory that a new cluster cannot take as its volume.
func (d Dir) CheckUnshared() error {
	for _, entry := range []string{Marker, Database, Lock} {
		if d.has(entry) {
			return fmt.Errorf("%s is a data directory or another cluster's, since it has %s; give --shared-dir a folder of its own", d, entry)
		}
	}
	for _, area := range SharedAreas {
		if d.hasFiles(area) {
			return fmt.Errorf("a new database would erase the files in %s; give --shared-dir a folder of its own", d.Path(area))
		}
	}
	return nil
}

// Mark names the cluster whose volume the directory is.
func (d Dir) Mark(cluster string) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the shared directory: %w", err)
	}
	defer storage.SyncDir(filepath.Dir(string(d)))
	return d.writeVia(string(d), Marker, cluster)
}
