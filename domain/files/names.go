package files

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxSegments is the format's limit on a plugin's path.
	maxSegments = 16
	// maxPathBytes leaves room for the folder in front within macOS's 1024 bytes.
	maxPathBytes = 768
	// maxNameBytes is what common file systems allow for one name.
	maxNameBytes = 255
	// maxSavedNameBytes leaves room for a number.
	maxSavedNameBytes = 240
)

// foldedNames splits a path into the names that a file system may take them for: macOS skips invisible
// characters, and Windows drops a stream's name and trailing dots and spaces. Case is left to the comparison.
func foldedNames(path string) []string {
	names := strings.Split(filepath.ToSlash(path), "/")
	for i, name := range names {
		name, _, _ = strings.Cut(name, ":")
		names[i] = strings.TrimRight(without(name, invisible), ". ")
	}
	return names
}

func without(text string, unwanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}, text)
}

func invisible(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }

// unportable characters are refused by some file system, or would disguise a name on a card.
func unportable(r rune) bool {
	return invisible(r) || r == utf8.RuneError || strings.ContainsRune(`\<>:"|?*`, r)
}

func among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// startsWith reports whether the names begin with those of a slash-separated path, in any case.
func startsWith(names []string, prefix string) bool {
	for name := range strings.SplitSeq(prefix, "/") {
		if len(names) == 0 || !strings.EqualFold(names[0], name) {
			return false
		}
		names = names[1:]
	}
	return true
}

// isDevice reports whether Windows takes the name for a device.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	port := len(stem) == 4 && among([]string{"COM", "LPT"}, stem[:3]) && stem[3] >= '0' && stem[3] <= '9'
	return port || among([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// CheckPath accepts a relative, slash-separated path that means the same on every system.
func CheckPath(relative string) error {
	if len(relative) > maxPathBytes || strings.Count(relative, "/") >= maxSegments {
		return invalid("path may have at most %d bytes and %d segments.", maxPathBytes, maxSegments)
	}
	for name := range strings.SplitSeq(relative, "/") {
		switch {
		case name == "" || name == "." || name == "..":
			return invalid(`path must be relative, with no empty, "." or ".." segment.`)
		case strings.ContainsFunc(name, unportable):
			return invalid(`path must not hold an invisible character or one of \ < > : " | ? *.`)
		case len(name) > maxNameBytes:
			return invalid("A name in path may have at most %d bytes.", maxNameBytes)
		case isDevice(name) || strings.TrimRight(name, ". ") != name:
			return invalid("A name in path must not be a Windows device's, or end with a dot or a space.")
		}
	}
	return nil
}

// savedName makes any text the name of a visible file. A long one loses its start, which keeps the extension.
func savedName(wish string) string {
	name := without(wish[strings.LastIndexAny(wish, `/\`)+1:], unportable)
	name = strings.Trim(strings.ToValidUTF8(name[max(0, len(name)-maxSavedNameBytes):], ""), ". ")
	if isDevice(name) {
		return "_" + name
	}
	return cmp.Or(name, "download")
}

// numbered is the nth name to try when a name is taken.
func numbered(name string, n int) string {
	if n == 0 {
		return name
	}
	ext := path.Ext(name)
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, ext), n, ext)
}
