package broker

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// undeclaredError refuses a host that the user could allow.
type undeclaredError struct{ error }

func (e undeclaredError) Unwrap() error { return e.error }

func (h *host) hostRight(name string) permission.Right {
	return permission.Right{User: h.scope.User, Installation: h.scope.Plugin.Installation, Kind: permission.GrantHost, Subject: name}
}

// allow is the allowlist, checked for every hop. named reports a connection, which may be private.
func (h *host) allow(ctx context.Context, u *url.URL, callID string) (named bool, err error) {
	if u.Scheme == "https" && u.User == nil {
		if named, err = h.Store.Connected(ctx, h.scope, setup.Authority(u)); named || err != nil {
			return named, err
		}
	}
	if u.Scheme != "https" || u.User != nil || (u.Port() != "" && u.Port() != "443") {
		return false, plugin.Errorf(plugin.CodePermissionDenied, "The URL must be https, on port 443 or that of a connection, with no user name.")
	}
	name := strings.ToLower(u.Hostname())
	if plugin.MatchesAny(h.scope.Plugin.Manifest.Hosts, name) || h.Grants.Has(h.hostRight(name), nil) {
		return false, nil
	}
	if session, err := h.sessionOf(callID); err == nil && h.Grants.Has(h.hostRight(name), &session) {
		return false, nil
	}
	return false, undeclaredError{plugin.Errorf(plugin.CodePermissionDenied, "%.253q is not among the hosts that the plugin declares.", name)}
}

// askForHost asks the user about an undeclared host that a running call wants, where the format lets
// plugins want one. Whatever the answer, allow then decides. No credential ever goes to such a host.
func (h *host) askForHost(ctx context.Context, u *url.URL, callID string) error {
	_, refusal := h.allow(ctx, u, callID)
	if _, undeclared := errors.AsType[undeclaredError](refusal); !undeclared || !h.scope.Plugin.Manifest.AsksForHosts {
		return nil
	}
	session, noCall := h.sessionOf(callID)
	name, malformed := setup.CleanHost(u.Hostname())
	if noCall != nil || malformed != nil || name != strings.ToLower(u.Hostname()) {
		return nil
	}
	right := h.hostRight(name)
	h.Hub.Publish(h.scope.User, "plugin.permissionRequired", map[string]string{"pluginId": h.scope.Plugin.ID, "host": name})
	_, err := h.audience(callID).Ask(ctx, interaction.Question{
		Topic: interaction.TopicHost, Subjects: []string{name},
		Choices: []interaction.Choice{interaction.Session, interaction.Always, interaction.Deny},
		Settled: func() bool { return h.Grants.Has(right, &session) },
		Accept: func(ctx context.Context, answer interaction.Answer) error {
			if answer.Choice == interaction.Always {
				return h.Grants.Allow(ctx, h.scope.Plugin.ID, right)
			}
			h.Grants.AllowForSession(&session, right)
			return nil
		},
	})
	if err != nil {
		return plugin.Errorf(plugin.CodePermissionDenied, "%v It needs the user's approval, but %v.", refusal, err)
	}
	return nil
}
