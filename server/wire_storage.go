package server

import (
	"context"
	"errors"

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
		return masterkey.For(dir, h.config.VaultKey).Open(ctx)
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

// validateStorage is the part of Validate that concerns a cluster.
func (c Config) validateStorage() error {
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
