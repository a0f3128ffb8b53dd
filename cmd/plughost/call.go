package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"plughost/domain/call"
	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

func callCommand(t *target) *cobra.Command {
	var wait bool
	var workdir string
	command := &cobra.Command{
		Use:   "call ID TOOL [JSON]",
		Short: "Call a plugin's tool and print the result",
		Long: "Call a plugin's tool with a JSON object of arguments, or with - to read it from stdin.\n" +
			"It prints {ok: true, result} or {ok: false, errorCode, message}.",
		Example: `  plughost call hello greet '{"name": "Ada"}'`,
		Args:    cobra.RangeArgs(2, 3),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			arguments, err := readArguments(args[2:])
			if err != nil {
				return err
			}
			request := map[string]any{"ghost_id": args[0], "tool": args[1], "args": arguments}
			if wait {
				announceSetup(ctx, c, args[0])
			}
			var envelope jsontext.Value
			err = inSession(ctx, c, workdir, wait, func(sessionID string) error {
				if sessionID != "" {
					request["session_id"] = sessionID
				}
				return c.do(ctx, http.MethodPost, "/v1/calls", request, &envelope)
			})
			if refused, ok := errors.AsType[*refusal](err); ok {
				envelope, err = refused.body, errReported
			} else if ctx.Err() != nil {
				return errors.New("interrupted; a call that was still waiting will not run")
			} else if err != nil {
				return err
			}
			printJSON(envelope)
			return err
		}),
	}
	command.Flags().StringVar(&workdir, "workdir", "", "the folder that the tool works on")
	command.Flags().BoolVar(&wait, "wait", isTerminal(os.Stdin) && isTerminal(os.Stderr),
		"wait for the user to set the plugin up, even with no console open; on by default in a terminal")
	return command
}

func readArguments(given []string) (arguments jsontext.Value, err error) {
	if len(given) == 0 {
		return jsontext.Value("{}"), nil
	}
	text := []byte(given[0])
	if given[0] == "-" {
		if text, err = io.ReadAll(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(bytes.TrimSpace(text), &arguments, lenient); err != nil {
		return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	return arguments, nil
}

// announceSetup tells the user where to go if the call is about to wait. Any failure is the call's to report.
func announceSetup(ctx context.Context, c *client, id string) {
	var info call.Description
	var host rest.Host
	if c.do(ctx, http.MethodGet, "/v1/agent/plugins/"+url.PathEscape(id), nil, &info) == nil &&
		info.Ghost.Setup != nil && info.Ghost.Setup.State == plugin.Required && c.do(ctx, http.MethodGet, "/v1/host", nil, &host) == nil {
		fmt.Fprintf(os.Stderr, "Waiting for you to set up %s at %s/setup/%s or with `plughost setup %[3]s`.\n", oneLine(info.Ghost.Name), host.URL, id)
	}
}
