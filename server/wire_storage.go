package server

import (
	"context"
	"errors"
	"fmt"
	"os"

	"plughost/domain/cluster"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// openDatabase also finds the directory of plugins' own data.
func (h *Host) openDatabase(ctx context.Context, dir datadir.Dir) (db *storage.DB, err error) {
	s := &h.services
	if h.config.DatabaseURL == "" {
		s.shared = dir
		return h.openPersonal(ctx, dir)
	}
	database, err := storage.ParsePostgres(h.config.DatabaseURL)
	if err != nil {
		return nil, err
	}
	s.self = cluster.NewNode()
	if s.shared, err = datadir.At(h.config.SharedDir); err != nil {
		return nil, err
	}
	if db, err = masterkey.OpenPostgres(ctx, database.As(s.self), h.config.VaultKey); err != nil {
		return nil, err
	}
	if err := db.BindVolume(ctx, s.shared.Share); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// openPersonal starts no empty install for a node that has lost its setting. One that was there before the cluster may go on.
func (h *Host) openPersonal(ctx context.Context, dir datadir.Dir) (*storage.DB, error) {
	if _, err := os.Stat(dir.Path(datadir.Database)); err != nil && dir.IsOfNode() {
		return nil, fmt.Errorf("%s is the data directory of a cluster's node; set --database-url, or choose another --data-dir", dir)
	}
	if err := os.RemoveAll(dir.Path(datadir.PackageCache)); err != nil {
		return nil, err
	}
	return masterkey.For(dir, h.config.VaultKey).Open(ctx)
}

// clusterDB is nil on a personal install.
func (s *services) clusterDB() *storage.DB {
	if s.db.Postgres() == nil {
		return nil
	}
	return s.db
}

func (h *Host) openPackages() (*storage.Packages, error) {
	s := &h.services
	if s.clusterDB() == nil {
		return storage.NewPackages(s.dir.Path(datadir.Packages))
	}
	return storage.NewSharedPackages(s.db, s.dir.Path(datadir.PackageCache))
}

// ValidateStorage is the part of Validate that concerns a cluster.
func (c Config) ValidateStorage() error {
	switch {
	case c.DatabaseURL == "" && c.SharedDir == "":
		return nil
	case c.DatabaseURL == "":
		return errors.New("--shared-dir is for the nodes of a cluster, so it needs --database-url")
	case c.SharedDir == "":
		return errors.New("--database-url needs --shared-dir, a volume that every node mounts for plugins' own data")
	}
	if _, err := storage.ParsePostgres(c.DatabaseURL); err != nil {
		return err
	}
	_, err := masterkey.OfCluster(c.VaultKey)
	return err
}
