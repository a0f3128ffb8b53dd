package backup

import (
	"archive/tar"
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/files"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// maxRounds bounds the snapshots of one backup. Each round copies only what is new since the last, so the second is brief.
const maxRounds = 50

// Source is a data directory to back up. Its host may be running, and neither waits for the backup nor knows of it.
type Source struct {
	Dir datadir.Dir
	// Cluster is nil for a personal install. Of a cluster's, Dir gives only room to work in and the publisher's key.
	Cluster *Cluster
	// Key is the master key.
	Key     []byte
	Version string
	// Note hears of each thing that the owner should know about the copy.
	Note func(string)
}

// Save writes the backup to a file that only its owner can read, and that has its name only once it is whole.
func (s Source) Save(ctx context.Context, target string, recipients ...age.Recipient) error {
	draft, err := os.CreateTemp(filepath.Dir(target), ".plughost-backup-*.part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(s.write(ctx, draft, recipients), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	defer storage.SyncDir(filepath.Dir(target))
	return os.Rename(draft.Name(), target)
}

func (s Source) write(ctx context.Context, to io.Writer, recipients []age.Recipient) error {
	buffered := bufio.NewWriterSize(to, bufferSize)
	sealed, err := age.Encrypt(buffered, recipients...)
	if err != nil {
		return err
	}
	c := &copier{Source: s, packer: packer{ctx, tar.NewWriter(sealed), s.Note}, whole: map[string]bool{}, absent: map[string]bool{}}
	if err := c.addAll(); err != nil {
		return err
	}
	return errors.Join(c.archive.Close(), sealed.Close(), buffered.Flush())
}

// copier is one backup under way.
type copier struct {
	Source
	packer
	// whole holds the units that the archive has all of, and absent those that the last round did not find.
	whole, absent map[string]bool
	// fetched is where a cluster's packages are unpacked.
	fetched string
}

func (c *copier) addAll() error {
	text, err := json.Marshal(manifest{archiveFormat, c.Version, masterkey.Encode(c.Key), files.RealPath(filepath.Dir(c.pathOf(datadir.NativeData)))}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if err := c.archive.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(text)), Mode: 0o600, ModTime: time.Now()}); err != nil {
		return err
	}
	if _, err := c.archive.Write(text); err != nil {
		return err
	}
	if err := c.addEntry(datadir.PublisherKey); err != nil {
		return err
	}
	live, err := c.inspect()
	if err != nil {
		return err
	}
	defer live.Close()
	if err := os.MkdirAll(c.Dir.Path(datadir.Temp), 0o700); err != nil {
		return err
	}
	c.fetched = filepath.Join(c.Dir.Path(datadir.Temp), "backup-"+rand.Text())
	defer os.RemoveAll(c.fetched)
	for range maxRounds {
		if done, err := c.round(live); done || err != nil {
			return err
		}
	}
	return errors.New("plugins were removed faster than they could be copied; try again when fewer are being updated")
}

func (c *copier) inspect() (*storage.Stored, error) {
	if c.Cluster == nil {
		return storage.Inspect(c.ctx, c.Dir.Path(datadir.Database))
	}
	live, err := storage.InspectPostgres(c.ctx, c.Cluster.Database)
	if err != nil {
		return nil, err
	}
	cluster, hasVolume, err := live.Volume(c.ctx)
	if err == nil {
		_, err = c.Cluster.Shared.CheckShared(cluster, hasVolume)
	}
	if err != nil {
		return nil, errors.Join(err, live.Close())
	}
	return live, nil
}

// pathOf returns where something is that has that name in the archive.
func (c *copier) pathOf(name string) string {
	switch area, _, _ := strings.Cut(name, "/"); {
	case c.Cluster == nil || !slices.Contains(areas, area):
		return c.Dir.Path(name)
	case area == datadir.Packages:
		return filepath.Join(c.fetched, name)
	}
	return c.Cluster.Shared.Path(name)
}

// round takes a snapshot and copies what it names. If the host has deleted none of that meanwhile, the snapshot ends the archive.
func (c *copier) round(live *storage.Stored) (done bool, err error) {
	snapshotPath := filepath.Join(c.Dir.Path(datadir.Temp), "backup-"+rand.Text())
	defer os.Remove(snapshotPath)
	if err := live.Snapshot(c.ctx, snapshotPath); err != nil {
		return false, fmt.Errorf("take a snapshot of the database: %w", err)
	}
	// Opened now, since a host that starts empties the folder.
	snapshot, err := os.Open(snapshotPath)
	if err != nil {
		return false, err
	}
	defer snapshot.Close()
	needed, err := c.unitsOfSnapshot(snapshotPath)
	if err != nil {
		return false, err
	}
	needed = slices.DeleteFunc(needed, func(unit string) bool { return c.whole[unit] })
	before := map[string]fs.FileInfo{}
	for _, unit := range needed {
		if area, digest := path.Split(unit); c.Cluster != nil && area == datadir.Packages+"/" {
			if err := live.FetchPackage(c.ctx, c.pathOf(area), digest); err != nil {
				return false, err
			}
		}
		before[unit], _ = os.Lstat(c.pathOf(unit))
		if err := c.addEntry(unit); err != nil {
			return false, err
		}
	}
	kept, err := unitsOf(c.ctx, live)
	if err != nil {
		return false, err
	}
	done = true
	for _, unit := range needed {
		// The host deletes a unit only after the database has let go of it.
		_, held := slices.BinarySearch(kept, unit)
		c.whole[unit] = held && c.stayed(unit, before[unit])
		done = done && c.whole[unit]
	}
	if !done {
		return false, nil
	}
	info, err := snapshot.Stat()
	if err != nil {
		return false, err
	}
	return true, c.copy(snapshot, datadir.Database, info)
}

// stayed reports whether a unit that the database still names was there throughout, and not deleted and stored again.
func (c *copier) stayed(unit string, before fs.FileInfo) bool {
	if area := path.Dir(unit); area == datadir.PluginData || area == datadir.NativeData {
		return true // an installation never comes back
	}
	after, _ := os.Lstat(c.pathOf(unit))
	lost := c.absent[unit]
	c.absent[unit] = before == nil && after == nil
	if lost && c.absent[unit] {
		c.note(fmt.Sprintf("%s is missing from the data directory, and so from the backup.", unit))
		return true
	}
	return before != nil && after != nil && os.SameFile(before, after) && before.ModTime().Equal(after.ModTime())
}

// addEntry adds an entry of the data directory or of one of its areas, which the owner may have linked to another disk.
func (c *copier) addEntry(name string) error {
	parent, err := os.OpenRoot(c.pathOf(path.Dir(name)))
	if err != nil {
		return c.leaveOut(name, err)
	}
	defer parent.Close()
	return c.add(parent, name)
}

func (c *copier) unitsOfSnapshot(path string) ([]string, error) {
	snapshot, err := storage.Inspect(c.ctx, path)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	if snapshot.Accepts(c.Key) != nil {
		return nil, errors.New("the master key was rotated during the backup; run it again")
	}
	return unitsOf(c.ctx, snapshot)
}

// unitsOf returns, sorted, the names of what a database expects beside it.
func unitsOf(ctx context.Context, db *storage.Stored) (units []string, err error) {
	held, err := db.Holdings(ctx)
	for area, names := range map[string][]string{
		datadir.Packages: held.Packages, datadir.Media: held.Media, datadir.PluginData: held.Installations, datadir.NativeData: held.Installations,
	} {
		for _, name := range names {
			units = append(units, area+"/"+name)
		}
	}
	slices.Sort(units)
	return slices.Compact(units), err
}
