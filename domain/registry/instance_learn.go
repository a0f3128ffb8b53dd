package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"plughost/domain/plugin"
)

// learnPatience is inside the 10 s that the least patient client gives a server to answer its handshake.
const learnPatience = 8 * time.Second

// course is one member's processes that are being started to learn what they offer. Scripts and servers have one
// each, since a server can take minutes.
type course struct {
	turns   chan struct{}
	lessons map[slotKey]*lesson
}

type courseKey struct {
	user    plugin.UserID
	servers bool
}

type lesson struct {
	over chan struct{}
	// due ends the wait of every listing, so that a process that hangs holds up only the first few.
	due time.Time
}

// Learn is what a listing begins with. Where plugins do not run unasked, it starts those whose contributions this node
// does not know for the user, and waits a while for them. Nil matters stands for all plugins.
func (s *Instances) Learn(ctx context.Context, user plugin.UserID, matters func(*plugin.Plugin) bool) {
	if s.Sharing == nil {
		return
	}
	var lessons []*lesson
	for _, p := range s.Registry.List() {
		if !p.Enabled || (matters != nil && !matters(p)) {
			continue
		}
		if p.Manifest.Runtime.Loads && !s.Contributions.Known(user, p) {
			lessons = append(lessons, s.study(keyFor(user, p, Place{}), false, func() { s.AwaitLoad(context.Background(), user, p) }))
		}
		if unheard := s.surveyable(user, p); len(unheard) > 0 && s.Values.Ready(ctx, user, p) {
			for _, server := range unheard {
				key := keyFor(user, p, Place{Server: server.ID})
				lessons = append(lessons, s.study(key, true, func() { s.surveyUnheard(key) }))
			}
		}
	}
	for _, l := range slices.DeleteFunc(lessons, func(l *lesson) bool { return l == nil }) {
		select {
		case <-l.over:
		case <-time.After(time.Until(l.due)):
		case <-ctx.Done():
		}
	}
}

// study returns the lesson for a process, begun if need be, or nil for a server that has just failed.
func (s *Instances) study(key slotKey, server bool, work func()) *lesson {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := s.slots[key]; s.closed || (server && place != nil && place.failure != "" && time.Since(place.failedAt) < fuseWindow) {
		return nil
	}
	at := courseKey{key.user, server}
	c := s.Sharing.courses[at]
	if c == nil {
		c = &course{turns: make(chan struct{}, max(1, min(maxSurveys, s.Sharing.MaxOfMember/4))), lessons: map[slotKey]*lesson{}}
		s.Sharing.courses[at] = c
	}
	if l := c.lessons[key]; l != nil {
		return l
	}
	l := &lesson{over: make(chan struct{}), due: time.Now().Add(learnPatience)}
	c.lessons[key] = l
	s.supervisors.Go(func() {
		defer close(l.over)
		c.turns <- struct{}{}
		work()
		<-c.turns
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(c.lessons, key); len(c.lessons) == 0 {
			delete(s.Sharing.courses, at)
		}
	})
	return l
}

func (s *Instances) loadUnknown(ctx context.Context, user plugin.UserID, p *plugin.Plugin) error {
	for p != nil && p.Enabled && !s.Contributions.Known(user, p) {
		instance, _, err := s.acquire(ctx, user, p, Place{}, false)
		switch {
		case err == nil:
			instance.Release()
		case errors.Is(err, ErrChanged):
			p, _ = s.Registry.Get(p.ID)
			continue
		case plugin.CodeOf(err) == plugin.CodeLimitExceeded:
			return err
		}
		break
	}
	return nil
}

// Only is for Learn.
func Only(pluginID string) func(*plugin.Plugin) bool {
	return func(p *plugin.Plugin) bool { return p.ID == pluginID }
}

// WithLifecycle is for Learn, in a listing of anything but tools.
func WithLifecycle(p *plugin.Plugin) bool { return p.Manifest.Runtime.Loads }
