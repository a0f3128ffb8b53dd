package market

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"plughost/domain/plugin"
	"plughost/domain/search"
)

const (
	usualPage = 30
	maxPage   = 100
	// maxOffset is past the end of any market, and far from overflow.
	maxOffset = 10_000_000
)

// Query is one search. Every field may be empty.
type Query struct {
	Text     string
	Category string
	// Provider is an id or a name.
	Provider      string
	Limit, Offset int
	// Locale is the language of the rows, by default the host's.
	Locale string
}

// Results is one page of a search.
type Results struct {
	Plugins []Row `json:"plugins"`
	Total   int   `json:"total"`
	// Categories are those of the providers searched, whatever the query.
	Categories []string `json:"categories"`
	Providers  []Status `json:"providers"`
}

// Row is an entry, and how it stands on this host. Its text is in the language asked for, where the entry has that.
type Row struct {
	ID            string `json:"id"`
	PluginID      string `json:"pluginId"`
	Provider      string `json:"provider"`
	ProviderName  string `json:"providerName"`
	Text          `json:",embed"`
	Author        string    `json:"author,omitzero"`
	Categories    []string  `json:"categories"`
	Downloads     int64     `json:"downloads,omitzero"`
	LatestVersion string    `json:"latestVersion"`
	UpdatedAt     time.Time `json:"updatedAt,omitzero"`
	Permissions   []string  `json:"permissions"`
	Installable   bool      `json:"installable"`
	// Warning says why the latest version cannot be installed, or is deprecated.
	Warning string `json:"warning,omitzero"`
	// Installed is set only if the plugin came from this very entry, and IDTaken if one of its id came from elsewhere.
	Installed        bool   `json:"installed"`
	IDTaken          bool   `json:"idTaken,omitzero"`
	InstalledVersion string `json:"installedVersion,omitzero"`
	UpdateAvailable  bool   `json:"updateAvailable"`
	// Yanked is of the installed version, or of the latest if none is installed.
	Yanked bool `json:"yanked"`
}

// Search answers from the cache, and refreshes what is stale in the background.
func (m *Market) Search(ctx context.Context, q Query) (*Results, error) {
	limit, err := search.Limit(q.Limit, usualPage, maxPage)
	if err != nil {
		return nil, err
	}
	if q.Offset < 0 || q.Offset > maxOffset {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "offset must be from 0 to %d.", maxOffset)
	}
	shelves, err := m.chosen(q.Provider)
	if err != nil {
		return nil, err
	}
	if err := browse(ctx, shelves); err != nil {
		return nil, err
	}

	type found struct {
		search.Hit
		shelf *shelf
		entry *Entry
	}
	var best []found
	// The statuses come first: a read that ends meanwhile must not show as ready beside a page that lacks it.
	results, categories := &Results{Providers: statuses(shelves)}, map[string]int{}
	for i, s := range shelves {
		results.Providers[i].Skipped = nil
		s.expectSearch()
		stock := s.current()
		if stock == nil {
			continue
		}
		hits, total, err := m.indexFor(q.Text, stock).Rank(search.Query{Text: q.Text, Limit: q.Offset + limit, Allow: stock.inCategory(q.Category)})
		if err != nil {
			return nil, err
		}
		best = slices.Grow(best, len(hits))
		for _, hit := range hits {
			best = append(best, found{hit, s, stock.entries[hit.Entry]})
		}
		results.Total += total
		for name, count := range stock.categories {
			categories[name] += count
		}
	}
	slices.SortStableFunc(best, func(a, b found) int { return a.Compare(b.Hit) })
	installed := m.Registry.List()
	for _, f := range best[min(q.Offset, len(best)):min(q.Offset+limit, len(best))] {
		results.Plugins = append(results.Plugins, m.row(f.shelf, f.entry, installed, q.Locale))
	}
	results.Categories = largest(categories)
	return results, nil
}

// indexFor keeps nobody who only browses waiting for the index, and builds it while they read.
func (m *Market) indexFor(text string, s *stock) *search.Index {
	if strings.TrimSpace(text) != "" {
		return s.index()
	}
	m.spawn(func() { s.index() })
	return s.unindexed
}

func (s *stock) inCategory(category string) func(entry int) bool {
	if category == "" {
		return nil
	}
	return func(entry int) bool {
		return slices.ContainsFunc(s.entries[entry].Categories, func(has string) bool { return strings.EqualFold(has, category) })
	}
}

func (m *Market) row(s *shelf, e *Entry, installed []*plugin.Plugin, locale string) Row {
	shown, translated := preferred(e.Versions), e.Translations[cmp.Or(locale, m.Registry.Locale)]
	row := Row{
		ID: e.ID, PluginID: e.PluginID, Provider: s.ID, ProviderName: s.Name,
		Text: Text{
			Name: cmp.Or(translated.Name, e.Name), Description: cmp.Or(translated.Description, e.Description),
			SafetyNotes: cmp.Or(translated.SafetyNotes, e.SafetyNotes),
		},
		Author: e.Author, Categories: e.Categories, Downloads: e.Downloads,
		LatestVersion: shown.Version, UpdatedAt: shown.PublishedAt, Permissions: shown.Permissions,
		Installable: shown.installable(), Warning: cmp.Or(shown.Unsupported, shown.Warning), Yanked: shown.Yanked,
	}
	p := s.installedFrom(e.ID, installed)
	if p == nil {
		row.IDTaken = slices.ContainsFunc(installed, func(other *plugin.Plugin) bool { return other.ID == e.PluginID })
		return row
	}
	row.Installed, row.PluginID, row.InstalledVersion = true, p.ID, m.note(p).listedVersion(p)
	standing := standingOf(row.InstalledVersion, e.Versions)
	row.UpdateAvailable, row.Yanked = standing.Update != "", standing.Yanked
	return row
}
