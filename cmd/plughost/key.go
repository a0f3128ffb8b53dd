package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"plughost/server/datadir"
	"plughost/server/masterkey"
)

// keeper is for the commands that work on the data directory itself, and not through a host.
func (t *target) keeper() (masterkey.Keeper, error) {
	if t.url != "" {
		return masterkey.Keeper{}, errors.New("this command works on a data directory, not through --url; run it on the host's machine")
	}
	dir, err := datadir.At(t.dataDir)
	return masterkey.For(dir, os.Getenv(masterkey.Variable)), err
}

func keyCommand(t *target) *cobra.Command {
	var place string
	var settings *hostSettings
	rotate := &cobra.Command{
		Use: "rotate", Short: "Seal every credential with a new master key", Args: cobra.NoArgs,
		Long: "Seal every credential with a new master key. The host, or every node, must be stopped.\n" +
			"To keep the new key yourself, put it in " + masterkey.NewVariable + ".",
		RunE: func(command *cobra.Command, _ []string) error {
			keeper, err := t.keeper()
			if err != nil {
				return err
			}
			cluster, err := settings.cluster(t, keeper.Dir)
			if err != nil {
				return err
			}
			var done masterkey.Rotation
			to := masterkey.Target{Given: strings.TrimSpace(os.Getenv(masterkey.NewVariable)), Place: masterkey.Place(place)}
			if cluster != nil {
				done, err = masterkey.RotateCluster(command.Context(), cluster.Database, keeper.Given, to)
			} else {
				done, err = rotatePersonal(command.Context(), keeper, to)
			}
			if err != nil {
				return err
			}
			reportDamaged(done)
			if done.Key.Place == masterkey.InEnvironment {
				fmt.Printf("Rotated the master key. Set %s to the value of %s before you start the host.\n", masterkey.Variable, masterkey.NewVariable)
				return nil
			}
			fmt.Printf("Rotated the master key. The new one is in %s.\n", done.Key.Where)
			if keeper.Given != "" {
				fmt.Printf("Unset %s before you start the host.\n", masterkey.Variable)
			}
			return nil
		},
	}
	settings = clusterSettings(rotate)
	rotate.Flags().StringVar(&place, "key-store", "", "where the new key goes, if not where the old one is: file or keychain")
	command := &cobra.Command{Use: "key", Short: "Manage the master key"}
	command.AddCommand(rotate)
	return command
}

func rotatePersonal(ctx context.Context, keeper masterkey.Keeper, to masterkey.Target) (done masterkey.Rotation, err error) {
	if _, err := os.Stat(keeper.Dir.Path(datadir.Database)); err != nil {
		return done, fmt.Errorf("there is no database to rotate the key of: %w", err)
	}
	if running, _ := keeper.Dir.Claimed(); running {
		return done, errors.New("the host is running; run `plughost stop`, rotate the key, and start it again")
	}
	release, err := keeper.Dir.Claim(ctx)
	if err != nil {
		return done, err
	}
	done, err = keeper.Rotate(ctx, to)
	return done, errors.Join(err, release())
}

func reportDamaged(done masterkey.Rotation) {
	if done.Damaged > 0 {
		fmt.Fprintf(os.Stderr, "%d saved credentials were damaged already, and stay unusable.\n", done.Damaged)
	}
}
