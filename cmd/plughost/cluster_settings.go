package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"plughost/server/backup"
	"plughost/server/datadir"
	"plughost/storage"
)

// clusterSettings gives a command that works on the stored data itself the two settings of `serve` that say where a cluster's is.
func clusterSettings(command *cobra.Command) *hostSettings {
	s := newHostSettings()
	for _, name := range []string{"database-url", "shared-dir"} {
		command.Flags().AddFlag(s.flags.Lookup(name))
	}
	return s
}

// cluster returns nil for a personal install. It judges no other setting.
func (s *hostSettings) cluster(t *target, dir datadir.Dir) (*backup.Cluster, error) {
	_, err := s.fill(t)
	config := s.config
	if err = cmp.Or(err, config.ValidateStorage()); err != nil {
		return nil, err
	}
	if config.DatabaseURL == "" {
		if dir.IsOfNode() {
			return nil, fmt.Errorf("%s is the data directory of a cluster's node; pass its --database-url and --shared-dir", dir)
		}
		return nil, nil
	}
	database, _ := storage.ParsePostgres(config.DatabaseURL) // it is valid
	shared, err := datadir.At(config.SharedDir)
	return &backup.Cluster{Database: database, Shared: shared}, err
}
