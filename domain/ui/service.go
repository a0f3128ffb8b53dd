// Package ui holds what plugins show the user: notices, badges, previews and result cards.
package ui

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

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

	// mu is held while publishing, so that events come in the order of the changes.
	mu       sync.Mutex
	badges   []*badge
	cards    []*card // oldest first
	revision int64
	asking   sync.Map // of owner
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
	s.clearBadges(func(b *badge) bool { return !s.mayShow(b.owner, plugin.PermissionBadge) })
	s.closeCards(func(c *card) bool { return !s.mayShow(c.owner, plugin.PermissionCards) })
}

// State is what is showing; see UIState in openapi.yaml.
type State struct {
	Badges []Badge `json:"badges"`
	Cards  []Card  `json:"cards"`
}

// State returns the user's unread badges by plugin id, and their cards, oldest first.
func (s *Service) State(user plugin.UserID) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	var state State
	for _, b := range s.badges {
		if b.user == user && b.Unread {
			state.Badges = append(state.Badges, b.Badge)
		}
	}
	slices.SortFunc(state.Badges, func(a, b Badge) int { return cmp.Compare(a.PluginID, b.PluginID) })
	for _, c := range s.cards {
		if c.user == user {
			state.Cards = append(state.Cards, c.Card)
		}
	}
	return state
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
