package broker

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// maxGivenSecrets is far more than are valid at once: access tokens are replaced as they run out.
	maxGivenSecrets = 64
	// maxWorkerText bounds a log line or an error message: room for a stack trace.
	maxWorkerText = 8 << 10
)

// boundSecrets returns the credentials bound to the request's script and method, by the worker's names for them.
func (h *host) boundSecrets(ctx context.Context, request nodeRequest) (map[string]string, error) {
	if err := h.Authority.RequireCurrent(ctx); err != nil {
		return nil, err
	}
	secrets := map[string]string{}
	for _, binding := range h.scope.Plugin.Manifest.Workers.Bindings {
		if binding.Entry != request.script || !slices.Contains(binding.Methods, request.method) {
			continue
		}
		value, err := h.Accounts.Bound(ctx, h.scope, binding, request.account)
		if refusal, ok := errors.AsType[*plugin.Error](err); ok {
			return nil, plugin.Errorf(plugin.CodePermissionDenied, "%s", refusal.Message)
		}
		if err != nil {
			return nil, err
		}
		secrets[binding.Name] = value
	}
	return secrets, nil
}

// givenSecrets are the values that a process's workers have been given. A worker may repeat one
// at any later time, so they are taken out of everything that it says.
type givenSecrets struct {
	mu sync.Mutex
	// values has the most recently given last.
	values []string
	hiding *setup.Redactor
}

func (g *givenSecrets) add(secrets map[string]string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, value := range secrets {
		if !slices.Contains(g.values, value) {
			g.hiding = nil
		}
		others := slices.DeleteFunc(g.values, func(known string) bool { return known == value })
		g.values = append(others[max(0, len(others)+1-maxGivenSecrets):], value)
	}
}

func (g *givenSecrets) redactor() *setup.Redactor {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hiding == nil {
		g.hiding = setup.NewRedactor(g.values...)
	}
	return g.hiding
}

// redactLine cuts the text only afterwards, so that no part of a value is left at the cut.
func (g *givenSecrets) redactLine(text string) string {
	if text = g.redactor().Redact(text); len(text) > maxWorkerText {
		text = text[:maxWorkerText] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (g *givenSecrets) redactJSON(value jsontext.Value) (jsontext.Value, error) {
	redacted := g.redactor().RedactJSON(value)
	if !bytes.Equal(redacted, value) && !redacted.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil, plugin.Errorf(CodeProtocolError, "The worker's message has properties whose names differ only in a credential.")
	}
	return redacted, nil
}
