package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"plughost/domain/permission"
	"plughost/handlers/rest"
	"plughost/server/datadir"
)

const startTimeout = 30 * time.Second

func openCommand(t *target) *cobra.Command {
	var printOnly, viewer bool
	command := &cobra.Command{
		Use: "open", Short: "Sign a browser in to the console, starting the host if need be", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			c, err := t.connect()
			if errors.Is(err, datadir.ErrNotRunning) {
				c, err = t.startHost(ctx)
			}
			if err != nil {
				return err
			}
			var request rest.SignInLinkRequest
			if viewer {
				request.Role, printOnly = permission.Viewer, true
			}
			var link rest.SignInLink
			if err := c.do(ctx, http.MethodPost, "/v1/sign-in-links", request, &link); err != nil {
				return err
			}
			fmt.Println(link.URL)
			if printOnly || !isTerminal(os.Stdout) {
				return nil
			}
			browser.Stdout, browser.Stderr = nil, nil
			if browser.OpenURL(link.URL) != nil {
				fmt.Fprintln(os.Stderr, "Open that link in a browser. It works once.")
			}
			return nil
		},
	}
	command.Flags().BoolVar(&printOnly, "print", false, "only print the one-time link")
	command.Flags().BoolVar(&viewer, "viewer", false, "print a link for a device that may only see what is waiting")
	return command
}

// startHost runs `serve` in the background, where it outlives this command and its terminal.
func (t *target) startHost(ctx context.Context) (*client, error) {
	dir, err := datadir.At(t.dataDir)
	if err != nil {
		return nil, err
	}
	if err := dir.Create(); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(dir.Path(datadir.Log), os.O_CREATE|os.O_TRUNC|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	serve := exec.Command(self, "serve", "--data-dir", string(dir))
	serve.Dir, serve.Stdout, serve.Stderr, serve.SysProcAttr = string(dir), log, log, detached()
	if err := serve.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = serve.Wait() // its log says why
	}()

	deadline := time.After(startTimeout)
	for {
		if c, err := t.connect(); err == nil {
			fmt.Fprintf(os.Stderr, "Started the host as process %d. Its log is %s.\n", serve.Process.Pid, log.Name())
			return c, nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-exited:
			// Another command may have won the race to start it.
			if c, err := t.connect(); err == nil {
				return c, nil
			}
			output, _ := io.ReadAll(io.NewSectionReader(log, 0, 4096))
			return nil, fmt.Errorf("the host did not start: %s", strings.TrimPrefix(strings.TrimSpace(string(output)), "plughost: "))
		case <-deadline:
			return nil, fmt.Errorf("the host did not start within %s; see %s", startTimeout, log.Name())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
