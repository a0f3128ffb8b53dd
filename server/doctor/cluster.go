package doctor

import (
	"context"
	"errors"
	"fmt"

	"plughost/domain/plugin"
	"plughost/server"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// Storage examines wherever the settings say that the host keeps its data, and changes nothing there.
func Storage(ctx context.Context, config server.Config, dir datadir.Dir, running bool) []plugin.Finding {
	if config.DatabaseURL == "" && !dir.IsOfNode() {
		return personal(ctx, dir, running)
	}
	own := unmade
	if len(dir.MissingFolders()) == 0 {
		own = directory
	}
	if config.DatabaseURL == "" {
		return []plugin.Finding{own(dir), plugin.Note("Database", "This is the data directory of a cluster's node, but this shell does not name its database.",
			"Run doctor with the node's PLUGHOST_DATABASE_URL, PLUGHOST_SHARED_DIR and "+masterkey.Variable+".")}
	}
	return append([]plugin.Finding{own(dir)}, cluster(ctx, config)...)
}

// cluster leaves a setting that is missing or malformed to Settings.
func cluster(ctx context.Context, config server.Config) []plugin.Finding {
	database, err := storage.ParsePostgres(config.DatabaseURL)
	if err != nil {
		return nil
	}
	var name string
	var hasVolume bool
	findings := []plugin.Finding{plugin.Sound("Database", fmt.Sprintf("The first start will fill %s.", database))}
	stored, err := storage.InspectPostgres(ctx, database)
	if err == nil {
		defer stored.Close()
		name, hasVolume, err = stored.Volume(ctx)
		findings = append([]plugin.Finding{plugin.Sound("Database", fmt.Sprintf("The install is in %s.", database))}, clusterKey(stored, config.VaultKey)...)
	}
	if err != nil && !errors.Is(err, storage.ErrNoDatabase) {
		return []plugin.Finding{plugin.Fault("Database", err.Error(), "Check database-url, and that PostgreSQL is running and lets this machine in.")}
	}
	if shared, err := datadir.At(config.SharedDir); err == nil {
		findings = append(findings, sharedDirectory(shared, name, hasVolume))
	}
	return findings
}

func clusterKey(stored *storage.Stored, given string) []plugin.Finding {
	key, err := masterkey.OfCluster(given)
	if err != nil {
		return nil
	}
	if err := stored.Accepts(key); err != nil {
		return []plugin.Finding{plugin.Fault("Vault key", masterkey.Variable+": "+err.Error()+".", "Set it to the key that the other nodes have.")}
	}
	return []plugin.Finding{plugin.Sound("Vault key", "The one in "+masterkey.Variable+" fits.")}
}

func sharedDirectory(shared datadir.Dir, cluster string, hasVolume bool) plugin.Finding {
	const name = "Shared directory"
	marked, err := shared.CheckShared(cluster, hasVolume)
	if err != nil {
		return plugin.Fault(name, err.Error()+".", "Mount the same volume on every node, and name it in shared-dir.")
	}
	if !marked {
		return plugin.Sound(name, fmt.Sprintf("The first start will take %s.", shared))
	}
	finding := directory(shared)
	finding.Name = name
	return finding
}
