// Package files decides which of the user's files a plugin may reach, and hands them over.
package files

import (
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// Service holds the rules and the tickets.
type Service struct{}

// Handover is what an agent gives a plugin with a call.
type Handover struct {
	Attachments []string
	Dir         string
	SaveDir     string
	GrantOnly   bool
}

// Empty reports whether the call hands nothing over.
func (h Handover) Empty() bool {
	return len(h.Attachments) == 0 && h.Dir == "" && h.SaveDir == "" && !h.GrantOnly
}

// Cleared is a Handover that the rules, or the user, have agreed to.
type Cleared struct{}

// Handed is what the plugin is given.
type Handed struct {
	// Args are set in the call's arguments.
	Args map[string]any
	// Receipt is the result of a grant_only call.
	Receipt jsontext.Value
}

// Clear checks a handover and asks what needs asking. It gives the plugin nothing.
func (s *Service) Clear(ctx context.Context, session permission.Session, p *plugin.Plugin, handover Handover, user interaction.Audience) (*Cleared, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host hands no files over.")
}

// Hand makes the grants and tickets. The gate calls it once it has found itself still open.
func (s *Service) Hand(ctx context.Context, cleared *Cleared) (*Handed, error) {
	return nil, plugin.Errorf(plugin.CodeUnsupported, "This host hands no files over.")
}

// SessionContext is what a plugin that declares it is told of its call's session.
func (s *Service) SessionContext(session permission.Session) any { return nil }

// Within reports whether path is dir or lies below it, by their text alone.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
