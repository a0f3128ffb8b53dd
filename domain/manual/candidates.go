package manual

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"plughost/domain/plugin"
)

// The format's budgets, which keep a wrong guess from costing more than a page would.
const (
	maxCandidates     = 32
	maxCandidateBytes = 4096
	maxScanned        = 512
)

const (
	pageDescription = "A page of this manual."
	truncatedRemark = " (The list is cut short. This page leads to the rest.)"
)

var errBudget = errors.New("a budget is spent")

// miss returns the *Miss that lists a unit's pages, or MANUAL_UNAVAILABLE if it meets a file that is no valid page.
func miss(fsys fs.FS, unit plugin.Document) error {
	var candidates []plugin.Document
	err := walk(fsys, unit.Dir, func(relative string, mode fs.FileMode) error {
		candidate := plugin.Document{Name: unit.Name + "/" + relative, Description: pageDescription}
		if _, err := readPage(fsys, path.Join(unit.Dir, relative), mode, candidate.Name); err != nil {
			return err
		}
		if relative == EntryFile {
			candidate = unit
		}
		if candidates = append(candidates, candidate); !fits(candidates) {
			return errBudget
		}
		return nil
	})
	if errors.Is(err, errBudget) {
		others := slices.DeleteFunc(candidates, func(c plugin.Document) bool { return c == unit })
		candidates = slices.Insert(others, 0, plugin.Document{Name: unit.Name, Description: unit.Description + truncatedRemark})
		for len(candidates) > 1 && !fits(candidates) {
			candidates = candidates[:len(candidates)-1]
		}
	} else if err != nil {
		return errUnavailable
	}
	return &Miss{candidates}
}

func fits(candidates []plugin.Document) bool {
	encoded, err := json.Marshal(candidates)
	return err == nil && len(candidates) <= maxCandidates && len(encoded) <= maxCandidateBytes
}

// walk visits what is not a folder below dir: depth first, in English collation order, until
// visit fails. Past maxScanned entries it fails with errBudget.
func walk(fsys fs.FS, dir string, visit func(relative string, mode fs.FileMode) error) error {
	order, scanned := collate.New(language.English), 0
	var descend func(folder string) error
	descend = func(folder string) error {
		entries, err := fs.ReadDir(fsys, path.Join(dir, folder))
		if err != nil {
			return errUnreadable
		}
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return order.CompareString(a.Name(), b.Name()) })
		for _, entry := range entries {
			relative := path.Join(folder, entry.Name())
			switch scanned++; {
			case scanned > maxScanned:
				err = errBudget
			case entry.IsDir():
				err = descend(relative)
			default:
				err = visit(relative, entry.Type())
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return descend("")
}
