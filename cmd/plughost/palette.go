package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"plughost/handlers/rest"
)

// maxShownDescription keeps a row of a table near one line.
const maxShownDescription = 80

func paletteCommands(t *target) []*cobra.Command {
	return []*cobra.Command{commandsCommand(t), runCommand(t), toolsCommand(t)}
}

func searchPath(path string, words []string, limit int) string {
	return path + "?" + url.Values{"q": {strings.Join(words, " ")}, "limit": {strconv.Itoa(limit)}}.Encode()
}

func commandsCommand(t *target) *cobra.Command {
	var asJSON, recent bool
	var limit int
	command := &cobra.Command{
		Use: "commands [QUERY]", Short: "Find plugins' commands, best first",
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			path := searchPath("/v1/command-palette/search", args, limit)
			if recent {
				if len(args) > 0 {
					return errors.New("--recent takes no query")
				}
				path = "/v1/command-palette/recent"
			}
			return show(ctx, c, path, asJSON, func(found rest.CommandList) {
				if len(found.Commands) == 0 {
					fmt.Println("No command was found.")
					return
				}
				rows := [][]string{{"ID", "PLUGIN", "TITLE"}}
				for _, command := range found.Commands {
					rows = append(rows, []string{command.ID, command.PluginName, command.Title})
				}
				printTable(rows)
			})
		}),
	}
	command.Flags().BoolVar(&recent, "recent", false, "list the commands last run")
	command.Flags().IntVar(&limit, "limit", 0, "list at most so many, up to 200 (default 50)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("recent", "limit")
	return command
}

func runCommand(t *target) *cobra.Command {
	var workdir string
	command := &cobra.Command{
		Use: "run ID", Short: "Run a plugin's command", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			err := inSession(ctx, c, workdir, false, func(sessionID string) error {
				return c.do(ctx, http.MethodPost, "/v1/command-palette/execute", rest.CommandRequest{ID: args[0], SessionID: sessionID}, nil)
			})
			if err != nil {
				return err
			}
			fmt.Printf("Ran %s.\n", oneLine(args[0]))
			return nil
		}),
	}
	command.Flags().StringVar(&workdir, "workdir", "", "the folder that the command gets as its workspace")
	return command
}

func toolsCommand(t *target) *cobra.Command {
	var asJSON bool
	var limit int
	command := &cobra.Command{
		Use: "tools QUERY", Short: "Find tools across all plugins, best first", Args: cobra.MinimumNArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			return show(ctx, c, searchPath("/v1/agent/tools", args, limit), asJSON, func(found rest.ToolMatches) {
				if len(found.Tools) == 0 {
					fmt.Println("No tool was found.")
					return
				}
				rows := [][]string{{"PLUGIN", "TOOL", "DESCRIPTION"}}
				for _, tool := range found.Tools {
					rows = append(rows, []string{tool.GhostID, tool.Tool, fmt.Sprintf("%.*s", maxShownDescription, tool.Description)})
				}
				printTable(rows)
			})
		}),
	}
	command.Flags().IntVar(&limit, "limit", 0, "list at most so many, up to 50 (default 8)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
