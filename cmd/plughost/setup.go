package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

func setupCommand(t *target) *cobra.Command {
	var again, shared, withdraw bool
	var only string
	command := &cobra.Command{
		Use:   "setup ID",
		Short: "Set a plugin up in the terminal",
		Long: "Ask for whatever a plugin still needs. Calls that wait for it then go on.\n" +
			"A sign-in can be done in a browser on any machine. Answers can also be piped in, one to a line.",
		Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			w := &wizard{client: c, input: newInput(), path: pluginPath(args[0]), shared: shared}
			switch {
			case withdraw && !shared:
				return errors.New("--withdraw goes with --shared")
			case withdraw:
				return w.withdraw(ctx)
			case only != "":
				return w.changeValue(ctx, only)
			}
			return w.run(ctx, again)
		}),
	}
	command.Flags().BoolVar(&again, "again", false, "ask for what is already set up too, to replace it or add an account")
	command.Flags().StringVar(&only, "value", "", "change only the value with this key, which may be an optional one; from a pipe, all of its input is the value")
	command.Flags().BoolVar(&shared, "shared", false, "as an administrator, provide the credentials for the whole team")
	command.Flags().BoolVar(&withdraw, "withdraw", false, "with --shared, delete the team's credentials, so that each member gives their own")
	return command
}

// wizard sets one plugin up through the same routes as any other client.
type wizard struct {
	*client
	*input
	path   string
	plugin rest.PluginDetail
	shared bool
}

func (w *wizard) refresh(ctx context.Context) error {
	w.plugin = rest.PluginDetail{}
	if err := w.do(ctx, http.MethodGet, w.path, nil, &w.plugin); err != nil {
		return err
	}
	if w.plugin.Setup == nil {
		return errors.New(w.plugin.Error)
	}
	return nil
}

func (w *wizard) run(ctx context.Context, again bool) error {
	if err := w.refresh(ctx); err != nil {
		return err
	}
	if reauth := w.plugin.Setup.Reauth; reauth != nil && !again {
		say("%s lacks these scopes: %s.", reauth.Requirement.Label, list(reauth.MissingScopes))
		if err := cmp.Or(w.signIn(ctx, reauth.Key), w.refresh(ctx)); err != nil {
			return err
		}
		if still := w.plugin.Setup.Reauth; still != nil && still.Key == reauth.Key {
			return fmt.Errorf("the default account still lacks %s", list(still.MissingScopes))
		}
	}
	for i := 0; i < len(w.plugin.Setup.Groups); i++ {
		items := w.giveable(w.plugin.Setup.Groups[i])
		if len(items) == 0 {
			if err := w.passOver(w.plugin.Setup.Groups[i]); err != nil {
				return err
			}
			continue
		}
		for redo := again || w.lacksSharedAccount(ctx, items); redo || !w.plugin.Setup.Groups[i].Satisfied(); {
			err := w.satisfy(ctx, items)
			// A person can correct what was refused; a pipe would go on with answers meant for other questions.
			if _, redo = errors.AsType[*refusal](err); redo && isTerminal(os.Stdin) {
				say("%v", err)
			} else if err != nil {
				return err
			}
			groups := len(w.plugin.Setup.Groups)
			if err := w.refresh(ctx); err != nil {
				return err
			}
			if len(w.plugin.Setup.Groups) != groups {
				return errors.New("the plugin was updated meanwhile; run this again")
			}
		}
	}
	if w.shared {
		fmt.Printf("%s is set up for the whole team.\n", oneLine(w.plugin.Name))
	} else {
		fmt.Printf("%s is set up.\n", oneLine(w.plugin.Name))
	}
	return w.mentionOptional(ctx)
}

func say(format string, args ...any) { fmt.Fprintln(os.Stderr, oneLine(fmt.Sprintf(format, args...))) }

func (w *wizard) choose(ctx context.Context, items []plugin.Item) (plugin.Item, error) {
	if len(items) == 1 {
		return items[0], nil
	}
	say("Any one of these is enough:")
	for i, item := range items {
		say("%d. %s (%s)", i+1, item.Label, item.State)
	}
	reply, err := w.ask(ctx, "Which?")
	if n, _ := strconv.Atoi(reply); n >= 1 && n <= len(items) {
		return items[n-1], nil
	}
	return plugin.Item{}, errors.Join(err, fmt.Errorf("answer with a number from 1 to %d", len(items)))
}

func (w *wizard) satisfy(ctx context.Context, items []plugin.Item) error {
	item, err := w.choose(ctx, items)
	if err != nil {
		return err
	}
	_, key, _ := strings.Cut(item.Ref, ":")
	if item.Kind != plugin.RequirePluginConfig {
		w.sayDestination(key, item.Label)
	}
	if item.Description != "" {
		say("%s", item.Description)
	}
	switch item.Kind {
	case plugin.RequireSecret:
		value, err := w.askValue(ctx, item.Actions[0].Form.Fields[0])
		if err != nil {
			return err
		}
		return w.saveValue(ctx, key, value)
	case plugin.RequireOAuth:
		return w.signIn(ctx, key)
	case plugin.RequireConnection:
		var request rest.ConnectionRequest
		if err := w.fill(ctx, field{"Host:", &request.Host, false}, field{"Token:", &request.Token, true}); err != nil {
			return err
		}
		return w.do(ctx, http.MethodPost, w.path+"/connections/"+url.PathEscape(key), request, nil)
	case plugin.RequirePluginConfig:
		return w.saveSetting(ctx, key, item.Label)
	case plugin.RequireClientConfig:
		return w.addProvider(ctx, item.Label)
	default:
		return fmt.Errorf("%s can be set up only in the console", item.Label)
	}
}

func (w *wizard) sayDestination(key, label string) {
	if i := slices.IndexFunc(w.plugin.Access.Credentials, func(c plugin.CredentialAccess) bool { return c.Key == key }); i >= 0 {
		say("%s: %s.", label, describeDestination(w.plugin.Access.Credentials[i].Destination))
		if w.shared && w.plugin.Access.Credentials[i].Destination.NativeCode && !w.plugin.Access.Credentials[i].Plain {
			say("That code runs for every member, and can hand the value to any of them.")
		}
	}
}

type field struct {
	prompt string
	into   *string
	secret bool
}

func (w *wizard) fill(ctx context.Context, fields ...field) (err error) {
	for _, f := range fields {
		ask := w.ask
		if f.secret {
			ask = w.askSecret
		}
		if *f.into, err = ask(ctx, f.prompt); err != nil {
			return err
		}
	}
	return nil
}

func (w *wizard) saveSetting(ctx context.Context, name, label string) error {
	value, err := w.ask(ctx, label+":")
	if err != nil {
		return err
	}
	var settings map[string]jsontext.Value
	if err := w.do(ctx, http.MethodGet, w.path+"/kv", nil, &settings); err != nil {
		return err
	}
	if settings[name], err = jsontext.AppendQuote(nil, value); err != nil {
		return err
	}
	return w.do(ctx, http.MethodPut, w.path+"/kv", settings, nil)
}

func (w *wizard) addProvider(ctx context.Context, label string) error {
	say("%s: name an OpenAI-compatible endpoint. Leave out the kinds of model that it does not serve.", label)
	var id string
	request := rest.ProviderRequest{APIKey: new(string)}
	err := w.fill(ctx,
		field{"A name for it, such as openai:", &id, false},
		field{"Base URL, such as https://api.openai.com/v1:", &request.BaseURL, false},
		field{"API key, if it needs one:", request.APIKey, true},
		field{"Text model:", &request.Models.Text, false},
		field{"Image model:", &request.Models.Image, false},
		field{"Embedding model:", &request.Models.Embedding, false})
	if err != nil {
		return err
	}
	return w.do(ctx, http.MethodPut, "/v1/providers/"+url.PathEscape(id), request, nil)
}
