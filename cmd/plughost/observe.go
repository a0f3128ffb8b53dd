package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

func observeCommands(t *target) []*cobra.Command {
	return []*cobra.Command{
		logsCommand(t), auditCommand(t),
		tableCommand(t, "services", "List background services and how they are doing", func(list rest.ServiceList) [][]string {
			rows := [][]string{{"PLUGIN", "SERVICE", "STATE", "RESTARTS", "NOTE"}}
			for _, s := range list.Services {
				rows = append(rows, []string{s.PluginID, s.ServiceID, string(s.State), strconv.Itoa(s.Restarts), s.Message})
			}
			return rows
		}),
		tableCommand(t, "themes", "List the themes that plugins bring", func(list rest.ThemeList) [][]string {
			rows := [][]string{{"ID", "LABEL", "BASE"}}
			for _, theme := range list.Themes {
				rows = append(rows, []string{theme.ID, theme.Label, theme.Base})
			}
			return rows
		}),
		tableCommand(t, "views", "List the views that plugins dock in the console", func(list rest.ViewList) [][]string {
			rows := [][]string{{"ID", "TITLE"}}
			for _, view := range list.Views {
				rows = append(rows, []string{view.ID, view.Title})
			}
			return rows
		}),
	}
}

// tableCommand prints what /v1/<name> lists.
func tableCommand[T any](t *target, name, short string, table func(T) [][]string) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			return show(ctx, c, "/v1/"+name, asJSON, func(list T) {
				if rows := table(list); len(rows) > 1 {
					printTable(rows)
				} else {
					fmt.Printf("No enabled plugin has %s.\n", name)
				}
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func logsCommand(t *target) *cobra.Command {
	var follow, asJSON bool
	command := &cobra.Command{
		Use: "logs ID", Short: "Print what a plugin has logged", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			for after := int64(0); ; {
				page, err := c.logs(ctx, args[0], after, follow)
				for _, line := range page.Lines {
					if asJSON {
						encoded, _ := json.Marshal(line, lenient) // it has just been decoded
						printJSON(encoded)
						continue
					}
					printLogLine(line)
				}
				select {
				case <-ctx.Done(): // Ctrl-C is how following ends.
					return nil
				default:
				}
				if err != nil || !follow {
					return err
				}
				after = page.Next
			}
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each line as JSON")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines")
	return command
}

// logs returns a plugin's lines after a place in its log, and can wait a while for a first one.
func (c *client) logs(ctx context.Context, id string, after int64, wait bool) (page rest.LogPage, err error) {
	err = c.do(ctx, http.MethodGet, fmt.Sprintf("%s/logs?after=%d&wait=%t", pluginPath(id), after, wait), nil, &page)
	return page, err
}

// printLogLine indents further lines, so that a plugin's text cannot pass for the command's own.
func printLogLine(line rest.LogLine) {
	text := strings.ReplaceAll(printable(strings.TrimRight(line.Text, "\n")), "\n", "\n    ")
	fmt.Printf("%s %-5s %s\n", line.At.Local().Format(time.TimeOnly), oneLine(line.Level), text)
}

func auditCommand(t *target) *cobra.Command {
	var asJSON bool
	var filter rest.ListAuditParams
	command := &cobra.Command{
		Use: "audit", Short: "Query the audit log, newest first", Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			var team rest.MemberList
			if filter.User != "" {
				if err := c.do(ctx, http.MethodGet, "/v1/members", nil, &team); err != nil {
					return err
				}
				if m, found := findMember(team.Members, filter.User); found {
					filter.User = string(m.ID)
				} else if filter.User != "all" && filter.User != string(plugin.LocalUser) {
					return errNoMember(filter.User)
				}
			}
			query := url.Values{"limit": {strconv.Itoa(filter.Limit)}, "before": {strconv.FormatInt(filter.Before, 10)}}
			for name, value := range map[string]string{"pluginId": filter.PluginID, "action": filter.Action, "outcome": filter.Outcome, "user": filter.User} {
				if value != "" {
					query.Set(name, value)
				}
			}
			return show(ctx, c, "/v1/audit?"+query.Encode(), asJSON, func(page rest.AuditPage) {
				rows := [][]string{{"TIME", "ACTOR", "ACTION", "PLUGIN", "TARGET", "OUTCOME"}}
				for _, e := range page.Entries {
					rows = append(rows, []string{e.At.Local().Format(time.DateTime), e.Actor, e.Action, e.PluginID, e.Target, e.Outcome})
				}
				if filter.User != "" {
					addMemberColumn(rows, page.Entries, team.Members)
				}
				printTable(rows)
				if page.Next != 0 {
					fmt.Printf("For older entries, add --before %d.\n", page.Next)
				}
			})
		}),
	}
	flags := command.Flags()
	flags.StringVar(&filter.User, "member", "", "for administrators: the entries of the member with this email or id, or of all")
	flags.StringVar(&filter.PluginID, "plugin", "", "only this plugin's entries")
	flags.StringVar(&filter.Action, "action", "", "only this action, such as call or plugin.crash")
	flags.StringVar(&filter.Outcome, "outcome", "", "only this outcome: ok, or an error code")
	flags.Int64Var(&filter.Before, "before", 0, "go on from an earlier page")
	flags.IntVar(&filter.Limit, "limit", 50, "how many entries, up to 1000")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
