package format_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tailscale/hujson"

	"plughost/domain/format"
	"plughost/domain/plugin"
)

func TestMain(m *testing.M) {
	// The properties try the same cases on every run, unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

const minimal = `{"schemaVersion":2,"id":"echo","name":"Echo","version":"1","entry":"main.js","slots":[]}`

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func alone(manifest string) fstest.MapFS {
	return fstest.MapFS{"ghost.json": file(manifest), "main.js": file("")}
}

// sample returns a package that uses nearly every field, after edits to its manifest. An edit is
// "<pointer>=<JSON>" to set a value, or a pointer alone to remove one.
func sample(t failer, edits ...string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	source := os.DirFS("testdata/notes")
	check(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(source, name)
		}
		return err
	}))
	files["ghost.json"] = edited(t, files["ghost.json"], edits...)
	return files
}

func edited(t failer, original *fstest.MapFile, edits ...string) *fstest.MapFile {
	t.Helper()
	document, err := hujson.Parse(bytes.Clone(original.Data))
	check(t, err)
	for _, edit := range edits {
		pointer, value, set := strings.Cut(edit, "=")
		operation := `"remove"`
		if set && document.Find(pointer) != nil {
			operation = `"replace","value":` + value
		} else if set {
			operation = `"add","value":` + value
		}
		check(t, document.Patch([]byte(`[{"path":"`+pointer+`","op":`+operation+`}]`)))
	}
	return &fstest.MapFile{Data: document.Pack()}
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %+v\nwant %+v", got, want)
	}
}

func read(t failer, files fs.FS, locale string) *plugin.Manifest {
	t.Helper()
	m, err := format.Read(files, locale)
	check(t, err)
	return m
}

func checkFolder(t failer, files fs.FS) (plugin.Signature, error) {
	t.Helper()
	pkg, err := format.OpenFolder(files)
	check(t, err)
	_, signature, err := format.Check(pkg, "en")
	return signature, err
}

// wantProblems requires exactly one problem for each text, in order, that contains it.
func wantProblems(t failer, err error, code plugin.Code, want ...string) {
	t.Helper()
	coded, ok := errors.AsType[*plugin.Error](err)
	if !ok || coded.Code != code || len(coded.Problems) != len(want) {
		t.Fatalf("got %s %v\nwant %s with %q", plugin.CodeOf(err), err, code, want)
	}
	for i, problem := range coded.Problems {
		if !strings.Contains(problem.String(), want[i]) {
			t.Fatalf("got %q, want %q", problem, want[i])
		}
	}
}

func wantError(t failer, err error, code plugin.Code, cause string) {
	t.Helper()
	if err == nil || plugin.CodeOf(err) != code || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %s %v, want %s with %q", plugin.CodeOf(err), err, code, cause)
	}
}

// entry is one member of a zip. With raw set, its header is written as it stands, true or not.
type entry struct {
	zip.FileHeader
	text string
	mode fs.FileMode
	raw  bool
}

func named(name, text string) entry {
	return entry{FileHeader: zip.FileHeader{Name: name, Method: zip.Deflate}, text: text}
}

func zipOf(t failer, entries ...entry) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, e := range entries {
		create := archive.CreateHeader
		if e.raw {
			create, e.CompressedSize64 = archive.CreateRaw, uint64(len(e.text))
		}
		if e.mode != 0 {
			e.SetMode(e.mode)
		}
		w, err := create(&e.FileHeader)
		check(t, err)
		_, err = w.Write([]byte(e.text))
		check(t, err)
	}
	check(t, archive.Close())
	return out.Bytes()
}

func openZip(data []byte) (*format.Package, error) {
	return format.OpenArchive(bytes.NewReader(data), int64(len(data)))
}

func paths(pkg *format.Package) (names []string) {
	for _, f := range pkg.Files() {
		names = append(names, f.Path)
	}
	return names
}

func digest(t failer, pkg *format.Package) string {
	t.Helper()
	sum, err := pkg.Digest()
	check(t, err)
	return sum
}
