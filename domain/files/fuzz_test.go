package files

import (
	"io/fs"
	"path"
	"strings"
	"testing"
	"unicode"
)

func FuzzGlobsAgreeWithPathMatch(f *testing.F) {
	for _, seed := range [][2]string{
		{"*.md", "README.MD"}, {"**/*.md", "a/b/c.md"}, {`/src\?.js`, "src/名.js"}, {"[ab]{c}+.txt", "[ab]{c}+.txt"}, {"a/***b", "a/c/b"}, {"./*.*", "a/b"}, {"a?b", "a/b"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, file string) {
		g, err := parseGlob(pattern)
		if (err != nil) != (len(pattern) > maxGlobBytes) {
			t.Fatalf("parsing gave %v", err)
		}
		if err != nil || !fs.ValidPath(file) {
			return
		}
		matched := g.matches(file)
		for folder := path.Dir(file); matched && folder != "."; folder = path.Dir(folder) {
			if !g.reaches(folder) {
				t.Fatalf("a search would skip %q", folder)
			}
		}
		// path.Match has no **, and folds no case.
		if g.deep || strings.ContainsFunc(pattern+file, func(r rune) bool { return r > unicode.MaxASCII }) {
			return
		}
		want, err := path.Match(strings.ReplaceAll(strings.ToLower(rootRelative(pattern)), "[", `\[`), strings.ToLower(file))
		if err != nil || matched != want {
			t.Fatalf("it matches: %v (%v)", matched, err)
		}
	})
}
