package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"plughost/cmd/plughost/bridge"
	"plughost/domain/files"
)

// The endpoints that list every plugin's tools.
const (
	fixedEndpoint  = "fixed"
	directEndpoint = "tools"
	endpointUsage  = "fixed, for a few tools that reach every plugin (/mcp); or tools, to list each plugin's tools too (/mcp/tools)"
)

// bridgeGCPercent lets a heap of a megabyte or two take large messages without a collection for every few.
const bridgeGCPercent = 400

func mcpCommand(t *target) *cobra.Command {
	var name, endpoint, pluginID, workdir string
	var noBrowser bool
	command := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on stdin and stdout, starting the host if need be", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			path, err := endpointPath(endpoint, pluginID)
			if err != nil {
				return err
			}
			if !isClientName(name) {
				return errors.New("--client takes up to 64 lower-case letters, digits and hyphens")
			}
			host, err := newBridgeHost(t, clientToken{name, asksItself(name, endpoint)}, projectFolder(workdir))
			if err != nil {
				return err
			}
			config := bridge.Config{Host: host, Path: path, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
			if !noBrowser && hasDesktop() {
				browser.Stdout, browser.Stderr = nil, nil
				config.OpenLink = browser.OpenURL
			}
			// A client that has gone must not kill the bridge before it has ended its session.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGHUP)
			defer stop()
			defer host.endSession(ctx)
			debug.SetGCPercent(bridgeGCPercent)
			stdin, restore := relayInput()
			defer restore()
			bridge.Run(ctx, config, stdin, os.Stdout)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&endpoint, "endpoint", fixedEndpoint, endpointUsage)
	flags.StringVar(&pluginID, "plugin", "", "serve this plugin alone, under its own tool names")
	flags.StringVar(&name, "client", "default", "whose token to use")
	flags.StringVar(&workdir, "workdir", ".", "the project's folder; empty for none")
	flags.BoolVar(&noBrowser, "no-browser", false, "never open a card in the browser")
	command.MarkFlagsMutuallyExclusive("endpoint", "plugin")
	return command
}

func endpointPath(endpoint, pluginID string) (string, error) {
	switch {
	case pluginID != "":
		return "/mcp/plugins/" + url.PathEscape(pluginID), nil
	case endpoint == fixedEndpoint:
		return "/mcp", nil
	case endpoint == directEndpoint:
		return "/mcp/tools", nil
	}
	return "", fmt.Errorf("--endpoint is %s or %s, not %q", fixedEndpoint, directEndpoint, endpoint)
}

// projectFolder returns "" for the places where clients start a server when they have no project.
func projectFolder(workdir string) string {
	if workdir == "" {
		return ""
	}
	// An editor leaves its placeholder as it is when no folder is open.
	if strings.HasPrefix(workdir, "${") {
		workdir = "."
	}
	folder, err := filepath.Abs(workdir)
	if info, missing := os.Stat(folder); err != nil || missing != nil || !info.IsDir() {
		fmt.Fprintf(os.Stderr, "plughost: %s is not a folder, so the session has no working directory\n", workdir)
		return ""
	}
	home, _ := os.UserHomeDir()
	if resolved := files.RealPath(folder); filepath.Dir(resolved) == resolved || (home != "" && files.Within(resolved, files.RealPath(home))) {
		return ""
	}
	return folder
}

// hasDesktop reports whether a page that is opened here reaches the user's eyes.
func hasDesktop() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	_, err := exec.LookPath("xdg-open")
	return err == nil && cmp.Or(os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY")) != ""
}
