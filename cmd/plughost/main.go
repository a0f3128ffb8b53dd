// Command plughost runs the host, and is its command-line client.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plughost/server/datadir"
	"plughost/server/engine"
	"plughost/server/native"
)

// errReported ends a command whose output has already told of its failure.
var errReported = errors.New("reported")

func main() {
	if len(os.Args) > 1 && os.Args[1] == engine.WorkerCommand {
		os.Exit(engine.RunWorker())
	}
	if len(os.Args) > 1 && os.Args[1] == native.LauncherCommand {
		os.Exit(native.RunLauncher())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "plughost:", printable(err.Error()))
		}
		os.Exit(1)
	}
}

// target says which host a command is about.
type target struct {
	dataDir string
	url     string
	// config is the configuration file, if not the data directory's own.
	config string
}

func rootCommand() *cobra.Command {
	t := &target{}
	root := &cobra.Command{
		Use:           "plughost",
		Short:         "Install AI-agent plugins, keep their credentials and run them isolated",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&t.dataDir, "data-dir", cmp.Or(os.Getenv("PLUGHOST_DATA_DIR"), datadir.Default()), "where the host keeps its data (PLUGHOST_DATA_DIR)")
	flags.StringVar(&t.url, "url", os.Getenv("PLUGHOST_URL"), "reach the host at this URL, with the token in PLUGHOST_TOKEN (PLUGHOST_URL)")
	flags.StringVar(&t.config, "config", os.Getenv("PLUGHOST_CONFIG"), "the host's configuration file, if not config.toml in the data directory (PLUGHOST_CONFIG)")
	root.AddCommand(
		serveCommand(t), openCommand(t), tokenCommand(t), installCommand(t), listCommand(t), infoCommand(t),
		switchCommand(t, "enable"), switchCommand(t, "disable"), uninstallCommand(t), callCommand(t), setupCommand(t), versionCommand(),
		healthCommand(t), stopCommand(t), memberCommand(t),
		permissionsCommand(t), authorCommand(t),
	)
	root.AddCommand(slices.Concat(
		observeCommands(t), nativeCommands(t), devCommands(t), paletteCommands(t), settingsCommands(t),
		importCommands(t), clientCommands(t), serverCommands(t), marketCommands(t), rollbackCommands(t), dataCommands(t),
	)...)
	refuseUnknownSubcommands(root)
	return root
}

// refuseUnknownSubcommands keeps a script's `key rotat` from printing help and passing for a success.
func refuseUnknownSubcommands(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if !command.Runnable() {
			command.Args, command.RunE = cobra.NoArgs, func(command *cobra.Command, _ []string) error { return command.Help() }
		}
		refuseUnknownSubcommands(command)
	}
}

func variableOf(flag string) string {
	return "PLUGHOST_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// fillFromEnvironment gives each flag that the command line left alone the value of its variable.
func fillFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if value := os.Getenv(variableOf(flag.Name)); value != "" && !flag.Changed {
			if invalid := flag.Value.Set(value); invalid != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", variableOf(flag.Name), invalid))
			}
		}
	})
	return err
}
