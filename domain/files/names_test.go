package files

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The properties try the same cases on every run, unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func awkwardText() *rapid.Generator[string] {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"/", `\`, ".", "..", " ", "nul", "COM1", ":", "\u202e", "\xff", "\x00", "a", strings.Repeat("名", 50),
	}))
	return rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

func TestAnyWishBecomesOneSafeVisibleName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := numbered(savedName(awkwardText().Draw(t, "wish")), rapid.IntRange(0, maxNameClashes).Draw(t, "clashes"))
		if err := CheckPath(name); err != nil || strings.Contains(name, "/") || name[0] == '.' {
			t.Fatalf("%q: %v", name, err)
		}
	})
}

func TestAnAcceptedPathStaysBelowItsRoot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := awkwardText().Draw(t, "path")
		if CheckPath(path) == nil && (!filepath.IsLocal(path) || filepath.ToSlash(filepath.Clean(path)) != path) {
			t.Fatalf("%q was accepted", path)
		}
	})
}

func TestEverySpellingOfAGuardedNameIsRecognised(t *testing.T) {
	g := &guard{}
	for _, name := range []string{".SSH", ".ssh.", ".ssh ", ".s\u200csh", ".ſsh", ".ssh::$INDEX_ALLOCATION", "library/KEYCHAINS"} {
		if !g.forbidsPath("/work/" + name + "/a") {
			t.Errorf("%q is not protected", name)
		}
	}
	for path, want := range map[string]bool{
		"/w/.G\u200dit/config": true, "/w/.git/worktrees/a/config": true, "/w/.claude/worktrees/a/.git": true, "/w/.claude/worktrees/a": true,
		"/w/.claude/worktrees/a/main.go": false, "/w/.gitignore": false, "/w/git/config": false,
	} {
		if steers(path) != want {
			t.Errorf("steers(%q) is not %v", path, want)
		}
	}
}
