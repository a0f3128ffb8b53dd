package setup

import (
	"context"
	"maps"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// overlay remembers what one user's state and the team's come to.
type overlay struct {
	plugin    *plugin.Plugin
	own, team *State
	admin     bool
	state     *State
}

// isAdmin is true of the team too, for which only administrators write.
func (s *Store) isAdmin(user plugin.UserID) bool {
	return s.IsAdmin == nil || user == plugin.TeamUser || s.IsAdmin(user)
}

// inForce returns the state that a scope's calls go by: the user's own, with the team's credentials in place of theirs.
// It is the same pointer until one of those changes.
func (s *Store) inForce(ctx context.Context, scope Scope, e *entry) (*State, error) {
	own := e.state.Load()
	if s.IsAdmin == nil || scope.User == plugin.TeamUser {
		return own, nil
	}
	team, err := s.state(ctx, Scope{plugin.TeamUser, scope.Plugin})
	if err != nil {
		return nil, err
	}
	admin := s.IsAdmin(scope.User)
	o := e.overlay.Load()
	if o == nil || o.plugin != scope.Plugin || o.own != own || o.team != team || o.admin != admin {
		o = &overlay{scope.Plugin, own, team, admin, overlaid(scope.Plugin.Manifest, own, team, admin)}
		e.overlay.Store(o)
	}
	return o.state, nil
}

func overlaid(m *plugin.Manifest, own, team *State, admin bool) *State {
	state := &State{Revision: max(own.Revision, team.Revision), KV: own.KV, Credentials: map[string]Saved{}, member: !admin}
	maps.Copy(state.Credentials, own.Credentials)
	// Any other value of an MCP server's could tell it where to send the team's secret.
	allValues := slices.ContainsFunc(m.Credentials, func(c plugin.Credential) bool {
		return team.Credentials[c.Key].isGiven() && (c.Input == nil || !c.Input.Plain)
	})
	for i := range m.Credentials {
		c := &m.Credentials[i]
		shared := team.Credentials[c.Key]
		switch secret := own.Credentials[c.Key].Secret; {
		case shared.isGiven() || c.Input != nil && (allValues || !admin && onlyAdminGives(m, c)):
			shared.team = true
			state.Credentials[c.Key] = shared
		case !admin && secret != nil && checkMembersInput(m, c, secret.Value) != nil:
			delete(state.Credentials, c.Key) // They gave it as an administrator.
		}
	}
	return state
}

func (s Saved) isGiven() bool { return s.Secret != nil || len(s.Accounts)+len(s.Connections) > 0 }

// isWidelySent reports whether a credential goes to any host under a domain, one of which may be a member's.
func isWidelySent(c *plugin.Credential) bool {
	return c.Inject != nil && slices.ContainsFunc(c.Inject.Hosts, func(host plugin.HostPattern) bool { return strings.HasPrefix(string(host), "*") })
}

// keeper returns the scope in which the credential is stored.
func (s Saved) keeper(scope Scope) Scope {
	if s.team {
		scope.User = plugin.TeamUser
	}
	return scope
}

// mayChange refuses a user's write to what is the team's, and the team's to what cannot be shared.
func (s *Store) mayChange(ctx context.Context, scope Scope, c *plugin.Credential) error {
	if scope.User == plugin.TeamUser && isWidelySent(c) {
		return plugin.Errorf(plugin.CodeConflict,
			"%s cannot be shared: the plugin sends it to any host under a domain, and a member could choose one of their own.", c.Label)
	}
	state, err := s.state(ctx, scope)
	if err != nil || !state.Credentials[c.Key].team {
		return err
	}
	return plugin.Errorf(plugin.CodePermissionDenied, "%s is the team's. Only an administrator can give or change it, %s.", c.Label, howToShare(scope.Plugin))
}

func howToShare(p *plugin.Plugin) string {
	return "with `plughost setup " + p.ID + " --shared` or on the plugin's Credentials tab"
}

// NeedsAdmin returns SETUP_REQUIRED if the plugin lacks something that only an administrator can give. No card can help then.
func NeedsAdmin(p *plugin.Plugin, a *plugin.Assessment) error {
	for _, group := range a.Groups {
		if group.Satisfied() || slices.ContainsFunc(group.Items, func(item plugin.Item) bool { return !item.Shared }) {
			continue
		}
		item := group.Items[0]
		err := plugin.Errorf(plugin.CodeSetupRequired,
			"%s needs %s, which only an administrator can give. Ask one to provide it for the team, %s.", p.Manifest.Name, item.Label, howToShare(p))
		if item.State == plugin.Expired {
			err = errSharedExpired(p, item.Label)
		}
		err.Setup = a
		return err
	}
	return nil
}

func errSharedExpired(p *plugin.Plugin, label string) *plugin.Error {
	return plugin.Errorf(plugin.CodeSetupRequired,
		"The team's %s for %s no longer works. Ask an administrator to renew it, %s.", label, p.Manifest.Name, howToShare(p))
}

// Withdraw erases all that the team has for a plugin, and revokes its grants where it can. Members' own count again.
func (a *Accounts) Withdraw(ctx context.Context, p *plugin.Plugin) error {
	scope := Scope{plugin.TeamUser, p}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return err
	}
	for key := range state.Credentials {
		var erased Saved
		err := a.store.commit(ctx, scope, key, "shared.withdraw", func(saved *Saved) error {
			erased, *saved = *saved, Saved{}
			return nil
		})
		if err != nil {
			return err
		}
		a.revokeAll(ctx, scope, p.Manifest.Credential(key), &erased)
	}
	return nil
}

func (a *Accounts) revokeAll(ctx context.Context, scope Scope, c *plugin.Credential, saved *Saved) {
	if c == nil || c.OAuth == nil {
		return
	}
	for _, account := range saved.Accounts {
		if revoke := a.revocation(scope, c, saved, account); revoke != nil {
			revoke(ctx)
		}
	}
}
