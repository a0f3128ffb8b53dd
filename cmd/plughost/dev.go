package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/spf13/cobra"

	"plughost/handlers/rest"
)

func devCommands(t *target) []*cobra.Command {
	return []*cobra.Command{{
		Use: "reload ID", Short: "Start a plugin afresh; one under development is read from its folder again", Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			var p rest.PluginDetail
			if err := c.do(ctx, http.MethodPost, pluginPath(args[0])+"/reload", nil, &p); err != nil {
				return err
			}
			fmt.Printf("Reloaded %s %s.\n", p.ID, oneLine(p.Version))
			return loadFailure(p)
		}),
	}}
}

// devInstallerFor names the folder instead of uploading it, since the host goes on reading it.
func devInstallerFor(ctx context.Context, c *client, folder string, options rest.InstallRequest) (installer, error) {
	folder, err := filepath.Abs(folder)
	return func(digest string, installed *rest.PluginDetail) error {
		request := rest.DevRequest{Path: folder, Digest: digest, Replace: options.Replace, Approval: options.Approval}
		return c.do(ctx, http.MethodPost, "/v1/dev-plugins", request, installed)
	}, err
}
