package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/handlers/rest"
)

func listCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List the installed plugins", Args: cobra.NoArgs,
		RunE: t.run(func(ctx context.Context, c *client, _ []string) error {
			return show(ctx, c, "/v1/plugins", asJSON, func(installed rest.PluginList) {
				if len(installed.Plugins) == 0 {
					fmt.Println("No plugin is installed. Try `plughost install hello`.")
					return
				}
				rows := [][]string{{"ID", "VERSION", "STATUS", "NAME"}}
				for _, p := range installed.Plugins {
					rows = append(rows, []string{p.ID, shownVersion(p.Version), status(p.Enabled, p.NeedsSetup, p.State) + marks(p.Yanked, p.UpdateVersion), p.Name})
				}
				printTable(rows)
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func status(enabled, needsSetup bool, state plugin.State) string {
	switch {
	case !enabled:
		return "disabled"
	case needsSetup:
		return "needs setup"
	case state == plugin.StateOff:
		return "ready"
	default:
		return strings.ReplaceAll(string(state), "_", " ")
	}
}

// marks follow a status.
func marks(yanked bool, update string) (text string) {
	if yanked {
		text += ", yanked"
	}
	if update != "" {
		text += ", " + update + " available"
	}
	return text
}

func updateRows(p rest.PluginDetail) (rows [][]string) {
	if p.Yanked {
		rows = append(rows, []string{"Yanked", cmp.Or(p.YankReason, "its provider has withdrawn this version")})
	}
	if p.UpdateAvailable {
		rows = append(rows, []string{"Update", p.UpdateVersion + "; `plughost update " + p.ID + "` installs it"})
	}
	if p.AutoUpdate {
		rows = append(rows, []string{"Auto-update", "on"})
	}
	if previous := shownVersion(p.PreviousVersion); previous != "" {
		rows = append(rows, []string{"Previous", previous + "; `plughost rollback " + p.ID + "` goes back to it"})
	}
	if p.PublisherKeyID != "" {
		rows = append(rows, []string{"Publisher's key", p.PublisherKeyID})
	}
	return rows
}

func infoCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "info ID", Short: "Show a plugin's tools, what it may reach and what it still needs", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			var permissions rest.PermissionState
			if err := c.do(ctx, http.MethodGet, pluginPath(args[0])+"/permissions", nil, &permissions); err != nil {
				return err
			}
			var saved rest.SecretList
			if err := c.do(ctx, http.MethodGet, pluginPath(args[0])+"/secrets", nil, &saved); err != nil {
				return err
			}
			return show(ctx, c, pluginPath(args[0]), asJSON, func(p rest.PluginDetail) {
				printPlugin(p, saved.Secrets, slices.DeleteFunc(permissions.Declared, func(declared plugin.Permission) bool { return declared.Among(permissions.Granted) }))
			})
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printPlugin(p rest.PluginDetail, saved []setup.SecretStatus, revoked []plugin.Permission) {
	printHeading(p.Name, p.Version, p.ID, p.Author, p.Description)
	rows := [][]string{{"Status", status(p.Enabled, p.NeedsSetup, p.State)}}
	rows = append(rows, []string{"Approval", string(p.Approval)})
	rows = append(rows, updateRows(p)...)
	if len(p.DisabledIn) > 0 {
		rows = append(rows, []string{"Off in", list(p.DisabledIn)})
	}
	if len(p.OnlyIn) > 0 {
		rows = append(rows, []string{"Only in", list(p.OnlyIn)})
	}
	if p.Error != "" {
		rows = append(rows, []string{"Error", p.Error})
	}
	if p.Setup != nil {
		for _, group := range p.Setup.Groups {
			var alternatives []string
			for _, item := range group.Items {
				alternatives = append(alternatives, fmt.Sprintf("%s (%s)", item.Label, item.State))
			}
			rows = append(rows, []string{"Needs", strings.Join(alternatives, " or ")})
		}
	}
	rows = append(rows, accessRows(p.Access, "")...)
	for _, value := range saved {
		if value.Value != "" {
			rows = append(rows, []string{"Saved", value.Label + ": " + list(strings.Split(value.Value, "\n"))})
		}
	}
	if len(revoked) > 0 {
		rows = append(rows, []string{"Revoked", list(revoked)})
	}
	rows = append(rows, unavailableRows(p.Unavailable)...)
	for _, manual := range p.Manuals {
		rows = append(rows, []string{"Manual", manual.Name + ": " + manual.Description})
	}
	for _, tool := range p.Tools {
		rows = append(rows, []string{"Tool", tool.Name + ": " + tool.Description})
	}
	for _, tool := range p.ToolsOff {
		rows = append(rows, []string{"Tool (off)", tool.Name + ": " + tool.Description})
	}
	if p.ToolsUnknown {
		rows = append(rows, []string{"Tools", "not known yet; `plughost check " + p.ID + "` lists them"})
	}
	printTable(rows)
}

// switchCommand is enable or disable.
func switchCommand(t *target, verb string) *cobra.Command {
	capitalised := strings.ToUpper(verb[:1]) + verb[1:]
	return &cobra.Command{
		Use: verb + " ID", Short: capitalised + " a plugin", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			var p rest.PluginDetail
			if err := c.do(ctx, http.MethodPost, pluginPath(args[0])+"/"+verb, nil, &p); err != nil {
				return err
			}
			fmt.Printf("%sd %s.\n", capitalised, args[0])
			return loadFailure(p)
		}),
	}
}

func loadFailure(p rest.PluginDetail) error {
	if p.Enabled && p.State == plugin.StateLoadError {
		return fmt.Errorf("%s did not load: %s", p.ID, p.Error)
	}
	return nil
}

func uninstallCommand(t *target) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "uninstall ID", Short: "Uninstall a plugin and erase its credentials and settings", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			var p rest.PluginDetail
			if err := c.do(ctx, http.MethodGet, pluginPath(args[0]), nil, &p); err != nil {
				return err
			}
			whose := "its"
			if host, _ := c.host(ctx); host.Team {
				whose = "every member's"
			}
			if err := confirm(ctx, yes, "Uninstall "+p.Name+" and erase "+whose+" credentials and settings?"); err != nil {
				return err
			}
			if err := c.do(ctx, http.MethodDelete, pluginPath(p.ID), nil, nil); err != nil {
				return err
			}
			fmt.Printf("Uninstalled %s.\n", p.ID)
			return nil
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}
