package market

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"plughost/domain/search"
)

// maxCategories is as many as a person will look through.
const maxCategories = 50

// stock is a catalogue made ready for look-up. It is immutable.
type stock struct {
	catalogue *Catalogue
	// entries is in the order of browsing: the most downloaded first, then by name.
	entries []*Entry
	byID    map[string]*Entry
	// categories counts the entries of the largest, by their names in lower case.
	categories map[string]int
	index      func() *search.Index
	// unindexed serves for browsing.
	unindexed *search.Index
}

func newStock(catalogue *Catalogue) *stock {
	s := &stock{catalogue: catalogue, byID: make(map[string]*Entry, len(catalogue.Entries)), categories: map[string]int{}}
	type named struct {
		*Entry
		name string
	}
	var order []named
	for i := range catalogue.Entries {
		if e := &catalogue.Entries[i]; s.byID[e.ID] == nil && len(e.Versions) > 0 {
			s.byID[e.ID], order = e, append(order, named{e, strings.ToLower(e.Name)})
			for _, category := range e.Categories {
				s.categories[strings.ToLower(category)]++
			}
		}
	}
	slices.SortFunc(order, func(a, b named) int {
		return cmp.Or(cmp.Compare(b.Downloads, a.Downloads), strings.Compare(a.name, b.name), strings.Compare(a.ID, b.ID))
	})
	for _, e := range order {
		s.entries = append(s.entries, e.Entry)
	}
	kept := largest(s.categories)
	maps.DeleteFunc(s.categories, func(name string, _ int) bool { return !slices.Contains(kept, name) })
	s.index, s.unindexed = sync.OnceValue(s.newIndex), search.Unindexed(len(s.entries))
	return s
}

// largest names the categories that have the most entries, the largest first.
func largest(counts map[string]int) []string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return names[:min(len(names), maxCategories)]
}

// entry returns nil if there is none, also of a nil stock.
func (s *stock) entry(id string) *Entry {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

func (s *stock) newIndex() *search.Index {
	texts := make([]search.Entry, len(s.entries))
	for i, e := range s.entries {
		// What precedes a slash is a namespace, such as io.github.someone, which says little of the plugin.
		text := search.Entry{
			ID: e.ID, Title: e.Name, Description: e.Description,
			Keywords: append(slices.Clip(e.Keywords), path.Base(e.ID)), Context: append(slices.Clip(e.Categories), e.Author),
		}
		for _, translated := range e.Translations {
			text.OtherTitles = append(text.OtherTitles, translated.Name)
			text.OtherDescriptions = append(text.OtherDescriptions, translated.Description)
		}
		texts[i] = text
	}
	return search.NewIndex(texts)
}
