package manual_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"plughost/domain/manual"
	"plughost/domain/plugin"
)

var units = []plugin.Document{{Name: "guide", Description: "The guide.", Dir: "docs/physical"}}

// unitWith gives a unit whose every page holds its own name.
func unitWith(pages ...string) fstest.MapFS {
	files := fstest.MapFS{"docs/outside.md": {Data: []byte("outside")}}
	for _, name := range append(pages, "MANUAL.md") {
		files["docs/physical/"+name] = &fstest.MapFile{Data: []byte(name)}
	}
	return files
}

func candidatesFor(t rapid.TB, files fs.FS, path string) (names []string, all []plugin.Document) {
	t.Helper()
	_, err := manual.Read(files, units, path)
	miss, ok := errors.AsType[*manual.Miss](err)
	if !ok || plugin.CodeOf(err) != plugin.CodeManualPathNotFound {
		t.Fatalf("%.80q gave %v, want a miss", path, err)
	}
	for _, candidate := range miss.Candidates {
		names = append(names, candidate.Name)
	}
	return names, miss.Candidates
}

func TestAPathIsTakenLiterally(t *testing.T) {
	files := unitWith("b.md", "Zoo.MD", "a/深い 階層.md", "%41.md", "folder.md/in.md")
	for path, want := range map[string]string{
		"guide": "MANUAL.md", "guide/MANUAL.md": "MANUAL.md", "guide/a/深い 階層.md": "a/深い 階層.md", "guide/%41.md": "%41.md", "guide/Zoo.MD": "Zoo.MD",
	} {
		if got, err := manual.Read(files, units, path); got != want || err != nil {
			t.Errorf("%q gave %q, %v", path, got, err)
		}
	}
	for _, path := range []string{"", "/guide", "Guide", " guide", "docs/physical/b.md", "physical", "../guide", `guide\b.md`, "guide%2Fb.md"} {
		if _, got := candidatesFor(t, files, path); !slices.Equal(got, units) {
			t.Errorf("%q gave %v, want the index", path, got)
		}
	}
	want := []string{"guide/%41.md", "guide/a/深い 階層.md", "guide/b.md", "guide/folder.md/in.md", "guide", "guide/Zoo.MD"}
	for _, rest := range []string{
		"", "/b.md", "./b.md", "a/../b.md", "../outside.md", "B.md", "b", "b.md ", "b.md/", "b.md/c.md", "%62.md", "a", "folder.md",
		"manual.md", "none/b.md", `a\b.md`, "b\x00.md", "\xff.md", strings.Repeat("x", 300) + ".md", strings.Repeat("x/", 600) + "b.md",
	} {
		if got, _ := candidatesFor(t, files, "guide/"+rest); !slices.Equal(got, want) {
			t.Errorf("%.80q gave %q", rest, got)
		}
	}
}

func TestDamageIsUnavailableAndNotAMiss(t *testing.T) {
	link := &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../outside.md")}
	for name, tt := range map[string]struct {
		file    string
		content *fstest.MapFile
		damaged []string
	}{
		"entry missing":     {"MANUAL.md", nil, []string{"guide", "guide/good.md", "guide/../x"}},
		"entry invalid":     {"MANUAL.md", &fstest.MapFile{Data: []byte("\x00")}, []string{"guide", "guide/good.md"}},
		"page not UTF-8":    {"a.md", &fstest.MapFile{Data: []byte("\xff")}, []string{"guide/a.md"}},
		"page oversized":    {"a.md", &fstest.MapFile{Data: []byte(strings.Repeat("a", manual.MaxPageBytes+1))}, []string{"guide/a.md"}},
		"page linked":       {"a.md", link, []string{"guide/a.md"}},
		"page special":      {"a.md", &fstest.MapFile{Mode: fs.ModeNamedPipe}, []string{"guide/a.md"}},
		"parent linked":     {"up", &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("..")}, []string{"guide/up/outside.md"}},
		"file not Markdown": {"a.txt", &fstest.MapFile{}, []string{"guide/a.txt"}},
	} {
		files := unitWith("good.md")
		if files["docs/physical/"+tt.file] = tt.content; tt.content == nil {
			delete(files, "docs/physical/"+tt.file)
		}
		for _, path := range append(tt.damaged, "guide/none.md") {
			if got, err := manual.Read(files, units, path); got != "" || plugin.CodeOf(err) != plugin.CodeManualUnavailable {
				t.Errorf("%s: %q gave %.80q, %v", name, path, got, err)
			}
		}
		if _, err := manual.Read(files, units, "guide/good.md"); (err == nil) != (tt.file != "MANUAL.md") {
			t.Errorf("%s: the sound page gave %v", name, err)
		}
	}
}

func TestCandidatesKeepToTheirBudgets(t *testing.T) {
	numbered := func(count int, format string) (names []string) {
		for i := range count {
			names = append(names, fmt.Sprintf(format, i))
		}
		return names
	}
	folders := unitWith("z.md")
	for _, name := range numbered(512, "docs/physical/a%03d") {
		folders[name] = &fstest.MapFile{Mode: fs.ModeDir}
	}
	for name, tt := range map[string]struct {
		files     fstest.MapFS
		count     int
		truncated bool
	}{
		"32 pages":    {unitWith(numbered(31, "a%02d.md")...), 32, false},
		"33 pages":    {unitWith(numbered(32, "a%02d.md")...), 32, true},
		"entry first": {unitWith(numbered(40, "z%02d.md")...), 32, true},
		"long names":  {unitWith(numbered(20, strings.Repeat("長", 80)+"%02d.md")...), 14, true},
		"512 folders": {folders, 1, true},
	} {
		_, got := candidatesFor(t, tt.files, "guide/none.md")
		encoded, _ := json.Marshal(got)
		remarked := got[0].Name == "guide" && strings.HasPrefix(got[0].Description, "The guide. (")
		if len(got) != tt.count || len(encoded) > 4096 || remarked != tt.truncated || strings.Count(string(encoded), `"guide"`) != 1 {
			t.Errorf("%s: %d candidates in %d bytes: %s", name, len(got), len(encoded), encoded)
		}
	}
}

func TestWhatInstallsCanBeReadAndNothingElse(t *testing.T) {
	segment := rapid.SampledFrom([]string{"a", "B", "é", "a b", "%2e%2e", "a.md", "b.MD", "MANUAL.md"})
	odd := rapid.OneOf(segment, rapid.SampledFrom([]string{"", ".", "..", "outside.md", "physical"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		var pages []string
		for _, segments := range rapid.SliceOfN(rapid.SliceOfN(segment, 1, 3), 0, 40).Draw(t, "pages") {
			pages = append(pages, "in/"+strings.Join(segments, "/")+"_.md")
		}
		files := unitWith(pages...)
		if problems := manual.Validate(files, units[0]); len(problems) > 0 {
			t.Fatal(problems)
		}
		for _, page := range pages {
			if got, err := manual.Read(files, units, "guide/"+page); got != page {
				t.Fatalf("%q gave %q, %v", page, got, err)
			}
		}
		rest := strings.Join(rapid.SliceOfN(odd, 1, 4).Draw(t, "path"), "/")
		if rest == "MANUAL.md" || slices.Contains(pages, rest) {
			return
		}
		names, _ := candidatesFor(t, files, "guide/"+rest)
		for _, name := range names {
			if _, err := manual.Read(files, units, name); err != nil {
				t.Fatalf("the candidate %q gave %v", name, err)
			}
		}
	})
}
