package format_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/go-json-experiment/json"

	"plughost/domain/format"
	"plughost/domain/format/pack"
	"plughost/domain/plugin"
)

// wantExplained requires an error that blames the package, and that cannot drive a terminal.
func wantExplained(t *testing.T, err error) {
	t.Helper()
	if plugin.CodeOf(err) == plugin.CodeInternal || strings.ContainsFunc(err.Error(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		t.Fatalf("got %s %q", plugin.CodeOf(err), err)
	}
}

// fuzzFile varies one file of a sound package. Whatever installs must read back the same, and name only its own files.
func fuzzFile(f *testing.F, sound fstest.MapFS, name string, seeds ...string) {
	for _, seed := range append(seeds, string(sound[name].Data), "", `{"\u001b[2J":[1e999,],} // end`, "\xff\xfe{\x00}\x00") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		files := maps.Clone(sound)
		files[name] = &fstest.MapFile{Data: text}
		pkg, err := format.OpenFolder(files)
		check(t, err)
		m, _, err := format.Check(pkg, "ja")
		again, readErr := format.Read(pkg, "ja")
		if err != nil {
			wantExplained(t, err)
			return
		}
		check(t, readErr)
		equal(t, again, m)
		_, err = json.Marshal(m.Access())
		check(t, err)
		if !filepath.IsLocal(m.ID) || strings.ContainsAny(m.ID, `/\`) {
			t.Fatalf("its id is %q", m.ID)
		}
		named := []string{m.Icon, m.Runtime.Entry}
		if m.Panel != nil {
			named = append(named, m.Panel.Path)
		}
		for _, skill := range m.Skills {
			named = append(named, skill.Dir, skill.File)
		}
		for _, path := range named {
			if path != "" && !fs.ValidPath(path) {
				t.Fatalf("it names %q", path)
			}
		}
	})
}

func FuzzGhostManifest(f *testing.F) {
	fuzzFile(f, sample(f), "ghost.json", minimal, strings.Replace(minimal, "main.js", "../main.js", 1))
}

func FuzzGhostLocale(f *testing.F) { fuzzFile(f, sample(f), "locales/ja.json") }

func FuzzSkillFrontMatter(f *testing.F) {
	fuzzFile(f, sample(f), "skills/filing/SKILL.md", "---\nname: &a [*a]\n\"\\e\": 1\n\"\\e\": 2\n---\n")
}

func FuzzPIManifest(f *testing.F) { fuzzFile(f, desk(f), "manifest.json") }

func FuzzBundleManifest(f *testing.F) { fuzzFile(f, bundle(f), "manifest.json") }

func FuzzServerManifest(f *testing.F) {
	local := `{"inputs":[{"id":"k","type":"promptString","password":true}],"servers":{"a":{"command":"npx","args":["${input:k}"],"env":{"A":"${workspaceFolder}"}}}}`
	fuzzFile(f, fstest.MapFS{"mcp.json": file(local)}, "mcp.json",
		`{"servers":{"../a":{"type":"http","url":"https://a.example/?k=${input:k}","headers":{"Authorization":"Bearer ${input:k}"}}}}`)
}

// wantSoundArchive requires that an archive is refused, or holds local files that survive being packed again.
func wantSoundArchive(t *testing.T, archive []byte) {
	pkg, err := pack.OpenArchive(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		wantExplained(t, err)
		return
	}
	seen := map[string]bool{}
	for _, f := range pkg.Files() {
		data, err := fs.ReadFile(pkg, f.Path)
		check(t, err)
		folded := strings.ToLower(f.Path)
		if !fs.ValidPath(f.Path) || !filepath.IsLocal(f.Path) || strings.ContainsAny(f.Path, "\\\x00") || seen[folded] || int64(len(data)) != f.Size {
			t.Fatalf("accepted %+v with %d bytes", f, len(data))
		}
		seen[folded] = true
	}
	if _, _, err := format.Check(pkg, "en"); err != nil {
		wantExplained(t, err)
		return
	}
	var packed bytes.Buffer
	check(t, pkg.WriteArchive(&packed))
	again, err := pack.OpenArchive(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	check(t, err)
	equal(t, digest(t, again), digest(t, pkg))
}

func FuzzArchive(f *testing.F) {
	signed, err := os.ReadFile("testdata/signed.mcpb")
	check(f, err)
	link := named("top/link", "../../outside")
	link.mode = fs.ModeSymlink
	f.Add(signed)
	f.Add(zipOf(f, named("ghost.json", minimal), named("main.js", "code")))
	f.Add(zipOf(f, named("top/", ""), named("top/ghost.json", minimal), named("top/main.js", ""), link, named("__MACOSX/._top", "")))
	f.Fuzz(wantSoundArchive)
}

// Changing a zip's bytes seldom gets past its checksums, so its names are varied on their own.
func FuzzArchiveNames(f *testing.F) {
	for _, seed := range [][3]string{
		{"", "a/b", "A/c"}, {"top/", "../a", `..\a`}, {"./", "C:a", "/a"}, {"top/", "a", "a/b"}, {"", "é", "e\u0301"}, {"", "\xff", "a\x1b"}, {"top/", "a/", "b"},
	} {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, wrapper, first, second string) {
		if len(wrapper+first+second) < 1<<15 { // A zip has two bytes for a name's length.
			wantSoundArchive(t, zipOf(t, named(wrapper+"ghost.json", minimal), named(wrapper+"main.js", ""), named(wrapper+first, ""), named(wrapper+second, "")))
		}
	})
}
