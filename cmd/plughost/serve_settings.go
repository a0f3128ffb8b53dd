package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plughost/server"
	"plughost/server/masterkey"
)

const minHeapMiB = 8

// hostSettings are the flags of `serve`. Each is also a variable, and a key of the configuration file.
type hostSettings struct {
	flags   *pflag.FlagSet
	config  server.Config
	heapMiB int64
}

func newHostSettings() *hostSettings {
	s := &hostSettings{flags: pflag.NewFlagSet("serve", pflag.ContinueOnError), config: server.DefaultConfig()}
	flags, config := s.flags, &s.config
	flags.StringVar(&config.Addr, "addr", config.Addr, "address to listen on")
	flags.StringVar(&config.PublicURL, "public-url", "", "URL under which the host is reached, if not its address")
	flags.StringVar(&config.PagesDomain, "pages-domain", "", "wildcard domain for plugins' own pages, if not localhost")
	flags.StringVar(&config.DatabaseURL, "database-url", "", "URL of a PostgreSQL database, which makes the host one node of a cluster")
	flags.StringVar(&config.SharedDir, "shared-dir", "", "volume that every node mounts, for plugins' own data")
	_ = cobra.MarkFlagFilename(flags, "shared-dir") // it exists
	flags.StringVar(&config.NodeAddr, "node-addr", "", "address at which other nodes reach this one, if not any port of the one that reaches the database")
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
	flags.IntVar(&config.MaxProcesses, "max-processes", config.MaxProcesses, "how many plugin processes one node of a team or a cluster may run")
	flags.IntVar(&config.MaxMemberProcesses, "max-member-processes", config.MaxMemberProcesses, "how many of those one member may have")
	flags.DurationVar(&config.UpdateInterval, "update-interval", config.UpdateInterval, "the time between checks for updates from the market; 0 for none")
	flags.DurationVar(&config.ShutdownGrace, "shutdown-grace", config.ShutdownGrace, "how long running calls have to finish when the host stops")
	flags.DurationVar(&config.Scripts.Load, "script-load-timeout", config.Scripts.Load, "how long a script may take to load")
	flags.DurationVar(&config.Scripts.Turn, "script-busy-timeout", config.Scripts.Turn, "how long a script may compute without a pause")
	flags.Int64Var(&s.heapMiB, "script-heap", config.Scripts.Heap>>20, "memory of each script, in MiB")
	flags.DurationVar(&config.ShutdownDelay, "shutdown-delay", 0, "how long the host goes on serving, with /readyz failing, before it stops")
	flags.StringVar(&config.Log.Format, "log-format", config.Log.Format, "text or json")
	flags.StringVar(&config.Log.Level, "log-level", config.Log.Level, "debug, which has a line for each request; info; warn or error")
	flags.StringVar(&config.TLS.Cert, "tls-cert", "", "PEM file of the certificate chain, to serve HTTPS")
	flags.StringVar(&config.TLS.Key, "tls-key", "", "PEM file of the certificate's key")
	_, _ = cobra.MarkFlagFilename(flags, "tls-cert"), cobra.MarkFlagFilename(flags, "tls-key") // both exist
	addTeamFlags(flags, &config.OIDC)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Usage += " (" + variableOf(flag.Name) + ")" })
	return s
}

// fill takes what the command line left alone from the environment, or else from the file.
// It returns the file's path, or "" if there is none.
func (s *hostSettings) fill(t *target) (file string, err error) {
	if file, err = t.configFile(); err == nil && file != "" {
		err = fillFromFile(s.flags, file)
	}
	// Not a flag, since any user of the machine can read a command line.
	s.config.VaultKey = os.Getenv(masterkey.Variable)
	return file, cmp.Or(err, fillFromEnvironment(s.flags))
}

// load is fill, and checks the whole.
func (s *hostSettings) load(t *target) (config server.Config, file string, err error) {
	if file, err = s.fill(t); err != nil {
		return s.config, file, err
	}
	if s.heapMiB < minHeapMiB || s.heapMiB > 1<<20 {
		return s.config, file, fmt.Errorf("--script-heap is in MiB, and must be at least %d", minHeapMiB)
	}
	config = s.config
	config.File, config.DataDir, config.Version, config.Scripts.Heap = file, t.dataDir, version(), s.heapMiB<<20
	return config, file, config.Validate()
}
