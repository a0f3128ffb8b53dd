package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"plughost/handlers/rest"
)

func permissionsCommand(t *target) *cobra.Command {
	var asJSON bool
	var grant, revoke []string
	command := &cobra.Command{
		Use: "permissions ID", Short: "Show, grant or revoke the permissions that a plugin declares", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			path := pluginPath(args[0]) + "/permissions"
			change := func(verb string, permissions []string) error {
				if len(permissions) == 0 {
					return nil
				}
				return c.do(ctx, http.MethodPost, path+"/"+verb, map[string][]string{"permissions": permissions}, nil)
			}
			if err := change("grant", grant); err != nil {
				return err
			}
			if err := change("revoke", revoke); err != nil {
				return err
			}
			return show(ctx, c, path, asJSON, printPermissions)
		}),
	}
	flags := command.Flags()
	flags.StringSliceVar(&grant, "grant", nil, "give these permissions back")
	flags.StringSliceVar(&revoke, "revoke", nil, "take these permissions away, at once")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printPermissions(state rest.PermissionState) {
	if len(state.Declared) == 0 {
		fmt.Println("The plugin declares no permissions.")
		return
	}
	rows := [][]string{{"PERMISSION", "STATE"}}
	for _, permission := range state.Declared {
		standing := "revoked"
		if slices.Contains(state.Granted, permission) {
			standing = "granted"
		}
		rows = append(rows, []string{string(permission), standing})
	}
	printTable(rows)
}
