package registry

import (
	"context"
	"errors"
	"slices"

	"plughost/domain/plugin"
)

// atStake returns the processes that work in the installed version, and that an update must therefore be able to start.
// A remote server is never among them, since being down is no fault of a version.
func (s *Instances) atStake(user plugin.UserID, installed, next *plugin.Plugin) (places []Place) {
	state, _ := s.Status(user, installed)
	if !installed.Enabled || !next.Enabled || state == plugin.StateLoadError {
		return nil
	}
	if next.Manifest.Runtime.Loads {
		places = append(places, Place{})
	}
	if next.Manifest.IsServer() && next.Manifest.Runtime.PerWorkspace {
		return nil // It starts only in a caller's working directory.
	}
	unheard := s.Contributions.Unheard(user, installed)
	for _, server := range next.Manifest.Servers {
		if old := installed.Manifest.Server(server.ID); server.Local() && old != nil && !slices.Contains(unheard, old) {
			places = append(places, Place{Server: server.ID})
		}
	}
	return places
}

// supervise runs work that Close waits for, unless it is too late for that.
func (s *Instances) supervise(work func()) (begun bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.supervisors.Go(work)
	}
	return !s.closed
}

// try returns why one of the processes does not start. A plugin that is disabled or removed meanwhile has not failed.
func (s *Instances) try(ctx context.Context, user plugin.UserID, tried *plugin.Plugin, places []Place) error {
	for len(places) > 0 {
		p, _ := s.Registry.Get(tried.ID)
		if p == nil || p.Installation != tried.Installation || !p.Enabled {
			return nil
		}
		err := s.tryPlace(ctx, user, p, places[0])
		switch current, _ := s.Registry.Get(p.ID); {
		case err == nil:
			places = places[1:]
		case current == p && !errors.Is(err, errUnused):
			return err
		default: // The owner changed something as it started, so it gets another go.
		}
	}
	return nil
}

func (s *Instances) tryPlace(ctx context.Context, user plugin.UserID, p *plugin.Plugin, place Place) error {
	if server := p.Manifest.Server(place.Server); server != nil {
		if !p.MayRun(server) || !s.Values.Ready(ctx, user, p) {
			return nil
		}
		if err := s.Survey(ctx, user, p, place); plugin.CodeOf(err) != plugin.CodeSetupRequired {
			return err
		}
		return nil
	}
	instance, _, err := s.acquire(ctx, user, p, place, false)
	if err == nil {
		<-instance.settled
		instance.Release()
	}
	if state, cause := s.Status(user, p); state == plugin.StateLoadError {
		return errors.New(cause)
	}
	return err
}

// digests names the packages that processes are running from.
func (s *Instances) digests() (digests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for instance := range s.live {
		digests = append(digests, instance.plugin.Digest)
	}
	return digests
}
