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
		return team.Credentials[c.Key].isGiven(&c) && (c.Input == nil || !c.Input.Plain)
	})
	for i := range m.Credentials {
		c := &m.Credentials[i]
		shared := team.Credentials[c.Key]
		switch secret := own.Credentials[c.Key].Secret; {
		case shared.isGiven(c) || c.Input != nil && (allValues || !admin && onlyAdminGives(m, c)):
			shared.team = true
			state.Credentials[c.Key] = shared
		case !admin && secret != nil && checkMembersInput(m, c, secret.Value) != nil:
			delete(state.Credentials, c.Key) // They gave it as an administrator.
		}
	}
	return state
}

func (s Saved) isGiven(c *plugin.Credential) bool {
	return s.secret(c) != nil || len(s.Accounts)+len(s.Connections) > 0
}

// keeper returns the scope in which the credential is stored.
func (s Saved) keeper(scope Scope) Scope {
	if s.team {
		scope.User = plugin.TeamUser
	}
	return scope
}

// mayGive is mayChange for a new value, which the team must also be able to keep from members.
func (s *Store) mayGive(ctx context.Context, scope Scope, c *plugin.Credential) error {
	isWildcard := func(host plugin.HostPattern) bool { return strings.HasPrefix(string(host), "*") }
	if scope.User == plugin.TeamUser && c.Inject != nil && slices.ContainsFunc(c.Inject.Hosts, isWildcard) {
		return plugin.Errorf(plugin.CodeConflict,
			"%s cannot be shared: the plugin sends it to any host under a domain, and a member could choose one of their own.", c.Label)
	}
	return s.mayChange(ctx, scope, c)
}

// mayChange refuses a user's write to what is the team's.
func (s *Store) mayChange(ctx context.Context, scope Scope, c *plugin.Credential) error {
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
