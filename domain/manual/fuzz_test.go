package manual_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"plughost/domain/manual"
	"plughost/domain/plugin"
)

func FuzzOnlyAPagesOwnPathReadsIt(f *testing.F) {
	for _, seed := range []string{
		"", "MANUAL.md", "b.md", "a/深い.md", "../outside.md", "a/../b.md", "up/outside.md", "link.md", "/b.md", `a\深い.md`, "%2e%2e/outside.md", "b.md\x00",
	} {
		f.Add("guide/"+seed, seed)
	}
	pages := []string{"MANUAL.md", "b.md", "a/深い.md"}
	files, linked := unitWith(pages...), unitWith(pages...)
	linked["docs/physical/up"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("..")}
	linked["docs/physical/link.md"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../outside.md")}
	skill := plugin.Document{Name: "guide", Dir: "docs/physical", File: "docs/physical/MANUAL.md"}
	f.Fuzz(func(t *testing.T, path, inSkill string) {
		want, inUnit := strings.CutPrefix(path, "guide/")
		if path == "guide" {
			want = manual.EntryFile
		} else if !inUnit || !slices.Contains(pages, want) {
			want = ""
		}
		for _, fsys := range []fs.FS{files, linked} {
			if got, err := manual.Read(fsys, units, path); got != want || (err == nil) != (want != "") || (err != nil && strings.Contains(err.Error(), "physical")) {
				t.Fatalf("the manual gave %q, %v", got, err)
			}
			if got, _, err := manual.ReadSkill(fsys, skill, inSkill); err == nil && !slices.Contains(pages, got) {
				t.Fatalf("the skill gave %q", got)
			}
		}
	})
}
