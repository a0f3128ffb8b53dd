package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// parallelChecks keeps one slow download from holding up the rest, without flooding a provider.
const parallelChecks = 4

// Check is what a look for updates found.
type Check struct {
	Updates []Update `json:"updates"`
	Yanked  []Yank   `json:"yanked"`
	// Providers are those that were asked. Of one that failed, the last good catalogue counts.
	Providers []Status `json:"providers"`
}

// Update is a newer version of an installed plugin. It has either a Review, of the real package, or a failure.
type Update struct {
	PluginID         string         `json:"pluginId"`
	Provider         string         `json:"provider"`
	InstalledVersion string         `json:"installedVersion"`
	Version          string         `json:"version"`
	Changelog        string         `json:"changelog,omitzero"`
	Size             int64          `json:"size,omitzero"`
	NeedsConsent     bool           `json:"needsConsent"`
	Review           *plugin.Review `json:"review,omitzero"`
	// Rejected is set if this version failed to load before, or was rolled back from.
	Rejected  bool        `json:"rejected,omitzero"`
	ErrorCode plugin.Code `json:"errorCode,omitzero"`
	Message   string      `json:"message,omitzero"`

	unchanged bool
}

// Yank is an installed version that its provider has withdrawn.
type Yank struct {
	PluginID string `json:"pluginId"`
	Version  string `json:"version"`
	Reason   string `json:"reason,omitzero"`
}

// candidate is an installed plugin and the release that would update it.
type candidate struct {
	release
	installed *plugin.Plugin
}

// CheckUpdates asks the providers that those plugins came from, or all plugins if none is named, and no other.
func (m *Market) CheckUpdates(ctx context.Context, ids []string) (*Check, error) {
	plugins := m.fromMarket()
	if len(ids) > 0 {
		plugins = nil
		for _, id := range distinct(ids) {
			p, err := m.updatable(id)
			if err != nil {
				return nil, err
			}
			plugins = append(plugins, p)
		}
	}
	shelves := m.origins(plugins)
	if err := refreshNow(ctx, shelves...); err != nil {
		return nil, err
	}
	check := &Check{Providers: statuses(shelves)}
	var candidates []candidate
	for _, p := range plugins {
		if c, has := m.candidateFor(p); has {
			candidates = append(candidates, c)
		}
		if standing := m.Standing(p); standing.Yanked {
			check.Yanked = append(check.Yanked, Yank{p.ID, p.Version, standing.YankReason})
		}
	}
	check.Updates = make([]Update, len(candidates))
	var checks errgroup.Group
	checks.SetLimit(parallelChecks)
	for i, c := range candidates {
		checks.Go(func() error {
			check.Updates[i] = m.describe(ctx, c)
			return ctx.Err()
		})
	}
	err := checks.Wait()
	// A newer listing of the very package that is installed is no update.
	check.Updates = slices.DeleteFunc(check.Updates, func(u Update) bool { return u.unchanged })
	return check, err
}

func distinct(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// fromMarket lists the plugins that came from one of the providers.
func (m *Market) fromMarket() []*plugin.Plugin {
	return m.Registry.Where(func(record *plugin.Record) bool { return m.origin(record) != nil })
}

func (m *Market) updatable(id string) (*plugin.Plugin, error) {
	p, err := m.Registry.Get(id)
	if err == nil && m.origin(&p.Record) == nil {
		return nil, plugin.Errorf(plugin.CodeSourceConflict, "%s did not come from any of the market's providers, so the market cannot update it. Its source is %q.", id, p.Source)
	}
	return p, err
}

func (m *Market) origins(plugins []*plugin.Plugin) (shelves []*shelf) {
	for _, p := range plugins {
		if s := m.origin(&p.Record); s != nil && !slices.Contains(shelves, s) {
			shelves = append(shelves, s)
		}
	}
	return shelves
}

func (m *Market) candidateFor(p *plugin.Plugin) (c candidate, has bool) {
	c.installed = p
	if c.shelf = m.origin(&p.Record); c.shelf != nil {
		if c.entry = c.shelf.entryOf(p); c.entry != nil {
			c.version = updateOf(m.note(p).listedVersion(p), c.entry.Versions)
		}
	}
	return c, c.version != nil
}

// rejected goes by the version that the package gives itself, if it has been seen.
func (m *Market) rejected(c candidate) bool {
	version := c.version.Version
	if review := c.attempt(m.note(c.installed)).Review; review != nil {
		version = review.Version
	}
	return sameVersion(c.installed.RejectedVersion, version)
}

// attempt returns what a note holds of this very update.
func (c candidate) attempt(note Note) Attempt {
	m := c.shelf.market
	saved, err := m.CredentialsInUse(m.life, c.installed)
	// A failure makes another key, so the package is reviewed again, which reports it.
	key := fingerprint(c.key(), c.installed.Digest, c.installed.PublisherKeyID, fmt.Sprint(c.installed.Sandbox, saved, err))
	if note.Attempt.Key != key {
		return Attempt{Key: key}
	}
	if !c.fixed() {
		note.Attempt.Review = nil
	}
	return note.Attempt
}

func (m *Market) editAttempt(c candidate, change func(*Attempt)) {
	m.editNote(c.installed, func(note *Note) {
		note.Attempt = c.attempt(*note)
		change(&note.Attempt)
	})
}

// noteReview remembers an update's review, and returns the size of its files.
func (m *Market) noteReview(c candidate, install registry.Install, review *plugin.Review) int64 {
	size := sizeOf(install.Package)
	m.editAttempt(c, func(a *Attempt) { a.Review, a.Size = review, size })
	m.noteListing(c.release, c.installed, review.Digest, review.Version)
	return size
}

// describe downloads the package unless its review is remembered.
func (m *Market) describe(ctx context.Context, c candidate) Update {
	update := Update{
		PluginID: c.installed.ID, Provider: c.shelf.ID, InstalledVersion: c.installed.Version,
		Version: c.version.Version, Changelog: c.version.Changelog,
	}
	attempt := c.attempt(m.note(c.installed))
	if attempt.Review == nil {
		err := m.withPackage(ctx, c.release, func(install registry.Install, review *plugin.Review) error {
			attempt.Review, attempt.Size = review, m.noteReview(c, install, review)
			return &plugin.Error{Code: plugin.CodeReviewRequired, Review: review}
		})
		if attempt.Review == nil {
			failure := m.Describe(ctx, err)
			update.ErrorCode, update.Message = failure.Code, failure.Message
			return update
		}
	}
	review := attempt.Review
	update.Review, update.NeedsConsent, update.Size = review, review.NeedsConsent(), cmp.Or(c.version.Size, attempt.Size)
	update.Rejected, update.unchanged = m.rejected(c), review.Digest == c.installed.Digest
	return update
}
