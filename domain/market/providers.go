package market

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

const (
	// maxProviders bounds the catalogues in memory, and the reads that one search starts.
	maxProviders = 32
	maxNameRunes = 64
	// idBytes is too many for anyone to find a second URL with a provider's id.
	idBytes = 12
	// maxSkippedShown keeps a catalogue full of faults from swelling the list of providers.
	maxSkippedShown = 20
)

// State says how reading a provider goes.
type State string

// The states of a provider. One that is loading or has failed may still have plugins, from its last good read.
const (
	StateUnread  State = "unread"
	StateLoading State = "loading"
	StateReady   State = "ready"
	StateFailed  State = "failed"
)

// Status is a provider as a client sees it.
type Status struct {
	Provider `json:",embed"`
	State    State `json:"state"`
	// Error is why its last read failed.
	Error       string    `json:"error,omitzero"`
	Plugins     int       `json:"plugins"`
	RefreshedAt time.Time `json:"refreshedAt,omitzero"`
	// Skipped explains the first of the SkippedCount entries that were left out.
	Skipped      []string `json:"skipped,omitempty"`
	SkippedCount int      `json:"skippedCount,omitzero"`
}

// NewProvider asks for a provider to be added. Only URL is needed.
type NewProvider struct {
	Name string `json:"name,omitzero"`
	URL  string `json:"url"`
	Kind Kind   `json:"kind,omitzero"`
	Ref  string `json:"ref,omitzero"`
}

type providerChange struct {
	Provider string `json:"provider"`
}

// idOf depends only on where a provider leads, so no other source can come to update its plugins.
func idOf(provider Provider) string {
	if provider.Kind == KindBundled {
		return registry.SourceBundled
	}
	return fingerprint(string(provider.Kind), provider.URL)[:2*idBytes]
}

func fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// source is the Record.Source of a plugin that is installed from that entry.
func (p Provider) source(entryID string) string {
	if p.Kind == KindBundled {
		return registry.SourceBundled
	}
	return registry.SourceMarket + p.ID + ":" + entryID
}

// entryID names the entry that a plugin was installed from, if that was this provider's.
func (p Provider) entryID(installed *plugin.Record) (string, bool) {
	if p.Kind == KindBundled {
		return installed.ID, installed.Source == registry.SourceBundled
	}
	return strings.CutPrefix(installed.Source, p.source(""))
}

// installedFrom returns the one of the plugins that came from that entry, or nil.
func (p Provider) installedFrom(entryID string, plugins []*plugin.Plugin) *plugin.Plugin {
	for _, installed := range plugins {
		if id, from := p.entryID(&installed.Record); from && id == entryID {
			return installed
		}
	}
	return nil
}

func (p Provider) isCalled(idOrName string) bool {
	return p.ID == idOrName || strings.EqualFold(p.Name, idOrName)
}

func (m *Market) called(idOrName string) (*shelf, error) {
	shelves := m.shelves()
	at := slices.IndexFunc(shelves, func(s *shelf) bool { return s.isCalled(idOrName) })
	if at < 0 {
		return nil, plugin.Errorf(plugin.CodeNotFound, "No provider has the id or name %.80q.", idOrName)
	}
	return shelves[at], nil
}

// chosen returns the provider with that id or name, or all if it is empty.
func (m *Market) chosen(idOrName string) ([]*shelf, error) {
	if idOrName == "" {
		return m.shelves(), nil
	}
	s, err := m.called(idOrName)
	if err != nil {
		return nil, err
	}
	return []*shelf{s}, nil
}

// origin returns the provider that a plugin came from, or nil if it came from none or that has been removed.
func (m *Market) origin(record *plugin.Record) *shelf {
	for _, s := range m.shelves() {
		if _, from := s.entryID(record); from {
			return s
		}
	}
	return nil
}

func statuses(shelves []*shelf) []Status {
	all := make([]Status, len(shelves))
	for i, s := range shelves {
		all[i] = s.status()
	}
	return all
}

// Providers lists the providers, and contacts none.
func (m *Market) Providers() []Status { return statuses(m.shelves()) }

// Refresh reads one provider now, or all if provider is empty. One that is slow is left loading.
func (m *Market) Refresh(ctx context.Context, provider string) ([]Status, error) {
	shelves, err := m.chosen(provider)
	if err == nil {
		err = refreshNow(ctx, shelves...)
	}
	return statuses(shelves), err
}

// AddProvider reads a provider, and adds it unless that fails. One that is slow is added while it loads.
func (m *Market) AddProvider(ctx context.Context, user plugin.UserID, request NewProvider) (Status, error) {
	provider, err := m.Sources.Recognize(ctx, request.URL, request.Kind, request.Ref)
	if err != nil {
		return Status{}, err
	}
	provider.ID = idOf(provider)
	provider.Name = cmp.Or(strings.TrimSpace(request.Name), provider.Name, provider.ID)
	if request.Name != "" && (utf8.RuneCountInString(provider.Name) > maxNameRunes || strings.ContainsFunc(provider.Name, unicode.IsControl)) {
		return Status{}, plugin.Errorf(plugin.CodeInvalidRequest, "A provider's name is one line of at most %d characters.", maxNameRunes)
	}
	release, err := m.reserve(provider)
	if err != nil {
		return Status{}, err
	}
	defer release()

	s := m.newShelf(provider)
	if err = cmp.Or(refreshNow(ctx, s), s.lastFailure()); err == nil {
		err = m.keep(ctx, user, s)
	}
	if err != nil {
		s.discard()
		return Status{}, err
	}
	m.takeNotes(s)
	m.providersChanged(s)
	return s.status(), nil
}

// reserve keeps a second request from reading the same provider meanwhile.
func (m *Market) reserve(provider Provider) (release func(), err error) {
	m.editing.Lock()
	defer m.editing.Unlock()
	m.locked(func() {
		switch err = m.admits(provider, len(m.adding)); {
		case err != nil:
		case m.adding[provider.ID]:
			err = plugin.Errorf(plugin.CodeConflict, "That provider is already being added.")
		default:
			m.adding[provider.ID] = true
		}
	})
	return func() { m.locked(func() { delete(m.adding, provider.ID) }) }, err
}

// admits runs under m.mu. reserved is the room that others are to take.
func (m *Market) admits(provider Provider, reserved int) error {
	if at := slices.IndexFunc(m.shelved, func(s *shelf) bool { return s.ID == provider.ID }); at >= 0 {
		return plugin.Errorf(plugin.CodeConflict, "That source is already the provider %q.", m.shelved[at].Name)
	}
	if slices.ContainsFunc(m.shelved, func(s *shelf) bool { return s.isCalled(provider.Name) }) {
		return plugin.Errorf(plugin.CodeConflict, "Another provider is called %q. Give this one another name.", provider.Name)
	}
	if len(m.shelved)+reserved >= maxProviders {
		return plugin.Errorf(plugin.CodeLimitExceeded, "A market has at most %d providers. Remove one first.", maxProviders)
	}
	return nil
}

func (m *Market) keep(ctx context.Context, user plugin.UserID, s *shelf) error {
	end, err := m.beginEditing(ctx, &m.editing)
	if err != nil {
		return err
	}
	defer end()
	if m.locked(func() { err = m.admits(s.Provider, 0) }); err != nil {
		return err
	}
	return m.store(
		func() error {
			return m.Repo.AddMarketProvider(ctx, s.Provider, plugin.Audited(ctx, user, "market.addProvider", "", s.URL))
		},
		func() { m.shelved = append(slices.Clip(m.shelved), s) },
	)
}

// RemoveProvider leaves its plugins working. They get updates again if the same source is added again.
func (m *Market) RemoveProvider(ctx context.Context, user plugin.UserID, idOrName string) error {
	end, err := m.beginEditing(ctx, &m.editing)
	if err != nil {
		return err
	}
	defer end()
	s, err := m.called(idOrName)
	if err != nil {
		return err
	}
	if s.Kind == KindBundled {
		return plugin.Errorf(plugin.CodeInvalidRequest, "The bundled examples are part of plughost, and cannot be removed.")
	}
	err = m.store(
		func() error {
			return m.Repo.RemoveMarketProvider(ctx, s.Provider, plugin.Audited(ctx, user, "market.removeProvider", "", s.URL))
		},
		func() {
			m.shelved = slices.DeleteFunc(slices.Clone(m.shelved), func(other *shelf) bool { return other == s })
		},
	)
	if err == nil {
		s.discard()
		m.providersChanged(s)
	}
	return err
}
