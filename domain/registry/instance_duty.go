package registry

import (
	"context"
	"time"

	"plughost/domain/plugin"
)

// dutyRetry is the pause before a node tries again for a duty, or for its process, after it had no room or no database.
const dutyRetry = time.Second

var errDutyLost = plugin.Errorf(plugin.CodeNotAvailable, "The plugin was stopped, because this node lost the database and another may run its services.")

// duty is the task of keeping one member's plugin running, with its services. Every node waits for it, and one holds it.
type duty struct {
	end context.CancelFunc
	// held is guarded by Instances.mu.
	held bool
}

// stands is true of a plugin that has something to do while nobody calls it.
func stands(p *plugin.Plugin) bool {
	if !p.Enabled || !p.Manifest.Runtime.Resident {
		return false
	}
	return !p.Manifest.Runtime.Loads || (len(p.Manifest.Services) > 0 && p.May(plugin.PermissionServices))
}

// reassign, assign, dismiss, holding and promote run under s.mu.

// reassign makes the duties fit a plugin that has changed. p is nil if it is gone.
func (s *Instances) reassign(pluginID string, p *plugin.Plugin) {
	if p == nil {
		s.forgetUninstalled(pluginID)
	}
	if p != nil && stands(p) {
		for _, user := range s.usersOf(p) {
			s.assign(user, p)
		}
		return
	}
	for key := range s.Sharing.duties {
		if key.pluginID == pluginID {
			s.dismiss(key)
		}
	}
}

func (s *Instances) assign(user plugin.UserID, p *plugin.Plugin) {
	key := pluginKey{user, p.ID}
	switch {
	case s.closed || !stands(p) || s.handedOver():
	case s.Sharing.duties[key] != nil:
		s.startResident(user, p)
	default:
		ctx, end := context.WithCancel(context.Background())
		d := &duty{end: end}
		s.Sharing.duties[key] = d
		s.supervisors.Go(func() { s.contend(ctx, key, d) })
	}
}

func (s *Instances) dismiss(key pluginKey) {
	s.Sharing.duties[key].end()
	delete(s.Sharing.duties, key)
}

// holding returns the duty for a plugin if this node has it.
func (s *Instances) holding(user plugin.UserID, pluginID string) *duty {
	if d := s.Sharing.duties[pluginKey{user, pluginID}]; d != nil && d.held {
		return d
	}
	return nil
}

// promote makes a main process the one that serves, if this node has the duty.
func (i *Instance) promote() {
	if i.standby != nil && i.duty == nil {
		if i.duty = i.owner.holding(i.key.user, i.key.pluginID); i.duty != nil {
			close(i.standby)
		}
	}
}

// contend takes the duty whenever it is free and this node has room, until ctx ends.
func (s *Instances) contend(ctx context.Context, key pluginKey, d *duty) {
	for {
		s.mu.Lock()
		room := s.Sharing.roomForDuty(key.user)
		s.mu.Unlock()
		if room {
			s.exclusively(ctx, key, func(lost <-chan struct{}) { s.serve(ctx, key, d, lost) })
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(dutyRetry):
		}
	}
}

// serve keeps the plugin running, and returns once its services run here no more.
func (s *Instances) serve(ctx context.Context, key pluginKey, d *duty, lost <-chan struct{}) {
	if !s.takeUp(ctx, key, d) {
		return
	}
	served := Served{key.user, key.pluginID}
	s.Sharing.serving.Enter(served)
	defer s.Sharing.serving.Leave(served)
	for over := false; !over; {
		select {
		case <-ctx.Done():
			over = true
		case <-lost:
			over = true
		case <-time.After(dutyRetry):
			s.mu.Lock()
			s.revive(key.user, key.pluginID)
			s.mu.Unlock()
		}
	}
	for _, instance := range s.layDown(key, d, lost) {
		select {
		case <-instance.reaped:
		case <-lost:
			s.mu.Lock()
			s.kill(errDutyLost, func(i *Instance) bool { return i.duty == d })
			s.mu.Unlock()
			<-instance.reaped
		}
	}
}

func (s *Instances) takeUp(ctx context.Context, key pluginKey, d *duty) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil || !s.Sharing.roomForDuty(key.user) {
		return false
	}
	d.held = true
	s.Sharing.heldAll++
	s.Sharing.held[key.user]++
	// What befell a process that ran no services is not held against them.
	main := s.slot(slotKey{user: key.user, pluginID: key.pluginID})
	main.fused, main.crashes, main.restarts, main.services = false, nil, 0, nil
	// The last home may have stored things since this process loaded.
	if main.current != nil && s.link() != nil {
		main.current.drain()
	}
	s.revive(key.user, key.pluginID)
	return true
}

// layDown returns the processes that served. They finish their calls, unless the lock is lost.
func (s *Instances) layDown(key pluginKey, d *duty, lost <-chan struct{}) (served []*Instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d.held = false
	s.Sharing.heldAll--
	if s.Sharing.held[key.user]--; s.Sharing.held[key.user] == 0 {
		delete(s.Sharing.held, key.user)
	}
	if main := s.slots[slotKey{user: key.user, pluginID: key.pluginID}]; main != nil && s.holding(key.user, key.pluginID) == nil {
		main.services, main.retry = nil, nil
	}
	select {
	case <-lost:
		return s.kill(errDutyLost, func(i *Instance) bool { return i.duty == d })
	default:
	}
	for i := range s.live {
		if i.duty == d {
			i.drain()
			served = append(served, i)
		}
	}
	return served
}
