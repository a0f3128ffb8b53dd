// Package ui holds what plugins show the user: notices, badges, previews and result cards.
package ui

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/media"
	"plughost/domain/plugin"
)

// Plugins finds an installed plugin as it now is, without blocking.
type Plugins interface {
	Get(id string) (*plugin.Plugin, error)
}

// Script is a plugin's running process, held until Release.
type Script interface {
	Send(topic string, message jsontext.Value)
	Release()
}

// Service holds what is showing, in memory. Its methods may run concurrently.
type Service struct {
	Hub     *event.Hub
	Media   *media.Library
	Plugins Plugins
	// Wake returns a plugin's process, starting it if need be.
	Wake func(ctx context.Context, user plugin.UserID, pluginID string) (Script, error)

	link cluster.Link

	// mu is held while publishing, so that events come in the order of the changes.
	mu       sync.Mutex
	screens  map[plugin.UserID]*screen
	revision int64
	asking   sync.Map // of owner
}

// screen is what this node shows one user.
type screen struct {
	badges []*badge
	cards  []*card // oldest first
}

// screenOf runs under s.mu.
func (s *Service) screenOf(user plugin.UserID) *screen {
	if s.screens == nil {
		s.screens = map[plugin.UserID]*screen{}
	}
	if s.screens[user] == nil {
		s.screens[user] = &screen{}
	}
	return s.screens[user]
}

// owner is one user's installation of one plugin.
type owner struct {
	user                   plugin.UserID
	pluginID, installation string
}

func ownerOf(user plugin.UserID, p *plugin.Plugin) owner { return owner{user, p.ID, p.Installation} }

// mayShow is asked under s.mu, so nothing that a stopping process sends outlives its plugin's removal.
func (s *Service) mayShow(o owner, permission plugin.Permission) bool {
	p, err := s.Plugins.Get(o.pluginID)
	return err == nil && p.Enabled && p.Installation == o.installation && p.May(permission)
}

var errWithdrawn = plugin.Errorf(plugin.CodePermissionDenied, "The plugin was disabled, removed or replaced.")

// Changed is the listener that takes down what a plugin may no longer show.
func (s *Service) Changed(change event.Change) {
	if !change.Lifecycle() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for user := range s.screens {
		s.clearBadges(user, func(b *badge) bool { return !s.mayShow(b.owner, plugin.PermissionBadge) })
		s.closeCards(user, func(c *card) bool { return !s.mayShow(c.owner, plugin.PermissionCards) })
	}
}

// State is what is showing; see UIState in openapi.yaml.
type State struct {
	Badges []Badge `json:"badges"`
	Cards  []Card  `json:"cards"`
}

// State returns the user's unread badges by plugin id, and their cards, oldest first.
func (s *Service) State(ctx context.Context, user plugin.UserID) (state State) {
	all := s.shownHere(user)
	for _, theirs := range askShown.Gather(ctx, s.link, user) {
		all.Badges, all.Cards = append(all.Badges, theirs.Badges...), append(all.Cards, theirs.Cards...)
	}
	// Of the badges that a plugin's processes have set on several nodes, the last counts.
	slices.SortFunc(all.Badges, func(a, b dated[Badge]) int {
		return cmp.Or(cmp.Compare(a.Value.PluginID, b.Value.PluginID), b.At.Compare(a.At))
	})
	for _, b := range slices.CompactFunc(all.Badges, func(a, b dated[Badge]) bool { return a.Value.PluginID == b.Value.PluginID }) {
		if b.Value.Unread {
			state.Badges = append(state.Badges, b.Value)
		}
	}
	slices.SortStableFunc(all.Cards, func(a, b dated[Card]) int { return a.At.Compare(b.At) })
	for _, c := range all.Cards {
		state.Cards = append(state.Cards, c.Value)
	}
	return state
}

func (s *Service) shownHere(user plugin.UserID) (here shown) {
	s.mu.Lock()
	defer s.mu.Unlock()
	screen := s.screenOf(user)
	for _, b := range screen.badges {
		here.Badges = append(here.Badges, dated[Badge]{b.Badge, b.at})
	}
	for _, c := range screen.cards {
		here.Cards = append(here.Cards, dated[Card]{c.Card, c.shownAt})
	}
	return here
}

// Forget drops all that this node shows a user.
func (s *Service) Forget(user plugin.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.screens, user)
}

// BeginQuestion takes the plugin's one place for a question to the user. end gives it back.
func (s *Service) BeginQuestion(user plugin.UserID, p *plugin.Plugin) (end func(), err error) {
	o := ownerOf(user, p)
	if _, busy := s.asking.LoadOrStore(o, true); busy {
		return nil, plugin.Errorf(plugin.CodeBusy, "The user has not answered the plugin's last question yet.")
	}
	return func() { s.asking.Delete(o) }, nil
}

func invalid(format string, args ...any) error {
	return plugin.Errorf(plugin.CodeInvalidRequest, format, args...)
}
