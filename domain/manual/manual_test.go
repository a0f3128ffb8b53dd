package manual_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"plughost/domain/manual"
	"plughost/domain/plugin"
)

func TestValidate(t *testing.T) {
	page := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	with := func(name string, file *fstest.MapFile) fstest.MapFS {
		return fstest.MapFS{"docs/guide/MANUAL.md": page("\ufeff# Guide\r\n\ttext\n"), "docs/guide/" + name: file}
	}
	for name, tt := range map[string]struct {
		files fstest.MapFS
		want  string
	}{
		"any depth and name":  {with("深い 階層/Page.MD", page("")), ""},
		"at the size limit":   {with("a.md", page(strings.Repeat("a", manual.MaxPageBytes))), ""},
		"past it":             {with("a.md", page(strings.Repeat("a", manual.MaxPageBytes+1))), "docs/guide/a.md: is larger than 64 KiB"},
		"not Markdown":        {with("a.png", page("")), "docs/guide/a.png: is not a Markdown page"},
		"not UTF-8":           {with("a.md", page("caf\xe9")), "docs/guide/a.md: is not UTF-8"},
		"control character":   {with("a.md", page("a\nb\x1b")), "docs/guide/a.md: has the control character U+001B on line 2"},
		"backslash":           {with(`a\b.md`, page("")), `docs/guide/a\b.md: has a backslash`},
		"long path":           {with(strings.Repeat("a/", 510)+"b.md", page("")), "longer than 1024 characters"},
		"linked page":         {with("a.md", link("MANUAL.md")), "docs/guide/a.md: is a link"},
		"linked parent":       {fstest.MapFS{"docs": link("real"), "real/guide/MANUAL.md": page("")}, "docs is a file or a link"},
		"entry in lower case": {fstest.MapFS{"docs/guide/manual.md": page("")}, "docs/guide/MANUAL.md: is missing"},
		"no folder":           {fstest.MapFS{}, "docs/guide: is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			got := manual.Validate(tt.files, plugin.Document{Name: "guide", Dir: "docs/guide"})
			if tt.want == "" && len(got) == 0 {
				return
			}
			if tt.want == "" || len(got) != 1 || !strings.Contains(got[0].String(), tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
