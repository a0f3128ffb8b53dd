package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

func nativeCommands(t *target) []*cobra.Command {
	return []*cobra.Command{sandboxCommand(t), dirsCommand(t), doctorCommand(t)}
}

// sandboxChange is what the flags of sandbox ask for.
type sandboxChange struct {
	read, write, sockets, revoke []string
	network                      string
	trust, untrust, reset        bool
}

func sandboxCommand(t *target) *cobra.Command {
	var change sandboxChange
	var asJSON bool
	command := &cobra.Command{
		Use: "sandbox ID", Short: "Show or change what a plugin's native code may reach", Args: cobra.ExactArgs(1),
		Example: "  plughost sandbox pi.token-insights --read ~/.claude/projects",
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			path := pluginPath(args[0]) + "/sandbox"
			if change.asked() {
				var state rest.SandboxState
				if err := c.do(ctx, http.MethodGet, path, nil, &state); err != nil {
					return err
				}
				grants, err := change.apply(state.Grants)
				if err != nil {
					return err
				}
				if err := c.do(ctx, http.MethodPut, path, grants, nil); err != nil {
					return err
				}
			}
			return show(ctx, c, path, asJSON, printSandbox)
		}),
	}
	flags := command.Flags()
	flags.StringArrayVar(&change.read, "read", nil, "let it read this file or folder")
	flags.StringArrayVar(&change.write, "write", nil, "let it read and write this file or folder")
	flags.StringArrayVar(&change.sockets, "socket", nil, "let it connect to this Unix socket")
	flags.StringArrayVar(&change.revoke, "revoke", nil, "take back the grants of this path")
	flags.StringVar(&change.network, "network", "", "none, or open, which includes localhost and the LAN")
	flags.BoolVar(&change.trust, "trust", false, "run it even where the system cannot confine it, with all that your account can reach")
	flags.BoolVar(&change.untrust, "untrust", false, "take back --trust")
	flags.BoolVar(&change.reset, "reset", false, "take back everything first")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("trust", "untrust")
	return command
}

func (c *sandboxChange) asked() bool {
	return c.trust || c.untrust || c.reset || c.network != "" || len(c.read)+len(c.write)+len(c.sockets)+len(c.revoke) > 0
}

func (c *sandboxChange) apply(grants plugin.Sandbox) (plugin.Sandbox, error) {
	for _, paths := range [][]string{c.read, c.write, c.sockets, c.revoke} {
		for i, path := range paths {
			var err error
			if paths[i], err = expandPath(path); err != nil {
				return grants, err
			}
		}
	}
	for _, path := range c.revoke {
		// Grants are saved as real paths.
		named := func(held string) bool { return held == path || held == files.RealPath(path) }
		if !slices.ContainsFunc(slices.Concat(grants.Read, grants.Write, grants.Sockets), named) {
			return grants, fmt.Errorf("%s has not been granted", path)
		}
		for _, held := range []*[]string{&grants.Read, &grants.Write, &grants.Sockets} {
			*held = slices.DeleteFunc(*held, named)
		}
	}
	if c.reset {
		grants = plugin.Sandbox{}
	}
	return plugin.Sandbox{
		Network: cmp.Or(plugin.Network(c.network), grants.Network), Trusted: c.trust || (grants.Trusted && !c.untrust),
		Read: append(grants.Read, c.read...), Write: append(grants.Write, c.write...), Sockets: append(grants.Sockets, c.sockets...),
	}, nil
}

// expandPath does what a shell leaves undone in --read=~/notes.
func expandPath(path string) (string, error) {
	if path == "" {
		return "", errors.New("a path is empty")
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}

func printSandbox(state rest.SandboxState) {
	switch {
	case state.Native == nil:
		fmt.Println("It runs no native code, and reaches files and the network only through the host.")
		return
	case !state.Confined && state.Grants.Trusted:
		fmt.Println("This system cannot confine it. It is trusted, and reaches all that the host's account can.")
		return
	case !state.Confined:
		fmt.Println("This system cannot confine it, so it does not run. --trust runs it with all that the host's account can reach.")
		return
	}
	rows := [][]string{
		{"Network", string(cmp.Or(state.Grants.Network, state.Native.Network))},
		{"Reads", "the system's programs and its own package"},
	}
	add := func(label string, values ...string) {
		for _, value := range values {
			rows = append(rows, []string{label, value})
		}
	}
	add("Reads", state.Grants.Read...)
	add("Writes", "its own data, home and temporary directories")
	if state.Native.Workspace {
		add("Writes", "the calling session's working directory")
	}
	add("Writes", state.Grants.Write...)
	add("Connects to", state.Grants.Sockets...)
	if state.Grants.Trusted {
		add("Trusted", "to run where the system cannot confine it")
	}
	printTable(rows)
}

func dirsCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "dirs ID", Short: "Show a plugin's data and install directories", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			return show(ctx, c, pluginPath(args[0])+"/directories", asJSON, func(dirs rest.PluginDirectories) {
				printTable([][]string{{"Data", dirs.Data}, {"Install", dirs.Install}})
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
