package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

// healthTimeout outlasts the host's own wait for its database.
const healthTimeout = 4 * time.Second

func healthCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "health", Short: "Exit with 0 if the host is ready for calls; needs no token", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := t.locate()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeoutCause(command.Context(), healthTimeout, fmt.Errorf("no answer within %s", healthTimeout))
			defer cancel()
			if err := c.do(ctx, http.MethodGet, "/readyz", nil, nil); err != nil {
				return err
			}
			fmt.Println("ready")
			return nil
		},
	}
}
