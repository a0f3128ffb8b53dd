package registry

import (
	"time"

	"plughost/domain/plugin"
)

// lingerUnwanted is how long a process that was started only to be listed waits for the call that often follows.
const lingerUnwanted = 10 * time.Second

// Everything here runs under Instances.mu.

// isProcess is false of the connection to a remote MCP server.
func isProcess(server *plugin.Server) bool { return server == nil || server.Local() }

// makeWay keeps a new process within the ceilings. It returns the idle one that it stopped for that, if any.
func (s *Instances) makeWay(p *plugin.Plugin, key slotKey) (evicted *Instance, _ error) {
	if s.Sharing == nil || !isProcess(p.Manifest.Server(key.server)) {
		return nil, nil
	}
	var all, own crowd
	for i := range s.live {
		if i.life.Err() == nil && isProcess(i.seat.Server) {
			if all.add(i); i.key.user == key.user {
				own.add(i)
			}
		}
	}
	switch {
	case s.Sharing.Team && own.size >= s.Sharing.MaxOfMember:
		if evicted = own.idlest; evicted == nil {
			return nil, plugin.Errorf(plugin.CodeLimitExceeded,
				"%s cannot start: the user has %d plugin processes at work, which is all that one member may have.", p.Manifest.Name, own.size)
		}
	case all.size >= s.Sharing.MaxProcesses:
		if evicted = all.idlest; evicted == nil {
			return nil, plugin.Errorf(plugin.CodeLimitExceeded,
				"%s cannot start: the server has %d plugin processes at work, which is all that it may have.", p.Manifest.Name, all.size)
		}
	default:
		return nil, nil
	}
	evicted.stop(errUnused)
	return evicted, nil
}

// crowd counts processes, and knows the one that has been idle longest.
type crowd struct {
	size   int
	idlest *Instance
}

func (c *crowd) add(i *Instance) {
	if c.size++; !i.kept() && !i.busy() && (c.idlest == nil || i.idleSince().Before(c.idlest.idleSince())) {
		c.idlest = i
	}
}

// roomForDuty leaves half of each ceiling to calls, since the process of a duty never gives way.
func (sh *Sharing) roomForDuty(user plugin.UserID) bool {
	return sh.heldAll < sh.MaxProcesses/2 && (!sh.Team || sh.held[user] < sh.MaxOfMember/2)
}

func (i *Instance) busy() bool { return i.users > 0 || len(i.owner.followed[i.key]) > 0 }

func (i *Instance) idleSince() time.Time {
	if sent := i.lastSent.Load(); sent != nil && sent.After(i.lastUsed) {
		return *sent
	}
	return i.lastUsed
}

func (i *Instance) idleLimit() time.Duration {
	if i.owner.Sharing != nil && !i.wanted {
		return min(i.owner.Idle, lingerUnwanted)
	}
	return i.owner.Idle
}
