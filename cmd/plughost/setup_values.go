package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/handlers/rest"
)

// maxPipedValue is past what the host takes, so that it refuses a longer value and never stores a cut one.
const maxPipedValue = 256 << 10

// askValue asks as a field's type wants: hidden or shown, and a list until an empty line.
func (w *wizard) askValue(ctx context.Context, f plugin.Field) (string, error) {
	ask, prompt := w.ask, f.Label
	switch {
	case f.Type == "secret":
		ask = w.askSecret
	case f.Type == string(plugin.InputDirectory) || f.Type == string(plugin.InputFile):
		say("The server may then read and change what you name. Give an absolute path on the host's machine, or one that starts with ~.")
	case f.Type == string(plugin.InputBoolean):
		prompt += " (true, false)"
	case len(f.Options) > 0:
		prompt += " (" + list(f.Options) + ")"
	}
	value, err := ask(ctx, prompt+":")
	for more := value; f.Multiple && more != "" && err == nil; value += "\n" + more {
		// The end of a pipe ends the list too.
		more, _ = ask(ctx, "Another, or nothing to finish:")
		err = ctx.Err()
	}
	return value, err
}

func (w *wizard) saveValue(ctx context.Context, key, value string) error {
	return w.do(ctx, http.MethodPut, w.path+"/secrets/"+url.PathEscape(key), rest.SecretValue{Value: value}, nil)
}

func (w *wizard) values(ctx context.Context) ([]setup.SecretStatus, error) {
	var all rest.SecretList
	err := w.do(ctx, http.MethodGet, w.path+"/secrets", nil, &all)
	return all.Secrets, err
}

func (w *wizard) mentionOptional(ctx context.Context) error {
	values, err := w.values(ctx)
	target := w.plugin.ID
	if w.shared {
		target += " --shared"
	}
	for _, value := range values {
		if value.Field != nil && !value.Field.Required && !value.Saved && !value.Shared {
			say("%s is optional: `plughost setup %s --value %s` sets it.", value.Label, target, value.Key)
		}
	}
	return err
}

func (w *wizard) changeValue(ctx context.Context, key string) error {
	values, err := w.values(ctx)
	if err = cmp.Or(err, w.refresh(ctx)); err != nil {
		return err
	}
	var keys []string
	for _, value := range values {
		if value.Key == key {
			return w.change(ctx, value)
		}
		keys = append(keys, value.Key)
	}
	return fmt.Errorf("%s has no value %q; it has: %s", w.plugin.ID, key, list(keys))
}

func (w *wizard) change(ctx context.Context, status setup.SecretStatus) (err error) {
	w.sayDestination(status.Key, status.Label)
	var value string
	if isTerminal(os.Stdin) {
		f := *cmp.Or(status.Field, &plugin.Field{Type: "secret", Label: status.Label})
		if about := strings.TrimSpace(f.Description); about != "" {
			say("%s", about)
		}
		value, err = w.askValue(ctx, f)
	} else {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, maxPipedValue))
		value = string(piped)
	}
	if err == nil {
		err = w.saveValue(ctx, status.Key, value)
	}
	if err == nil {
		fmt.Printf("Saved %s.\n", oneLine(status.Label))
	}
	return err
}
