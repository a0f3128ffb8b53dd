package registry

import (
	"context"
	"maps"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// Sharing is how a host that has many people or many nodes runs plugins. There a plugin that Loads starts when it is
// needed and rests when it is idle, and only a duty keeps a process running.
type Sharing struct {
	// Team is false if the local user is the only one. Then every plugin counts as used, and MaxOfMember is ignored.
	Team bool
	// MaxProcesses and MaxOfMember are this node's ceilings.
	MaxProcesses, MaxOfMember int
	Uses                      UseRepository
	IsMember                  func(plugin.UserID) bool
	// Readable keeps the server's folders from a member.
	Readable func(user plugin.UserID, text string) string
	// OnGone hears that the last process of a removed member has ended.
	OnGone func(plugin.UserID)

	// link is nil for a team on one node.
	link cluster.Link
	// serving knows which node has each duty, or is still unloading a plugin as it stops.
	serving cluster.Presence[Served]
	// stopping knows the nodes that are home to nothing more.
	stopping      cluster.Presence[cluster.Node]
	subscriptions subscriptions

	// Guarded by Instances.mu.
	users   map[string]map[plugin.UserID]bool // by installation
	duties  map[pluginKey]*duty
	held    map[plugin.UserID]int
	heldAll int
	courses map[courseKey]*course
}

func (sh *Sharing) init() {
	sh.users, sh.duties = map[string]map[plugin.UserID]bool{}, map[pluginKey]*duty{}
	sh.held, sh.courses = map[plugin.UserID]int{}, map[courseKey]*course{}
}

var errRemoved = plugin.Errorf(plugin.CodeUnauthorized, "The member has been removed.")

// forget ends all that runs for a member, with no last words. It does not wait.
func (s *Instances) forget(user plugin.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	for _, users := range s.Sharing.users {
		delete(users, user)
	}
	for key := range s.Sharing.duties {
		if key.user == user {
			s.dismiss(key)
		}
	}
	stopped := s.kill(errRemoved, func(i *Instance) bool { return i.key.user == user })
	maps.DeleteFunc(s.slots, func(key slotKey, _ *slot) bool { return key.user == user })
	s.supervisors.Go(func() {
		awaitReaped(stopped)
		s.Contributions.DropResting(user, "")
		s.Logs.Forget(user)
		s.Sharing.OnGone(user)
	})
}

// restartFor stops a member's processes, which may hold what only an administrator is given.
func (s *Instances) restartFor(user plugin.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kill(plugin.Errorf(plugin.CodeGhostAsleep, "The plugin was restarted, because the user's rights changed."), func(i *Instance) bool { return i.key.user == user })
}

// relent gives a plugin that is down another try once the fuse's window has passed, since only an administrator
// can reload it, and only for everyone. It runs under s.mu.
func (s *Instances) relent(key slotKey) {
	if down := s.slots[key.health()]; down != nil && down.fused && down.retry == nil && time.Since(down.failedAt) > fuseWindow {
		down.fused, down.crashes = false, nil
	}
}

// Rouse starts a plugin that rests, for a message. That is no use of it by the member.
func (s *Instances) Rouse(user plugin.UserID, p *plugin.Plugin) {
	if instance, _, err := s.acquire(context.Background(), user, p, Place{}, false); err == nil {
		instance.Release()
	}
}
