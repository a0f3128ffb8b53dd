package ui

import (
	"slices"
	"time"

	"plughost/domain/plugin"
)

// badgeGap is the format's rate.
const badgeGap = 500 * time.Millisecond

// Badge marks a plugin as having something unread; see Badge in openapi.yaml.
type Badge struct {
	PluginID string `json:"pluginId"`
	Unread   bool   `json:"unread"`
	Summary  string `json:"summary,omitzero"`
}

type badge struct {
	Badge
	owner
	news coalescer
}

// SetBadge replaces a plugin's badge. However fast it is called, clients hear of the last state.
func (s *Service) SetBadge(user plugin.UserID, p *plugin.Plugin, unread bool, summary string) error {
	o := ownerOf(user, p)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.mayShow(o, plugin.PermissionBadge) {
		return errWithdrawn
	}
	i := slices.IndexFunc(s.badges, func(b *badge) bool { return b.owner == o })
	if i < 0 {
		b := &badge{owner: o}
		b.news = coalescer{mu: &s.mu, gap: badgeGap, announce: func() { s.Hub.Publish(user, "ui.badge", b.Badge) }}
		i, s.badges = len(s.badges), append(s.badges, b)
	}
	b := s.badges[i]
	if b.Badge = (Badge{PluginID: p.ID, Unread: unread}); unread {
		b.Summary = summary
	}
	b.news.changed()
	return nil
}

// ClearBadge clears a plugin's badge, if it has one.
func (s *Service) ClearBadge(user plugin.UserID, pluginID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clearBadges(func(b *badge) bool { return b.user == user && b.pluginID == pluginID })
}

func (s *Service) clearBadges(chosen func(*badge) bool) {
	s.badges = slices.DeleteFunc(s.badges, func(b *badge) bool {
		if !chosen(b) {
			return false
		}
		b.news.cancel()
		s.Hub.Publish(b.user, "ui.badge", Badge{PluginID: b.pluginID})
		return true
	})
}
