package manual

import (
	"cmp"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"plughost/domain/plugin"
)

// skillFile is the text of a skill. The files beside it are what that text refers to.
const skillFile = "SKILL.md"

// ReadSkill returns a text file of a skill's folder. For "" or SKILL.md it also names the other text files.
func ReadSkill(fsys fs.FS, skill plugin.Document, relative string) (text string, others []string, err error) {
	relative = cmp.Or(relative, skillFile)
	isText := false
	if checkFolder(fsys, skill.Dir) == nil {
		if name, mode, err := find(fsys, skill.Dir, relative); err == nil {
			text, isText = readText(fsys, name, mode)
		}
	}
	switch {
	case !isText && relative == skillFile:
		return "", nil, plugin.Errorf(plugin.CodeNotAvailable, "The installed skill is damaged. The user can update its plugin or install it again.")
	case !isText:
		return "", nil, plugin.Errorf(plugin.CodeNotFound,
			"The skill has no text file of at most %d KiB at that path. Without path, files lists those that it has.", MaxPageBytes>>10)
	case relative != skillFile:
		return text, nil, nil
	}
	// A walk that ends early leaves a shorter list; the files past it can still be read.
	_ = walk(fsys, skill.Dir, func(other string, mode fs.FileMode) error {
		if _, isText := readText(fsys, path.Join(skill.Dir, other), mode); isText && other != skillFile {
			others = append(others, other)
		}
		return nil
	})
	return text, others, nil
}

func readText(fsys fs.FS, name string, mode fs.FileMode) (text string, isText bool) {
	if !mode.IsRegular() {
		return "", false
	}
	text, err := readStart(fsys, name)
	return strings.TrimPrefix(text, byteOrderMark), err == nil && len(text) <= MaxPageBytes && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}
