package setup

import (
	"bytes"
	"context"
	"fmt"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// StoredRevision is the revision of one scope's state.
type StoredRevision struct {
	User         plugin.UserID
	Installation string
	Revision     int64
}

// Join has the store follow the other nodes' writes. installed finds the plugin of an installation, or all for an empty one.
func (s *Store) Join(link cluster.Link, installed func(installation string) []*plugin.Plugin) {
	s.link = link
	for subject, reason := range map[cluster.Subject]event.Reason{"state": "", "state.setup": event.Setup, "state.settings": event.Settings} {
		link.Follow(subject, func(ctx context.Context, write cluster.Write) error {
			if write.User == "" {
				return s.resynchronise(ctx)
			}
			for _, p := range installed(write.Key) {
				scope := Scope{write.User, p}
				if _, _, err := s.reload(ctx, scope, false); err != nil {
					return err
				}
				s.announce(scope, reason)
			}
			return nil
		})
	}
}

// reload reads the scope's state again if it is in memory, and returns it as it was and as it is.
func (s *Store) reload(ctx context.Context, scope Scope, doubtful bool) (was, is *State, err error) {
	found, ok := s.entries.Load(entryKey{scope.User, scope.Plugin.Installation})
	if !ok {
		return nil, nil, nil
	}
	e := found.(*entry)
	e.writing.Lock()
	defer e.writing.Unlock()
	if was = e.state.Load(); was == nil {
		return nil, nil, nil
	}
	if is, err = s.repo.State(ctx, scope); err != nil {
		return nil, nil, fmt.Errorf("read the saved state of %s again: %w", scope.Plugin.ID, err)
	}
	e.state.Store(is)
	e.doubtful.Store(doubtful)
	return was, is, nil
}

// reread brings memory up to date without waiting to be told. It leaves the announcing to the telling.
func (s *Store) reread(ctx context.Context, scope Scope) error {
	_, _, err := s.reload(ctx, scope, true)
	return err
}

// resynchronise reads again whatever in memory may have changed unheard.
func (s *Store) resynchronise(ctx context.Context) error {
	listed, err := s.repo.Revisions(ctx)
	if err != nil {
		return fmt.Errorf("list saved states: %w", err)
	}
	revisions := map[entryKey]int64{}
	for _, stored := range listed {
		revisions[entryKey{stored.User, stored.Installation}] = stored.Revision
	}
	for foundKey, found := range s.entries.Range {
		key, e := foundKey.(entryKey), found.(*entry)
		// A first read that is under way may have begun before the write that was missed.
		if state := e.state.Load(); state != nil && state.Revision == revisions[key] && !e.doubtful.Load() {
			continue
		}
		p, err := s.plugins.Get(e.pluginID)
		if err != nil || p.Installation != key.installation {
			s.entries.Delete(key)
			continue
		}
		scope := Scope{key.user, p}
		was, is, err := s.reload(ctx, scope, false)
		if err != nil {
			return err
		}
		if was == nil {
			continue
		}
		if s.announce(scope, event.Setup); !bytes.Equal(was.KV, is.KV) {
			s.announce(scope, event.Settings)
		}
	}
	return nil
}
