package manual

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// Miss is the error for a path that names no page. It is a MANUAL_PATH_NOT_FOUND.
type Miss struct {
	// Candidates are named by paths that can be asked for as they are.
	Candidates []plugin.Document
}

func (m *Miss) Error() string { return m.Unwrap().Error() }

func (m *Miss) Unwrap() error {
	if len(m.Candidates) == 0 {
		return plugin.Errorf(plugin.CodeManualPathNotFound, "This plugin has no manual.")
	}
	return plugin.Errorf(plugin.CodeManualPathNotFound, "No page has that path. Use one of the names in manual, exactly as it is.")
}

// errUnavailable says no more, because the cause would name a physical path.
var errUnavailable = plugin.Errorf(plugin.CodeManualUnavailable,
	"The plugin's installed manual is damaged, so another path will not help. The user can update the plugin or install it again.")

// Read returns the page at an agent's path, whose first segment is the name of one of the units.
// It fails with a *Miss or MANUAL_UNAVAILABLE.
func Read(fsys fs.FS, units []plugin.Document, agentPath string) (string, error) {
	name, rest, _ := strings.Cut(agentPath, "/")
	at := slices.IndexFunc(units, func(unit plugin.Document) bool { return unit.Name == name })
	if at < 0 {
		return "", &Miss{units}
	}
	unit := units[at]
	if checkFolder(fsys, unit.Dir) != nil {
		return "", errUnavailable
	}
	page, err := readInUnit(fsys, unit, EntryFile)
	if err != nil {
		return "", errUnavailable
	}
	if agentPath == name || rest == EntryFile {
		return page, nil
	}
	if err = fs.ErrNotExist; checkPagePath(agentPath) == nil {
		page, err = readInUnit(fsys, unit, rest)
	}
	switch {
	case err == nil:
		return page, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", miss(fsys, unit)
	default:
		return "", errUnavailable
	}
}

func readInUnit(fsys fs.FS, unit plugin.Document, relative string) (string, error) {
	name, mode, err := find(fsys, unit.Dir, relative)
	if err != nil {
		return "", err
	}
	return readPage(fsys, name, mode, unit.Name+"/"+relative)
}

// find returns the name in fsys, and the type, of what is not a folder at a path below dir. It
// compares each segment with the folder's listing, so it follows no link and no "..", and case
// counts on every file system. Its error is fs.ErrNotExist or errUnreadable.
func find(fsys fs.FS, dir, relative string) (name string, mode fs.FileMode, err error) {
	name, mode = dir, fs.ModeDir
	for segment := range strings.SplitSeq(relative, "/") {
		if mode.IsRegular() {
			return "", 0, fs.ErrNotExist
		}
		if !mode.IsDir() {
			return "", 0, errUnreadable
		}
		entries, err := fs.ReadDir(fsys, name)
		if err != nil {
			return "", 0, errUnreadable
		}
		at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == segment })
		if at < 0 {
			return "", 0, fs.ErrNotExist
		}
		name, mode = path.Join(name, segment), entries[at].Type()
	}
	if mode.IsDir() {
		return "", 0, fs.ErrNotExist
	}
	return name, mode, nil
}
