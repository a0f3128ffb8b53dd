package main

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"plughost/server/datadir"
)

func stopCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "stop", Short: "Stop the host, once its running calls have finished", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := t.connect()
			if errors.Is(err, datadir.ErrNotRunning) {
				fmt.Println("No host is running.")
				return nil
			} else if err != nil {
				return err
			}
			const route = "/v1/host/stop"
			if t.url != "" {
				if err = c.do(command.Context(), http.MethodPost, route, nil, nil); err == nil {
					fmt.Println("The host is stopping.")
				}
				return err
			}
			dir, err := datadir.At(t.dataDir)
			if err != nil {
				return err
			}
			// With the turn, no other command starts the next host before this one is seen to be gone.
			done, err := dir.TakeTurn(command.Context())
			if err != nil {
				return err
			}
			defer done()
			if err := c.do(command.Context(), http.MethodPost, route, nil, nil); err != nil {
				return err
			}
			if err = dir.AwaitRelease(command.Context()); err == nil {
				fmt.Println("The host has stopped.")
			}
			return err
		},
	}
}
