package registry

import (
	"context"
	"slices"

	"plughost/domain/cluster"
)

// HandOver moves this node's plugins to the others as it begins to stop, since finishing its calls may take long.
// It reports whether any other node stays to take them.
func (s *Instances) HandOver(ctx context.Context) bool {
	link := s.link()
	if link == nil || !slices.ContainsFunc(s.staying(), func(node cluster.Node) bool { return node != link.Self() }) {
		return false
	}
	s.mu.Lock()
	for i := range s.live {
		// One onUnload ends before the next onLoad begins. A duty sees to that by itself.
		if i.loads() && i.duty == nil && !i.hasHomeElsewhere() {
			s.keepHomeFor(i)
		}
	}
	s.Sharing.stopping.Enter(link.Self())
	for key := range s.Sharing.duties {
		s.dismiss(key)
	}
	for i := range s.live {
		i.drain()
	}
	s.mu.Unlock()
	link.Settle(ctx)
	return true
}

// keepHomeFor keeps the other nodes from taking a plugin until its process has ended.
func (s *Instances) keepHomeFor(i *Instance) {
	served := Served{i.key.user, i.key.pluginID}
	s.Sharing.serving.Enter(served)
	s.supervisors.Go(func() {
		<-i.reaped
		s.Sharing.serving.Leave(served)
	})
}

func (s *Instances) handedOver() bool {
	return s.link() != nil && s.Sharing.stopping.Anywhere(s.link().Self())
}
