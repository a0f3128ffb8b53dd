package format_test

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"plughost/domain/format"
	"plughost/domain/plugin"
)

func TestAnyValueAnywhereIsAcceptedOrExplained(t *testing.T) {
	values := rapid.SampledFrom([]string{`null`, `true`, `0`, `1e999`, `""`, `"x"`, `"../x"`, `[]`, `[null]`, `["x","x"]`, `{}`, `{"":{}}`, `[{}]`})
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			files := sample(t)
			name := rapid.SampledFrom([]string{"ghost.json", "locales/ja.json"}).Draw(t, "file")
			document, err := hujson.Parse(files[name].Data)
			check(t, err)
			var places []*hujson.Value
			for v := range document.All() {
				places = append(places, v)
			}
			places[rapid.IntRange(0, len(places)-1).Draw(t, "place")].Value = hujson.Literal(values.Draw(t, "value"))
			files[name] = &fstest.MapFile{Data: document.Pack()}

			_, readErr := format.Read(files, "ja")
			if _, err := checkFolder(t, files); err != nil {
				wantError(t, err, plugin.CodeManifestInvalid, "\n  ")
			} else {
				check(t, readErr)
			}
			if name != "ghost.json" {
				check(t, readErr)
			}
		}
	})
}

func TestDamagedArchiveIsWholeOrRefused(t *testing.T) {
	whole := zipOf(t, named("ghost.json", minimal), named("main.js", strings.Repeat("code", 50)))
	rapid.Check(t, func(t *rapid.T) {
		damaged := bytes.Clone(whole)
		for range rapid.IntRange(1, 4).Draw(t, "bytes") {
			damaged[rapid.IntRange(0, len(damaged)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		pkg, err := openZip(damaged)
		if err != nil {
			equal(t, plugin.CodeOf(err) == plugin.CodeInternal, false)
			return
		}
		manifest, err := fs.ReadFile(pkg, "ghost.json")
		check(t, err)
		equal(t, string(manifest), minimal)
	})
}

func TestAcceptedPathsNeverEscape(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "A", "b", "/", "/", `\`, ".", "..", "C:", "\x00", "\xff"}), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		wrapper := rapid.SampledFrom([]string{"", "top/"}).Draw(t, "wrapper")
		entries := []entry{named(wrapper+"ghost.json", "")}
		for _, name := range rapid.SliceOfN(parts, 1, 2).Draw(t, "names") {
			entries = append(entries, named(wrapper+strings.Join(name, ""), ""))
		}
		pkg, err := openZip(zipOf(t, entries...))
		if err != nil {
			equal(t, plugin.CodeOf(err), plugin.CodePackageInvalid)
			return
		}
		for _, path := range paths(pkg) {
			if !fs.ValidPath(path) || !filepath.IsLocal(path) || strings.ContainsAny(path, "\\\x00") || strings.HasPrefix(path, "C:") {
				t.Fatalf("accepted %q", path)
			}
		}
	})
}

func TestFolderAndItsArchiveAgree(t *testing.T) {
	names := rapid.StringMatching(`([a-c.]d/){0,3}[a-cé .]{1,3}\.js`)
	contents := rapid.Custom(func(t *rapid.T) *fstest.MapFile {
		return &fstest.MapFile{Data: rapid.SliceOf(rapid.Byte()).Draw(t, "data"), Mode: rapid.SampledFrom([]fs.FileMode{0o444, 0o700}).Draw(t, "mode")}
	})
	rapid.Check(t, func(t *rapid.T) {
		files := fstest.MapFS(rapid.MapOfN(names, contents, 0, 8).Draw(t, "files"))
		files["ghost.json"] = file(minimal)
		folder, err := format.OpenFolder(files)
		check(t, err)
		var first, second bytes.Buffer
		check(t, folder.WriteArchive(&first))
		archive, err := openZip(first.Bytes())
		check(t, err)
		check(t, archive.WriteArchive(&second))
		equal(t, archive.Files(), folder.Files())
		equal(t, digest(t, archive), digest(t, folder))
		equal(t, second.Bytes(), first.Bytes())
	})
}
