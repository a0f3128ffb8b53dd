package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"plughost/domain/permission"
	"plughost/handlers/rest"
)

func openCommand(t *target) *cobra.Command {
	var printOnly, viewer bool
	command := &cobra.Command{
		Use: "open", Short: "Sign a browser in to the console, starting the host if need be", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			c, err := t.connectOrStart(ctx)
			if err != nil {
				return err
			}
			link, err := c.consoleLink(ctx, viewer)
			if err != nil {
				return err
			}
			fmt.Println(link)
			if printOnly || viewer || !isTerminal(os.Stdout) {
				return nil
			}
			browser.Stdout, browser.Stderr = nil, nil
			if browser.OpenURL(link) != nil {
				fmt.Fprintln(os.Stderr, "Open that link in a browser. It works once.")
			}
			return nil
		},
	}
	command.Flags().BoolVar(&printOnly, "print", false, "only print the one-time link")
	command.Flags().BoolVar(&viewer, "viewer", false, "print a link for a device that may only see what is waiting")
	return command
}

// consoleLink signs a browser in or, for a team's member, leads to the page that does.
func (c *client) consoleLink(ctx context.Context, viewer bool) (string, error) {
	var request rest.SignInLinkRequest
	if viewer {
		request.Role = permission.Viewer
	} else if host, err := c.host(ctx); err != nil || (host.Team && !host.Token.CommandLine) {
		return host.URL + "/sign-in", err
	}
	var link rest.SignInLink
	err := c.do(ctx, http.MethodPost, "/v1/sign-in-links", request, &link)
	return link.URL, err
}
