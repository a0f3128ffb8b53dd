package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// A plugin counts on being one process: it keeps state in memory, such as an open browser. So a member's calls,
// commands, pages and messages for it go to its home, which is the node that has the duty for it or else one that
// every node works out alike.

const (
	// homePatience outlasts a contested lock, and the usual grace of a node that stops.
	homePatience = 20 * time.Second
	homePoll     = 20 * time.Millisecond
	homeRetry    = 250 * time.Millisecond
)

// errMoved is the only answer of a home that says NotExecuted.
var errMoved = &plugin.Error{Code: plugin.CodeNotAvailable, Message: "The plugin has moved to another node.", NotExecuted: true}

// SendHome calls send with the plugin's home, and returns its error, unless that is this node.
// If it has waited to find that out, it returns ErrChanged. It calls send again only if nothing came of it.
func (s *Instances) SendHome(ctx context.Context, user plugin.UserID, p *plugin.Plugin, send func(cluster.Node) error) (sent bool, err error) {
	link := s.link()
	if link == nil {
		return false, nil
	}
	s.noteUse(ctx, user, p)
	for began := time.Now(); time.Since(began) < homePatience; err = ErrChanged {
		s.mu.Lock()
		home, awaited := s.homeOf(pluginKey{user, p.ID})
		s.mu.Unlock()
		pause := homePoll
		switch {
		case !link.IsCurrent():
			return false, ErrChanged
		case awaited:
		case home == link.Self():
			return false, err
		default:
			left := time.Now()
			if err := send(home); !cameToNothing(err) {
				return true, err
			} else if !errors.Is(err, cluster.ErrUnsent) {
				began = began.Add(time.Since(left)) // It may have waited there for the user.
			}
			pause = homeRetry
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return false, plugin.Errorf(plugin.CodeNotAvailable, "The node that runs %s cannot be reached, and no other has taken it over.", p.Manifest.Name)
}

func cameToNothing(err error) bool {
	refusal, coded := errors.AsType[*plugin.Error](err)
	return errors.Is(err, cluster.ErrUnsent) || (coded && refusal.NotExecuted)
}

// RequireHome is what the answer to a send begins with, and repeats after a wait.
func (s *Instances) RequireHome(user plugin.UserID, pluginID string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if home, awaited := s.homeOf(pluginKey{user, pluginID}); awaited || home != s.link().Self() {
		return errMoved
	}
	return nil
}

// HomeElsewhere returns the home of a member's plugin if that is another node, or "".
func (s *Instances) HomeElsewhere(user plugin.UserID, pluginID string) cluster.Node {
	if s.link() == nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if home, _ := s.homeOf(pluginKey{user, pluginID}); home != s.link().Self() {
		return home
	}
	return ""
}

// homeOf also says whether that is about to change: a node will take the duty, or is stopping.
// It runs under s.mu, as do the next four.
func (s *Instances) homeOf(key pluginKey) (home cluster.Node, awaited bool) {
	link, d := s.link(), s.Sharing.duties[key]
	if d != nil && d.held {
		return link.Self(), false
	}
	for _, node := range s.Sharing.serving.Elsewhere(Served{key.user, key.pluginID}) {
		return node, s.Sharing.stopping.Anywhere(node)
	}
	nodes := s.staying()
	if len(nodes) == 0 {
		nodes = append(link.Others(), link.Self())
	}
	return cluster.First(nodes, string(key.user)+"/"+key.pluginID), d != nil && s.Sharing.roomForDuty(key.user)
}

func (s *Instances) staying() []cluster.Node {
	return slices.DeleteFunc(append(s.link().Others(), s.link().Self()), s.Sharing.stopping.Anywhere)
}

func (i *Instance) isAway() bool { return i.resident() && i.hasHomeElsewhere() }

func (i *Instance) hasHomeElsewhere() bool {
	link := i.owner.link()
	if link == nil {
		return false
	}
	home, _ := i.owner.homeOf(pluginKey{i.key.user, i.key.pluginID})
	return home != link.Self()
}

// isOutdated is true of a process that gets no onUnload, in which it might store its memory over that of the home.
func (i *Instance) isOutdated() bool { return i.away || (i.duty == nil && !i.wanted && i.isAway()) }

// rehome ends the processes whose home has changed with the nodes. A node that is out of touch ends its scripts too:
// another may be their home meanwhile, and they would later store their memory over its writes.
func (s *Instances) rehome(cluster.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.live {
		isScript := i.seat.Server == nil && !i.plugin.Manifest.IsServer()
		if i.duty == nil && (i.away != i.hasHomeElsewhere() || (isScript && !s.link().IsCurrent())) {
			i.drain()
		}
	}
}
