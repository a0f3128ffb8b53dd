package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plughost/domain/format/clientconfig"
	"plughost/server/clientapp"
	"plughost/server/clientfile"
)

func initCommand(t *target) *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use: "init", Short: "Find the MCP clients on this machine, import their servers and connect them", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return t.initialize(command.Context(), options) },
	}
	flags := command.Flags()
	flags.BoolVarP(&options.yes, "yes", "y", false, "agree to the review, the connections and the deny rules without being asked")
	flags.BoolVar(&options.remove, "remove", false, "take the imported entries out of the clients' files, keeping backups")
	flags.StringVar(&options.approval, "approval", "", "allow, or ask before each call; by default what it was, or ask")
	flags.BoolVar(&options.noGrants, "no-grants", false, noGrantsUsage)
	return command
}

func (t *target) initialize(ctx context.Context, options importOptions) error {
	clients, err := t.hookups()
	if err != nil {
		return err
	}
	clients = slices.DeleteFunc(clients, func(h hookup) bool { return !h.Installed() })
	question := "Start the host all the same?"
	if len(clients) == 0 {
		fmt.Println("Found no MCP client on this machine.")
	} else {
		rows := [][]string{{"CLIENT", "FILE"}}
		for _, h := range clients {
			rows = append(rows, []string{h.Title, h.File})
		}
		printTable(rows)
		question = "Review these clients' servers, and connect the clients to plughost?"
	}
	if err := confirm(ctx, options.yes, question); err != nil {
		return err
	}
	owner, err := t.connectOrStart(ctx)
	if err != nil {
		return err
	}

	// No step's failure stops the next, so that one client does not hold up the others.
	var failures []error
	var paths, next []string
	clients = slices.DeleteFunc(clients, func(h hookup) bool {
		hasServers, err := h.hasServers()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s was left out: %w", h.Title, err))
		} else if hasServers {
			paths = append(paths, h.File)
		}
		return err != nil
	})
	if len(paths) > 0 {
		if !options.yes && !options.remove {
			options.remove = confirm(ctx, false, "Once a server is imported, take its old entry out of the client's file (a backup is kept)?") == nil
		}
		if err := importFiles(ctx, owner, paths, options); err != nil {
			failures = append(failures, fmt.Errorf("importing: %w", err))
		}
		if !options.remove {
			next = append(next, "The clients still run their own copies of the servers. `plughost init --remove` takes those entries out.")
		}
	}
	for _, h := range clients {
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err := h.connect(ctx, t, options.yes); err != nil {
			failures = append(failures, fmt.Errorf("connecting %s: %w", h.Title, err))
			continue
		}
		next = append(next, h.Next)
	}
	if len(clients) == 0 {
		next = append(next, "Connect a client with `plughost connect "+strings.Join(clientapp.Names(), "|")+"`.")
	}
	next = append(next, "Run `plughost open` to sign your browser in: that is where plughost asks for keys, sign-ins and approval.")

	failed := errors.Join(failures...)
	if failed != nil {
		fmt.Fprintf(os.Stderr, "\nNot everything worked:\n%s\n", printable(failed.Error()))
		failed = errReported
	}
	fmt.Printf("\nNext:\n  %s\n", strings.Join(next, "\n  "))
	return failed
}

// hasServers reports whether the client's file names a server other than plughost.
func (h hookup) hasServers() (bool, error) {
	opened, err := clientfile.Open(h.File)
	if err != nil || opened.IsEmpty() {
		return false, err
	}
	entries, err := clientconfig.Read(clientconfig.File{Path: h.File, Text: opened.String()}.Trimmed(), clientconfig.Surroundings{})
	return slices.ContainsFunc(entries, func(entry clientconfig.Entry) bool { return !entry.Own }), err
}
