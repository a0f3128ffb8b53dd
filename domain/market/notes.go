package market

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"plughost/domain/plugin"
)

// Note is what the market remembers of an installed plugin, so that listing plugins needs no catalogue.
// What it refers to is never edited.
type Note struct {
	Installation string `json:"-"`
	// Versions holds no more than a Standing needs.
	Versions []Version `json:"versions"`
	// ListedAs holds, by digest, the catalogue's version of packages that give themselves another.
	ListedAs map[string]string `json:"listedAs,omitempty"`
	// Announced is the last version of which clients were told.
	Announced string  `json:"announced,omitzero"`
	Attempt   Attempt `json:"attempt,omitzero"`
}

// Attempt is what has come of one update so far.
type Attempt struct {
	// Key names the package on offer, and all of the installed plugin that bears on its review.
	Key    string         `json:"key"`
	Review *plugin.Review `json:"review,omitzero"`
	// Size is that of its files.
	Size     int64 `json:"size,omitzero"`
	Failures int   `json:"failures,omitzero"`
}

type updateNews struct {
	PluginID         string `json:"pluginId"`
	Version          string `json:"version"`
	InstalledVersion string `json:"installedVersion"`
}

// Standing says what a plugin's provider last said of it. It reads nothing.
func (m *Market) Standing(p *plugin.Plugin) Standing {
	note := m.note(p)
	standing := standingOf(note.listedVersion(p), note.Versions)
	if standing.Update != "" && m.origin(&p.Record) == nil {
		standing.Update = ""
	}
	return standing
}

func (m *Market) note(p *plugin.Plugin) (note Note) {
	m.locked(func() { note = m.notes[p.Installation] })
	note.Installation = p.Installation
	return note
}

// listedVersion is what the catalogue calls the installed version.
func (n Note) listedVersion(p *plugin.Plugin) string { return cmp.Or(n.ListedAs[p.Digest], p.Version) }

// noteListing remembers which release a package of p's is, if it calls itself otherwise, for as long as p may go back to it.
func (m *Market) noteListing(r release, p *plugin.Plugin, digest, ownVersion string) {
	m.editNote(p, func(note *Note) {
		if sameVersion(cmp.Or(note.ListedAs[digest], ownVersion), r.version.Version) {
			return
		}
		listed := map[string]string{}
		for known, version := range note.ListedAs {
			if known == p.Digest || (p.Previous != nil && known == p.Previous.Digest) {
				listed[known] = version
			}
		}
		listed[digest], note.ListedAs = r.version.Version, listed
	})
}

// editNote reports whether the change was one, and was stored. It may run change twice.
func (m *Market) editNote(p *plugin.Plugin, change func(*Note)) (stored bool) {
	edited := func() (note Note, differs bool) {
		before := m.note(p)
		note = before
		change(&note)
		return note, !reflect.DeepEqual(note, before)
	}
	// Most change nothing, and need no turn.
	if _, differs := edited(); !differs {
		return false
	}
	end, err := m.beginEditing(m.life, &m.noting)
	if err == nil {
		defer end()
		note, differs := edited()
		if !differs {
			return false
		}
		err = m.store(func() error { return m.Repo.SaveMarketNote(m.life, note) }, func() { m.keepNote(note) })
	}
	if err != nil {
		m.Log.Error("could not store what the market says of a plugin", "plugin", p.ID, "error", err)
	}
	return err == nil
}

// keepNote runs under m.mu, and drops the notes of plugins that have gone.
func (m *Market) keepNote(note Note) {
	installed := map[string]bool{}
	for _, installation := range m.Registry.Installations() {
		installed[installation] = true
	}
	m.notes[note.Installation] = note
	maps.DeleteFunc(m.notes, func(installation string, _ Note) bool { return !installed[installation] })
}

// entryOf returns the entry that a plugin came from, or nil.
func (s *shelf) entryOf(p *plugin.Plugin) *Entry {
	if id, from := s.entryID(&p.Record); from {
		return s.current().entry(id)
	}
	return nil
}

// takeNotes records what a provider says of the plugins that came from it, and announces each new version once.
func (m *Market) takeNotes(s *shelf) {
	isFrom := func(record *plugin.Record) bool {
		_, from := s.entryID(record)
		return from
	}
	for _, p := range m.Registry.Where(isFrom) {
		if s.current() == nil {
			return
		}
		var news string
		stored := m.editNote(p, func(note *Note) {
			note.Versions, news = notedVersions(s.entryOf(p), note.Versions), ""
			if v := updateOf(note.listedVersion(p), note.Versions); v != nil && v.Version != note.Announced {
				note.Announced, news = v.Version, v.Version
			}
		})
		if stored && news != "" {
			m.announce(eventUpdateAvailable, updateNews{p.ID, news, p.Version})
		}
	}
}

// notedVersions keeps only the yanks of an entry that is no longer listed.
func notedVersions(e *Entry, known []Version) (noted []Version) {
	if e == nil {
		return slices.DeleteFunc(slices.Clone(known), func(v Version) bool { return !v.Yanked })
	}
	for _, v := range e.Versions {
		noted = append(noted, Version{Version: v.Version, Yanked: v.Yanked, Warning: v.Warning, Unsupported: v.Unsupported})
	}
	return noted
}
