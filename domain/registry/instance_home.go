package registry

import (
	"context"
	"errors"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// A plugin that stands keeps state in its memory, which its tools, commands and pages share with its services.
// So all of them go to its home: the node that has the member's duty for it.

const (
	// homePatience outlasts a node's shutdown, and a contested lock.
	homePatience = 20 * time.Second
	homePoll     = 20 * time.Millisecond
	homeRetry    = 250 * time.Millisecond
)

// errMoved is the only answer of a home that says NotExecuted.
var errMoved = &plugin.Error{Code: plugin.CodeNotAvailable, Message: "The plugin has moved to another node.", NotExecuted: true}

// SendHome calls send with the plugin's home, and returns its error, unless the work is for this node: that is its
// home, it needs none, or no node has room for it. If it has waited to find that out, it returns ErrChanged.
// It calls send again only if nothing came of it.
func (s *Instances) SendHome(ctx context.Context, user plugin.UserID, p *plugin.Plugin, send func(cluster.Node) error) (sent bool, err error) {
	link := s.link()
	if link == nil || !stands(p) {
		return false, nil
	}
	s.noteUse(ctx, user, p)
	for began := time.Now(); time.Since(began) < homePatience; err = ErrChanged {
		here, contending := s.dutyOf(user, p.ID)
		pause := homePoll
		switch home := s.ServedElsewhere(user, p.ID); {
		case !link.IsCurrent():
			return false, ErrChanged
		case here || (home == "" && !contending):
			return false, err
		case home != "":
			if err := send(home); !cameToNothing(err) {
				return true, err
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

// RequireHome is what the answer to a send begins with.
func (s *Instances) RequireHome(user plugin.UserID, pluginID string) error {
	if here, _ := s.dutyOf(user, pluginID); !here {
		return errMoved
	}
	return nil
}

// dutyOf says whether this node has a duty, and whether it would take it.
func (s *Instances) dutyOf(user plugin.UserID, pluginID string) (held, contending bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.Sharing.duties[pluginKey{user, pluginID}]
	return d != nil && d.held, d != nil && s.Sharing.roomForDuty(user)
}

// isBystander is true of a process that only shows what a plugin with a home elsewhere offers. Its memory is out of
// date, so it gets no onUnload in which to store that. It runs under owner.mu.
func (i *Instance) isBystander() bool {
	return i.owner.link() != nil && i.standby != nil && i.duty == nil && !i.wanted && stands(i.plugin)
}
