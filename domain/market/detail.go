package market

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// Detail is all that a client may see of an entry.
type Detail struct {
	Row        `json:",embed"`
	Keywords   []string  `json:"keywords,omitempty"`
	Homepage   string    `json:"homepage,omitzero"`
	Repository string    `json:"repository,omitzero"`
	Readme     string    `json:"readme,omitzero"`
	Versions   []Version `json:"versions"`
}

// Detail describes an entry. provider, an id or a name, may be empty if only one has the entry.
func (m *Market) Detail(ctx context.Context, provider, id, locale string) (*Detail, error) {
	shelves, err := m.chosen(provider)
	if err != nil {
		return nil, err
	}
	s, e, err := find(ctx, shelves, id)
	if err != nil {
		return nil, err
	}
	detail := &Detail{
		Row: m.row(s, e, m.Registry.List(), locale), Versions: slices.Clone(e.Versions),
		Keywords: e.Keywords, Homepage: e.Homepage, Repository: e.Repository, Readme: e.Readme,
	}
	for i := range detail.Versions {
		detail.Versions[i].Locator = nil
	}
	return detail, nil
}

// find is lookUp for catalogues that may be out of date.
func find(ctx context.Context, shelves []*shelf, id string) (*shelf, *Entry, error) {
	if err := browse(ctx, shelves); err != nil {
		return nil, nil, err
	}
	s, e, err := lookUp(shelves, id)
	if plugin.CodeOf(err) != plugin.CodeNotFound {
		return s, e, err
	}
	if err := refreshNow(ctx, shelves...); err != nil {
		return nil, nil, err
	}
	return lookUp(shelves, id)
}

// lookUp returns the one entry with that id. It never chooses between providers.
func lookUp(shelves []*shelf, id string) (holder *shelf, entry *Entry, err error) {
	var holders []string
	for _, s := range shelves {
		if e := s.current().entry(id); e != nil {
			holder, entry, holders = s, e, append(holders, fmt.Sprintf("%q", s.Name))
		}
	}
	switch len(holders) {
	case 0:
		return nil, nil, notListed(shelves, id)
	case 1:
		return holder, entry, nil
	default:
		return nil, nil, plugin.Errorf(plugin.CodeConflict, "Several providers have a plugin with the id %.200q. Name one as the provider: %s.", id, strings.Join(holders, ", "))
	}
}

func notListed(shelves []*shelf, id string) error {
	failure := plugin.Errorf(plugin.CodeNotFound, "No plugin with the id %.200q was found in the market.", id)
	for _, status := range statuses(shelves) {
		if status.Error != "" {
			failure.Message += fmt.Sprintf("\n  %s could not be read: %s", status.Name, status.Error)
		} else if status.State == StateLoading {
			failure.Message += fmt.Sprintf("\n  %s is still loading.", status.Name)
		}
	}
	return failure
}
