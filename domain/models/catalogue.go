package models

import (
	"slices"

	"plughost/domain/plugin"
)

// The capabilities that providers serve, as a manifest declares them.
const (
	ImageGenerate = "image.generate"
	ImageEdit     = "image.edit"
	TextOneshot   = "text.oneshot"
	EmbedText     = "embed.text"
)

// Model is one provider's model of one kind.
type Model struct {
	Name     string
	Provider Provider
	// Named is set when an administrator named the provider, which may then be private.
	Named bool
}

// String names the model in the audit log and to plugins. It also keeps the key out of anything that formats a Model.
func (m Model) String() string { return m.Provider.ID + "/" + m.Name }

// Catalogue returns the user's models of a kind. The first is the default.
func (s *Service) Catalogue(user plugin.UserID, kind plugin.ModelKind) []Model {
	var catalogue []Model
	for _, p := range s.Providers(user) {
		if name := p.Models.of(kind); name != "" {
			catalogue = append(catalogue, Model{name, p, s.Authority.IsAdmin(user)})
		}
	}
	return catalogue
}

// Choose returns the first model of a kind that has that provider and that name; "" matches any.
func (s *Service) Choose(user plugin.UserID, kind plugin.ModelKind, providerID, name string) (Model, error) {
	catalogue := s.Catalogue(user, kind)
	if len(catalogue) == 0 {
		return Model{}, plugin.Errorf(plugin.CodeNotAvailable, "No provider has a model of the kind %q. The user can add one at %s.", kind, s.settingsURL())
	}
	at := slices.IndexFunc(catalogue, func(m Model) bool {
		return (providerID == "" || providerID == m.Provider.ID) && (name == "" || name == m.Name)
	})
	if at < 0 {
		return Model{}, invalid("That %s model is not configured. The default is %q of the provider %q.", kind, catalogue[0].Name, catalogue[0].Provider.ID)
	}
	return catalogue[at], nil
}

func (s *Service) settingsURL() string { return s.ConsoleURL + "/settings/providers" }
