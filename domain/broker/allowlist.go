package broker

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// undeclaredError refuses a host that the user could allow.
type undeclaredError struct{ error }

func (e undeclaredError) Unwrap() error { return e.error }

// stillHolds is require for what a plugin may also do without declaring it: it refuses only a revoked permission.
func (h *host) stillHolds(needed plugin.Permission) error {
	if h.revoked(needed) {
		return h.require(needed)
	}
	return nil
}

func (h *host) hostRight(name string) permission.Right {
	return permission.Right{User: h.scope.User, Installation: h.scope.Plugin.Installation, Kind: permission.GrantHost, Subject: name}
}

// hostGranted counts what administrators have allowed: for the team, or for themselves.
func (h *host) hostGranted(name string, session *permission.Session) bool {
	right := h.hostRight(name)
	if h.Authority.IsAdmin(right.User) && h.Grants.Has(right, session) {
		return true
	}
	right.User = plugin.TeamUser
	return h.Authority.IsTeam() && h.Grants.Has(right, nil)
}

// allow is the allowlist, checked for every hop. named reports a host that an administrator named, which may be private.
func (h *host) allow(ctx context.Context, u *url.URL, callID string) (named bool, err error) {
	if err := h.stillHolds(plugin.PermissionNetwork); err != nil {
		return false, err
	}
	m := h.scope.Plugin.Manifest
	if u.Scheme == "https" && u.User == nil {
		if connected, byAdmin, err := h.Store.Connected(ctx, h.scope, setup.Authority(u)); connected || err != nil {
			return byAdmin, err
		}
	}
	switch {
	case m.AnyPort && !onTheWeb(u):
		return false, plugin.Errorf(plugin.CodePermissionDenied, "The URL must be http or https, with no user name.")
	case !m.AnyPort && (u.Scheme != "https" || u.User != nil || (u.Port() != "" && u.Port() != "443")):
		return false, plugin.Errorf(plugin.CodePermissionDenied, "The URL must be https, on port 443 or that of a connection, with no user name.")
	}
	name := strings.ToLower(u.Hostname())
	if m.AnyPort && u.Port() != "" && h.hostGranted(strings.ToLower(u.Host), nil) {
		return true, nil
	}
	if granted := h.hostGranted(name, nil); granted || plugin.MatchesAny(m.Hosts, name) {
		// Where the plugin can ask for hosts, a grant may be a name of its choosing and not the owner's.
		// A name alone opens no other service of a private host than its web server.
		return granted && m.AnyPort && !m.AsksForHosts && slices.Contains([]string{"", "80", "443"}, u.Port()), nil
	}
	if session, err := h.sessionOf(callID); err == nil && h.hostGranted(name, &session) {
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
	if !h.Authority.IsAdmin(h.scope.User) {
		return plugin.Errorf(plugin.CodePermissionDenied, "%v Only an administrator can allow it another, on the plugin's Policy tab.", refusal)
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
