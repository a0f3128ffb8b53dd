package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

func settingsCommands(t *target) []*cobra.Command {
	return []*cobra.Command{settingsCommand(t), panelCommand(t)}
}

func settingsCommand(t *target) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "settings ID [KEY=VALUE...]", Short: "Show a plugin's typed settings, or change them, all or none", Args: cobra.MinimumNArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			path := pluginPath(args[0]) + "/settings"
			if len(args) > 1 {
				if err := changeSettings(ctx, c, path, args[1:]); err != nil {
					return err
				}
			}
			return show(ctx, c, path, asJSON, printSettings)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func changeSettings(ctx context.Context, c *client, path string, assignments []string) error {
	var state rest.SettingsState
	if err := c.do(ctx, http.MethodGet, path, nil, &state); err != nil {
		return err
	}
	changes := map[string]any{}
	for _, assignment := range assignments {
		key, typed, assigns := strings.Cut(assignment, "=")
		if !assigns {
			return fmt.Errorf("%q is not KEY=VALUE", assignment)
		}
		changes[key] = typed
		i := slices.IndexFunc(state.Settings, func(s plugin.Setting) bool { return s.Key == key })
		if i >= 0 && !takesAsText(state.Settings[i], typed) {
			if !jsontext.Value(typed).IsValid() {
				return fmt.Errorf("%q is no value for the %s setting %q", typed, state.Settings[i].Type, key)
			}
			changes[key] = jsontext.Value(typed)
		}
	}
	return c.do(ctx, http.MethodPatch, path, changes, nil)
}

// takesAsText reports whether what was typed is the value itself, and not JSON.
func takesAsText(setting plugin.Setting, typed string) bool {
	return setting.Type == "string" || setting.Type == "shortcut" || slices.ContainsFunc(setting.Options, func(option plugin.SettingOption) bool {
		var text string
		return json.Unmarshal(option.Value, &text) == nil && text == typed
	})
}

func printSettings(state rest.SettingsState) {
	if len(state.Settings) == 0 {
		fmt.Println("The plugin declares no settings.")
		return
	}
	var values map[string]jsontext.Value
	_ = json.Unmarshal(state.Values, &values, lenient) // the contract makes it an object
	rows := [][]string{{"KEY", "TYPE", "VALUE", "TITLE"}}
	for _, setting := range state.Settings {
		var options []string
		for _, option := range setting.Options {
			options = append(options, string(option.Value))
		}
		kind := strings.TrimSpace(setting.Type + " " + strings.Join(options, "|"))
		rows = append(rows, []string{setting.Key, kind, string(values[setting.Key]), setting.Title})
	}
	printTable(rows)
}

func panelCommand(t *target) *cobra.Command {
	var request rest.PanelRequest
	command := &cobra.Command{
		Use: "panel ID", Short: "Show a plugin's panel in the open consoles, and print its address", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) (err error) {
			if request.Workspace != "" {
				if request.Workspace, err = filepath.Abs(request.Workspace); err != nil {
					return err
				}
			}
			var opened rest.ActionResult
			if err := c.do(ctx, http.MethodPost, pluginPath(args[0])+"/panel", request, &opened); err != nil {
				return err
			}
			fmt.Println(opened.OpenURL)
			return nil
		}),
	}
	command.Flags().StringVar(&request.Workspace, "workdir", "", "the folder that the panel works on")
	return command
}
