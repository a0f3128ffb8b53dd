package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"plughost/domain/plugin"
)

// Use says that a member has used a plugin which keeps running from then on.
type Use struct {
	User         plugin.UserID
	Installation string
}

// UseRepository stores uses. They go with their installation, and with their member.
type UseRepository interface {
	// Uses returns everyone's for an empty user.
	Uses(ctx context.Context, user plugin.UserID) ([]Use, error)
	SaveUse(ctx context.Context, use Use) error
}

// LoadUses takes up the duties that the stored uses of one user, or of all, call for. It follows Start.
func (s *Instances) LoadUses(ctx context.Context, user plugin.UserID) error {
	if !s.Sharing.Team {
		return nil
	}
	uses, err := s.Sharing.Uses.Uses(ctx, user)
	if err != nil {
		return fmt.Errorf("load which plugins run for whom: %w", err)
	}
	s.adopt(uses...)
	return nil
}

// noteUse stores a member's first use of a plugin that stands. If it cannot, the next use tries again.
func (s *Instances) noteUse(ctx context.Context, user plugin.UserID, p *plugin.Plugin) {
	if !s.Sharing.Team || !stands(p) {
		return
	}
	s.mu.Lock()
	known := s.Sharing.users[p.Installation][user]
	s.mu.Unlock()
	if known {
		return
	}
	use := Use{user, p.Installation}
	if err := s.Sharing.Uses.SaveUse(context.WithoutCancel(ctx), use); err != nil {
		s.Log.ErrorContext(ctx, "could not store the first use of a plugin", "plugin", p.ID, "error", err)
		return
	}
	s.adopt(use)
}

func (s *Instances) adopt(uses ...Use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := map[string][]plugin.UserID{}
	for _, use := range uses {
		users := s.Sharing.users[use.Installation]
		if users[use.User] || !s.Sharing.IsMember(use.User) {
			continue
		}
		if users == nil {
			users = map[plugin.UserID]bool{}
			s.Sharing.users[use.Installation] = users
		}
		users[use.User], added[use.Installation] = true, append(added[use.Installation], use.User)
	}
	for _, p := range s.Registry.Where(func(record *plugin.Record) bool { return added[record.Installation] != nil }) {
		for _, user := range added[p.Installation] {
			s.assign(user, p)
		}
	}
}

// usersOf returns those for whom a plugin that stands is to run. It runs under s.mu, as does forgetUninstalled.
func (s *Instances) usersOf(p *plugin.Plugin) []plugin.UserID {
	if !s.Sharing.Team {
		return []plugin.UserID{plugin.LocalUser}
	}
	return slices.Collect(maps.Keys(s.Sharing.users[p.Installation]))
}

func (s *Instances) forgetUninstalled(pluginID string) {
	installed := s.Registry.Installations()
	maps.DeleteFunc(s.Sharing.users, func(installation string, _ map[plugin.UserID]bool) bool {
		return !slices.Contains(installed, installation)
	})
	s.Contributions.DropResting("", pluginID)
}
