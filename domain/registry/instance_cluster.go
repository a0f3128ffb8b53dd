package registry

import (
	"context"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	usesSubject cluster.Subject                                  = "plugin_uses"
	askServices cluster.Question[plugin.UserID, []ServiceStatus] = "services"
)

// Served names one member's plugin.
type Served struct {
	User     plugin.UserID
	PluginID string
}

// Join makes the node share its duties with the others. It comes before Start.
func (s *Instances) Join(link cluster.Link) {
	s.Sharing.link = link
	s.Sharing.serving.Join(link, "processes.serving")
	s.Sharing.stopping.Join(link, "nodes.stopping")
	link.Follow(usesSubject, func(ctx context.Context, write cluster.Write) error { return s.LoadUses(ctx, write.User) })
	s.joinSubscriptions(link)
	askStatuses.Answer(link, func(_ context.Context, asked statusQuestion) (map[string]claimedStatus, error) {
		return s.statusesHere(asked), nil
	})
	link.OnMeet(s.rehome)
	link.OnLeave(s.rehome)
	askServices.Answer(link, func(_ context.Context, user plugin.UserID) ([]ServiceStatus, error) { return s.servicesHere(user), nil })
}

// HasDuties reports whether any plugin is to keep running, on this node or another.
func (s *Instances) HasDuties() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.Sharing.duties) > 0
}

// link is nil unless the host has several nodes.
func (s *Instances) link() cluster.Link {
	if s.Sharing == nil {
		return nil
	}
	return s.Sharing.link
}

// exclusively runs work, if it comes to that, while no other node does the same for that key.
func (s *Instances) exclusively(ctx context.Context, key pluginKey, work func(lost <-chan struct{})) {
	link := s.link()
	if link == nil {
		work(nil)
		return
	}
	lock, err := link.Lock(ctx, "services", string(key.user), key.pluginID)
	if err != nil {
		return
	}
	defer lock.Release()
	select {
	case <-time.After(lock.Contested()):
	case <-lock.Lost():
		return
	case <-ctx.Done():
		return
	}
	// The plugin may have been disabled while this node was away.
	if link.Current(ctx) == nil {
		work(lock.Lost())
	}
}
