package ui

import (
	"context"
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
	at   time.Time
}

// SetBadge replaces a plugin's badge. However fast it is called, clients hear of the last state.
func (s *Service) SetBadge(user plugin.UserID, p *plugin.Plugin, unread bool, summary string) error {
	o := ownerOf(user, p)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.mayShow(o, plugin.PermissionBadge) {
		return errWithdrawn
	}
	screen := s.screenOf(user)
	i := slices.IndexFunc(screen.badges, func(b *badge) bool { return b.owner == o })
	if i < 0 {
		b := &badge{owner: o}
		b.news = coalescer{mu: &s.mu, gap: badgeGap, announce: func() { s.Hub.Publish(user, "ui.badge", b.Badge) }}
		i, screen.badges = len(screen.badges), append(screen.badges, b)
	}
	b := screen.badges[i]
	b.at = time.Now()
	if b.Badge = (Badge{PluginID: p.ID, Unread: unread}); unread {
		b.Summary = summary
	}
	b.news.changed()
	return nil
}

// ClearBadge clears a plugin's badge, if it has one.
func (s *Service) ClearBadge(ctx context.Context, user plugin.UserID, pluginID string) {
	s.clearBadgeHere(reference{user, pluginID})
	askClearBadge.Gather(ctx, s.link, reference{user, pluginID})
}

func (s *Service) clearBadgeHere(named reference) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clearBadges(named.User, func(b *badge) bool { return b.pluginID == named.ID })
}

func (s *Service) clearBadges(user plugin.UserID, chosen func(*badge) bool) {
	screen := s.screenOf(user)
	screen.badges = slices.DeleteFunc(screen.badges, func(b *badge) bool {
		if !chosen(b) {
			return false
		}
		b.news.cancel()
		s.Hub.Publish(b.user, "ui.badge", Badge{PluginID: b.pluginID})
		return true
	})
}
