package setup

import (
	"context"
	"maps"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// authorization returns the Authorization header that the server is declared with, if the request had it.
func (r *refused) authorization() plugin.Template {
	for name, template := range r.server.Headers {
		if strings.EqualFold(name, "Authorization") && r.Sent.Headers[name] != "" {
			return template
		}
	}
	return nil
}

// keysSent returns the secrets that a 401 may be about: those in the Authorization header, or else all that the server is sent.
func (r *refused) keysSent() []*plugin.Credential {
	if len(r.Sent.Secrets) == 0 {
		return nil
	}
	parts := r.authorization()
	if parts == nil {
		parts = slices.Concat(append(slices.Collect(maps.Values(r.server.Headers)), r.server.URL)...)
	}
	var keys []*plugin.Credential
	for _, part := range parts {
		if c := r.scope.Plugin.Manifest.Credential(part.Text); part.From == plugin.FromCredential && c != nil && c.Input != nil && !c.Input.Plain {
			keys = append(keys, c)
		}
	}
	return keys
}

// expireKeys makes the card ask for the refused values again, except for any that the user has replaced meanwhile.
func (r *refused) expireKeys(ctx context.Context, state *State, keys []*plugin.Credential) error {
	var labels []string
	for _, c := range keys {
		labels = append(labels, c.Label)
		if secret := state.Credentials[c.Key].secret(c); secret != nil && slices.Contains(r.Sent.Secrets, secret.Value) {
			if err := r.store.markSecret(ctx, state.Credentials[c.Key].keeper(r.scope), c.Key, secret.Value, true); err != nil {
				return err
			}
		}
	}
	slices.Sort(labels)
	return r.errorf(plugin.CodeSetupRequired, "refused the saved %s (status 401). The user can enter it again in the plughost console.",
		strings.Join(slices.Compact(labels), " or "))
}
