package files

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGlobsFollowTheFormat(t *testing.T) {
	for _, c := range []struct{ pattern, matched, missed string }{
		{"*", "a a/b/c.md .hidden", ""},
		{"./*.*", "a a/b", ""},
		{"*.md", "a.md README.MD", "a/b.md a.mdx"},
		{"**/*.md", "a/b.md a/b/c.md", "a.md"},
		{"docs/**", "docs/a docs/a/b", "docs src/docs/a"},
		{`/src\?.js`, "src/a.js src/名.js", "src/ab.js src//.js"},
		{"[ab]{c,d}+.txt", "[ab]{c,d}+.txt", "ac.txt"},
	} {
		g, err := parseGlob(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for want, paths := range map[bool]string{true: c.matched, false: c.missed} {
			for path := range strings.FieldsSeq(paths) {
				if g.matches(path) != want {
					t.Errorf("%q matches %q: %v, want %v", c.pattern, path, !want, want)
				}
			}
		}
	}
}

// backtrack is the grammar, written the slow and obvious way.
func backtrack(pattern, path string) bool {
	switch {
	case pattern == "":
		return path == ""
	case strings.HasPrefix(pattern, "**"):
		return backtrack(pattern[2:], path) || (path != "" && backtrack(pattern, path[1:]))
	case pattern[0] == '*':
		return backtrack(pattern[1:], path) || (path != "" && path[0] != '/' && backtrack(pattern, path[1:]))
	}
	return path != "" && (pattern[0] == path[0] || (pattern[0] == '?' && path[0] != '/')) && backtrack(pattern[1:], path[1:])
}

func TestAGlobMatchesByTheGrammarAndNoSearchSkipsAMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[aA?](a|\.|\+|/|\?|\*|\*\*){0,5}`).Draw(t, "pattern")
		g, err := parseGlob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range rapid.SliceOfN(rapid.StringMatching(`[aA+]\.?a?(/[a+]){0,3}`), 30, 30).Draw(t, "files") {
			want := backtrack(strings.ToLower(pattern), strings.ToLower(file))
			if g.matches(file) != want {
				t.Fatalf("matches %q: %v", file, !want)
			}
			for folder := path.Dir(file); want && folder != "."; folder = path.Dir(folder) {
				if !g.reaches(folder) {
					t.Fatalf("a search would skip %q, and so %q", folder, file)
				}
			}
		}
	})
}

func TestAnyTextIsAGlobThatMatchesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		g, err := parseGlob(text)
		if (err != nil) != (len(text) > maxGlobBytes) || (err == nil && !g.matches(rootRelative(strings.ToValidUTF8(text, "\uFFFD")))) {
			t.Fatalf("it does not: %v", err)
		}
	})
}
