// Package manual holds the rules for the Markdown manuals and the skills that a plugin bundles for the agent.
package manual

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"plughost/domain/plugin"
)

const (
	// EntryFile is the page that a unit's bare name stands for.
	EntryFile = "MANUAL.md"
	// MaxPageBytes keeps one page a small part of a model's context.
	MaxPageBytes = 64 << 10
	// maxPathChars is the longest path that an agent may ask for, in UTF-16 code units.
	maxPathChars = 1024

	byteOrderMark = "\uFEFF"
)

// Validate returns every fault of the unit, whose Dir is a folder of fsys. It follows no link.
// Problems name files relative to fsys and never quote an error of the operating system.
func Validate(fsys fs.FS, unit plugin.Document) []plugin.Problem {
	if err := checkFolder(fsys, unit.Dir); err != nil {
		return []plugin.Problem{{File: unit.Dir, Message: err.Error()}}
	}
	var problems []plugin.Problem
	entryFile, hasEntry := path.Join(unit.Dir, EntryFile), false
	// The callback records each failure and returns none, so neither does the walk.
	_ = fs.WalkDir(fsys, unit.Dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			err = errUnreadable
		case !entry.IsDir():
			hasEntry = hasEntry || name == entryFile
			_, err = readPage(fsys, name, entry.Type(), unit.Name+strings.TrimPrefix(name, unit.Dir))
		}
		if err != nil {
			problems = append(problems, plugin.Problem{File: name, Message: err.Error()})
		}
		return nil
	})
	if !hasEntry {
		problems = slices.Insert(problems, 0, plugin.Problem{
			File: entryFile, Message: "is missing; every manual starts with a file of exactly this name",
		})
	}
	return problems
}

var errUnreadable = errors.New("cannot be read")

func checkFolder(fsys fs.FS, dir string) error {
	walked := ""
	for segment := range strings.SplitSeq(dir, "/") {
		walked = path.Join(walked, segment)
		info, err := fs.Lstat(fsys, walked)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("is missing; a manual is a folder that holds %s", EntryFile)
		case err != nil:
			return errUnreadable
		case !info.IsDir():
			return fmt.Errorf("must be a folder, but %s is a file or a link", walked)
		}
	}
	return nil
}

// readPage returns a page that passes every rule. Installing and reading both go through it.
func readPage(fsys fs.FS, name string, mode fs.FileMode, agentPath string) (string, error) {
	if !mode.IsRegular() {
		return "", errors.New("is a link or a special file; a manual holds only regular files")
	}
	if err := checkPagePath(agentPath); err != nil {
		return "", err
	}
	page, err := readStart(fsys, name)
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(page, byteOrderMark), checkText(page)
}

func checkPagePath(agentPath string) error {
	switch {
	case !strings.EqualFold(path.Ext(agentPath), ".md"):
		return errors.New("is not a Markdown page; a manual holds only .md files")
	case Chars(agentPath) > maxPathChars:
		return fmt.Errorf("has a path longer than %d characters", maxPathChars)
	case strings.ContainsFunc(agentPath, func(r rune) bool { return r == '\\' || isControl(r) }):
		return errors.New("has a backslash or a control character in its path")
	case !fs.ValidPath(agentPath):
		return errors.New(`has a path that is not UTF-8, or has an empty, "." or ".." segment`)
	}
	return nil
}

// readStart reads enough of a file to tell whether it is larger than a page.
func readStart(fsys fs.FS, name string) (string, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return "", errUnreadable
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, MaxPageBytes+1))
	if err != nil {
		return "", errUnreadable
	}
	return string(start), nil
}

// Chars counts text as the format does, in UTF-16 code units.
func Chars(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

func checkText(page string) error {
	if len(page) > MaxPageBytes {
		return fmt.Errorf("is larger than %d KiB; split it into several pages", MaxPageBytes>>10)
	}
	if !utf8.ValidString(page) {
		return errors.New("is not UTF-8 text; save it as UTF-8")
	}
	at := strings.IndexFunc(page, func(r rune) bool { return isControl(r) && r != '\t' && r != '\n' && r != '\r' })
	if at >= 0 {
		return fmt.Errorf("has the control character U+%04X on line %d", page[at], 1+strings.Count(page[:at], "\n"))
	}
	return nil
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }
