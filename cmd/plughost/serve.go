package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plughost/server"
)

const minHeapMiB = 8

func serveCommand(t *target) *cobra.Command {
	config := server.DefaultConfig()
	heapMiB := config.Scripts.Heap >> 20
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	flags.StringVar(&config.Addr, "addr", config.Addr, "address to listen on")
	flags.StringVar(&config.PublicURL, "public-url", "", "URL under which the host is reached, if not its address")
	flags.StringVar(&config.PagesDomain, "pages-domain", "", "wildcard domain for plugins' own pages, if not localhost")
	flags.StringVar(&config.Node, "node", "", "path of Node.js, if not the one on PATH")
	flags.StringVar(&config.ServerPath, "server-path", "", "folders in which MCP servers' commands are sought, if not PATH")
	flags.DurationVar(&config.ServerStartTimeout, "server-start-timeout", config.ServerStartTimeout, "how long an MCP server has to start")
	flags.StringVar(&config.ClientMetadataURL, "client-metadata-url", "", "HTTPS URL of the host's OAuth client metadata document, if it is published elsewhere")
	flags.StringVar(&config.Locale, "locale", cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LANG"), "en"), "language of plugins' text: en, zh-CN, ja or ko")
	flags.DurationVar(&config.SetupTimeout, "setup-timeout", config.SetupTimeout, "how long a call waits for the user")
	flags.DurationVar(&config.MCPHold, "mcp-hold", 0, "how long an MCP call waits for the user; 45s unless the client is known to wait longer")
	flags.DurationVar(&config.CallTimeout, "call-timeout", 0, "how long a tool may be silent; by default what its format says")
	flags.DurationVar(&config.HookTimeout, "hook-timeout", config.HookTimeout, "how long a service has to start or stop, and a plugin to unload")
	flags.DurationVar(&config.HandlerTimeout, "handler-timeout", config.HandlerTimeout, "how long a command or a panel's request may take")
	flags.DurationVar(&config.RestartBackoff, "restart-backoff", config.RestartBackoff, "the wait before a crashed service's first restart, which doubles with each")
	flags.DurationVar(&config.IdleTimeout, "idle-timeout", config.IdleTimeout, "how long an unused plugin keeps its process")
	flags.DurationVar(&config.UpdateInterval, "update-interval", config.UpdateInterval, "the time between checks for updates from the market; 0 for none")
	flags.DurationVar(&config.ShutdownGrace, "shutdown-grace", config.ShutdownGrace, "how long running calls have to finish when the host stops")
	flags.DurationVar(&config.Scripts.Load, "script-load-timeout", config.Scripts.Load, "how long a script may take to load")
	flags.DurationVar(&config.Scripts.Turn, "script-busy-timeout", config.Scripts.Turn, "how long a script may compute without a pause")
	flags.Int64Var(&heapMiB, "script-heap", heapMiB, "memory of each script, in MiB")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Usage += " (" + variableOf(flag.Name) + ")" })

	command := &cobra.Command{
		Use: "serve", Short: "Run the host", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := fillFromEnvironment(flags); err != nil {
				return err
			}
			if heapMiB < minHeapMiB || heapMiB > 1<<20 {
				return fmt.Errorf("--script-heap is in MiB, and must be at least %d", minHeapMiB)
			}
			config.DataDir, config.Version, config.Scripts.Heap = t.dataDir, version(), heapMiB<<20
			// Not a flag, since any user of the machine can read a command line.
			config.VaultKey = os.Getenv("PLUGHOST_VAULT_KEY")

			host, err := server.Start(command.Context(), config, slog.New(slog.NewTextHandler(os.Stderr, nil)))
			if err != nil {
				return err
			}
			server.PaceCollector()
			fmt.Println("plughost is ready at", host.URL)
			// The link is a credential, so it goes to a person and never into a log.
			if isTerminal(os.Stdout) {
				fmt.Println("Sign in to the console:", host.SignInLink())
			} else {
				fmt.Println("Run `plughost open` to sign in to the console.")
			}
			return errors.Join(host.Wait(command.Context()), host.Close())
		},
	}
	command.Flags().AddFlagSet(flags)
	return command
}
