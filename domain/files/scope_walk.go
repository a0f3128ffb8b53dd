package files

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// The format's limits.
	maxGlobMatches = 500
	maxListEntries = 1000
	// maxGlobEntries ends the search of a huge tree within seconds.
	maxGlobEntries = 500_000
)

// unsearched are the format's: folders of tools' litter.
var unsearched = []string{".git", "node_modules", ".venv", "__pycache__"}

// ScopedEntry is a file or folder of a listing.
type ScopedEntry struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	IsDirectory bool   `json:"isDirectory"`
	Size        *int64 `json:"size,omitzero"`
	MtimeMs     int64  `json:"mtimeMs"`
}

// List returns, by name, a folder's folders and those of its files that the read scope covers. It asks nothing.
func (s *Scoped) List(dir string) ([]ScopedEntry, error) {
	entries, err := s.list(dir)
	return entries, about(dir, err)
}

func (s *Scoped) list(dir string) ([]ScopedEntry, error) {
	t, err := s.target(modeRead, dir)
	if err != nil {
		return nil, err
	}
	found, err := t.find()
	if err != nil {
		return nil, err
	}
	if !found.info.IsDir() {
		return nil, invalid("It is not a folder.")
	}
	folder, err := t.openFolder(found)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	var entries []ScopedEntry
	for _, e := range searchable(folder, maxGlobEntries) {
		relative := path.Join(t.relative, e.Name())
		info, shown := t.shows(folder, relative, e)
		if !shown {
			continue
		}
		entry := ScopedEntry{Name: e.Name(), Path: relative, IsDirectory: info.IsDir(), MtimeMs: info.ModTime().UnixMilli()}
		if size := info.Size(); !info.IsDir() {
			entry.Size = &size
		}
		if entries = append(entries, entry); len(entries) == maxListEntries {
			break
		}
	}
	return entries, nil
}

// searchable returns by name the files and folders among a folder's first entries. One that cannot be read has none.
func searchable(folder *os.Root, limit int) []fs.DirEntry {
	dir, err := folder.Open(".")
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(limit)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return among(unsearched, e.Name()) || (!e.IsDir() && !e.Type().IsRegular())
	})
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// shows reports whether the plugin may be told of an entry of the folder.
func (t *territory) shows(folder *os.Root, relative string, e fs.DirEntry) (fs.FileInfo, bool) {
	absolute := filepath.Join(t.root.path, filepath.FromSlash(relative))
	if !e.IsDir() && (!t.covers(relative) || refusesName(absolute, modeRead)) {
		return nil, false
	}
	info, err := folder.Lstat(e.Name())
	return info, err == nil && info.Mode().Type() == e.Type() && !t.forbids(place{absolute, info})
}

// Glob returns, depth first, the first files that match and that the read scope covers. It asks nothing, and follows no link.
func (s *Scoped) Glob(ctx context.Context, pattern string) ([]string, error) {
	t, err := s.territory(modeRead)
	if err != nil {
		return nil, err
	}
	wanted, err := parseGlob(pattern)
	if err != nil {
		return nil, err
	}
	root, err := t.openFolder(t.root)
	if err != nil {
		return nil, err
	}
	search := search{territory: t, wanted: wanted, budget: maxGlobEntries}
	search.walk(ctx, root, "")
	return search.found, context.Cause(ctx)
}

type search struct {
	*territory
	wanted glob
	budget int
	found  []string
}

// walk searches folder, and closes it.
func (s *search) walk(ctx context.Context, folder *os.Root, dir string) {
	defer folder.Close()
	if s.budget <= 0 || strings.Count(dir, "/") >= maxDepositDepth {
		return
	}
	entries := searchable(folder, s.budget)
	s.budget -= len(entries)
	for _, e := range entries {
		relative := path.Join(dir, e.Name())
		switch {
		case len(s.found) == maxGlobMatches || ctx.Err() != nil:
			return
		case e.IsDir() && s.wanted.reaches(relative):
			// A protected or unreadable folder is left out.
			if below, err := s.step(folder, e.Name(), filepath.Join(s.root.path, filepath.FromSlash(relative)), false); err == nil {
				s.walk(ctx, below, relative)
			}
		case !e.IsDir() && s.wanted.matches(relative):
			if _, shown := s.shows(folder, relative, e); shown {
				s.found = append(s.found, relative)
			}
		}
	}
}
