package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"filippo.io/age"

	"plughost/domain/files"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// staging is the entry of a shared directory in which a backup is unpacked, so that its files need only be renamed.
const staging = "restoring"

// Cluster is where a cluster keeps what a personal install has in its data directory.
type Cluster struct {
	Database storage.Postgres
	Shared   datadir.Dir
}

// ClusterDestination is an empty database and a shared directory to restore into. No node can start until it is closed.
type ClusterDestination struct {
	Destination
	shared datadir.Dir
	db     *storage.DB
}

// Claim refuses a cluster that holds anything. The destination's key is the cluster's.
func (c Cluster) Claim(ctx context.Context, d Destination) (*ClusterDestination, error) {
	key, err := masterkey.OfCluster(d.Keeper.Given)
	if err != nil {
		return nil, err
	}
	db, sealed, err := storage.ClaimPostgres(ctx, c.Database, key)
	if err != nil {
		return nil, err
	}
	to := &ClusterDestination{d, c.Shared, db}
	if sealed {
		err = fmt.Errorf("%s holds an install already; restore into a new database, before any node has started on it", c.Database)
	} else {
		err = to.checkShared(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return to, nil
}

func (d *ClusterDestination) checkShared(ctx context.Context) error {
	cluster, err := d.db.Volume(ctx)
	if err != nil {
		return err
	}
	// A restore into this database was killed before its commit.
	if named, _ := d.shared.Read(datadir.Marker); named != "" && named == cluster {
		if err := d.takeBack(); err != nil {
			return err
		}
	}
	return d.shared.CheckUnshared()
}

// Close lets nodes start.
func (d *ClusterDestination) Close() error { return d.db.Close() }

// Restore fills the database and the shared directory. If it fails, neither holds anything of the backup.
func (d *ClusterDestination) Restore(ctx context.Context, backup io.Reader, identities ...age.Identity) (done masterkey.Rotation, err error) {
	opened, err := open(ctx, backup, identities)
	if err != nil {
		return done, err
	}
	staged := d.Keeper
	staged.Dir = datadir.Dir(d.shared.Path(staging))
	defer func() { err = errors.Join(err, storage.Erase(string(staged.Dir))) }()
	if err := errors.Join(storage.Erase(string(staged.Dir)), staged.Dir.Create()); err != nil {
		return done, err
	}
	if done, err = d.stage(ctx, opened, staged, files.RealPath(string(d.shared))); err != nil {
		return done, err
	}
	from, err := storage.Open(ctx, staged.Dir.Path(datadir.Database))
	if err != nil {
		return done, err
	}
	defer from.Close()
	packages, err := storage.NewPackages(staged.Dir.Path(datadir.Packages))
	if err != nil {
		return done, err
	}
	placed := false
	altered, err := d.db.Import(ctx, from, packages, func(cluster string) error {
		if err := d.place(staged.Dir, cluster); err != nil {
			return errors.Join(err, d.takeBack())
		}
		placed = true
		return nil
	})
	switch {
	case err != nil && placed:
		// It may have committed, so the files stay.
		return done, fmt.Errorf("%w; run the same command again, which refuses if the database did take it all", err)
	case err == nil:
		for _, id := range altered {
			d.Note(fmt.Sprintf("The installed files of %s were missing or altered. Install it again; its credentials and data are kept.", id))
		}
		d.keepPublisherKey(staged.Dir)
		if members, err := from.Members(ctx, ""); err == nil && len(members) == 0 {
			d.Note("The credentials and data are the local user's. To have them as your own in a team, start a node, " +
				"and run `plughost member add YOUR-EMAIL --as-local` on it before you first sign in.")
		}
	}
	return done, err
}

// place marks the directory first, so that the next attempt knows what a killed one left.
func (d *ClusterDestination) place(staged datadir.Dir, cluster string) error {
	if err := d.shared.Mark(cluster); err != nil {
		return err
	}
	defer storage.SyncDir(string(d.shared))
	for _, area := range datadir.SharedAreas {
		_ = os.Remove(d.shared.Path(area)) // if it is there, it is empty
		if err := os.Rename(staged.Path(area), d.shared.Path(area)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (d *ClusterDestination) takeBack() error {
	for _, area := range datadir.SharedAreas {
		if err := storage.Erase(d.shared.Path(area)); err != nil {
			return err
		}
	}
	return os.RemoveAll(d.shared.Path(datadir.Marker))
}

// keepPublisherKey puts an author's signing key where `plugin sign` looks for it. It is no part of the cluster.
func (d *ClusterDestination) keepPublisherKey(staged datadir.Dir) {
	key, err := os.ReadFile(staged.Path(datadir.PublisherKey))
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	target := d.Keeper.Dir.Path(datadir.PublisherKey)
	if _, taken := os.Lstat(target); taken == nil {
		err = fs.ErrExist
	}
	if err = errors.Join(err, d.Keeper.Dir.Create()); err == nil {
		err = os.WriteFile(target, key, 0o600)
	}
	if err != nil {
		d.Note(fmt.Sprintf("The backup's publisher key was not written to %s: %v.", target, err))
	}
}
