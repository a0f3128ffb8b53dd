package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type world struct {
	Source
	t        *testing.T
	db       *storage.DB
	revision int64
	identity *age.X25519Identity
	notes    []string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t}
	w.Source = Source{Dir: datadir.Dir(t.TempDir()), Key: make([]byte, storage.VaultKeySize), Note: func(note string) { w.notes = append(w.notes, note) }}
	var err error
	w.db, err = masterkey.Keeper{Dir: w.Dir, Given: masterkey.Encode(w.Key)}.Open(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = w.db.Close() })
	w.identity, err = age.GenerateX25519Identity()
	must(t, err)
	return w
}

// install stores a package of two files, each large enough to reach the backup's writer before the next is read.
func (w *world) install(digest string) {
	must(w.t, os.MkdirAll(w.Dir.Path("packages/"+digest), 0o700))
	for _, name := range []string{"a", "b"} {
		must(w.t, os.WriteFile(w.Dir.Path("packages/"+digest+"/"+name), make([]byte, 4*bufferSize), 0o600))
	}
	var err error
	w.revision, err = w.db.SavePlugin(w.t.Context(), plugin.Record{ID: "p", Installation: "i", Digest: digest, Revision: w.revision}, plugin.AuditEntry{})
	must(w.t, err)
}

// interrupted runs first when the first bytes are written.
type interrupted struct {
	bytes.Buffer
	first func()
}

func (b *interrupted) Write(p []byte) (int, error) {
	if b.Len() == 0 {
		b.first()
	}
	return b.Buffer.Write(p)
}

func (w *world) backUp(meanwhile func()) []byte {
	file := &interrupted{first: meanwhile}
	must(w.t, w.write(w.t.Context(), file, []age.Recipient{w.identity.Recipient()}))
	return file.Bytes()
}

func (w *world) restore(file []byte, into string, identity age.Identity) error {
	_, err := Destination{Keeper: masterkey.Keeper{Dir: datadir.Dir(into)}, Note: w.Note}.Restore(w.t.Context(), bytes.NewReader(file), identity)
	return err
}

func TestAPackageThatGoesDuringABackupIsNotLeftHalfCopied(t *testing.T) {
	for _, last := range []string{"second", "first"} {
		w, into := newWorld(t), t.TempDir()
		w.install("first")
		file := w.backUp(func() {
			w.install("second")
			must(t, os.Rename(w.Dir.Path("packages/first"), w.Dir.Path("gone")))
			must(t, os.Remove(w.Dir.Path("gone/b")))
			w.install(last)
		})
		must(t, w.restore(file, into, w.identity))
		stored, err := storage.Inspect(t.Context(), filepath.Join(into, datadir.Database))
		must(t, err)
		held, err := stored.Holdings(t.Context())
		must(t, err)
		must(t, stored.Close())
		if files, _ := os.ReadDir(filepath.Join(into, "packages", held.Packages[0])); len(files) != 2 || held.Packages[0] != last {
			t.Fatalf("the database names %v, which has %v", held.Packages, files)
		}
	}
}

func TestAPackageThatIsLostIsToldOfAndStopsNoBackup(t *testing.T) {
	w := newWorld(t)
	w.install("first")
	must(t, os.RemoveAll(w.Dir.Path("packages/first")))
	must(t, w.restore(w.backUp(func() {}), t.TempDir(), w.identity))
	if len(w.notes) != 1 || !strings.Contains(w.notes[0], "packages/first is missing") {
		t.Fatalf("the notes are %q", w.notes)
	}
}

func TestFoldersNestedAsDeepAsABackupGoesAreRestored(t *testing.T) {
	w, into := newWorld(t), t.TempDir()
	w.install("first")
	deep := "native-data/i/u/data"
	for len(deep) < maxNameBytes-4 {
		deep += "/" + strings.Repeat("d", min(200, maxNameBytes-4-len(deep)))
	}
	from, err := os.OpenRoot(string(w.Dir))
	must(t, err)
	defer from.Close()
	must(t, from.MkdirAll(deep, 0o700))
	must(t, from.WriteFile(deep+"/f", nil, 0o600))
	must(t, w.restore(w.backUp(func() {}), into, w.identity))
	to, err := os.OpenRoot(into)
	must(t, err)
	defer to.Close()
	_, err = to.Stat(deep + "/f")
	must(t, err)
}

func TestANameThatTheFileSystemCannotHoldIsLeftOutWithAllBelowIt(t *testing.T) {
	const data = "native-data/i/u/data"
	into, outside, long := t.TempDir(), t.TempDir(), data+"/"+strings.Repeat("n", 300)
	var file bytes.Buffer
	archive := tar.NewWriter(&file)
	// A name that comes twice stands for two that differ in case.
	for _, name := range []string{
		"native-data/i/", "native-data/i/u/", data + "/", data + "/twin", data + "/twin",
		long + "/", long + "/below/", long + "/below/f", data + "/link", data + "/link/", data + "/link/f", data + "/last",
	} {
		header := &tar.Header{Name: strings.TrimSuffix(name, "/")}
		if header.Name != name {
			header.Typeflag = tar.TypeDir
		} else if name == data+"/link" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, outside
		}
		must(t, archive.WriteHeader(header))
	}
	must(t, archive.Close())
	var notes []string
	d := Destination{Keeper: masterkey.Keeper{Dir: datadir.Dir(into)}, Note: func(note string) { notes = append(notes, note) }}
	must(t, d.unpack(contents{archive: tar.NewReader(&file), about: manifest{DataDir: into}}, d.Keeper.Dir, string(d.Keeper.Dir)))
	kept, _ := os.ReadDir(filepath.Join(into, data))
	if escaped, _ := os.ReadDir(outside); len(kept) != 3 || len(notes) != 3 || len(escaped) > 0 {
		t.Fatalf("kept %v, noted %q, and wrote %v through the link", kept, notes, escaped)
	}
}

func TestAFailedBackupLeavesTheEarlierOne(t *testing.T) {
	w, target := newWorld(t), filepath.Join(t.TempDir(), "backup")
	must(t, os.WriteFile(target, []byte("earlier"), 0o600))
	w.install("first")
	must(t, os.RemoveAll(w.Dir.Path("packages/first")))
	ctx, interrupt := context.WithCancel(t.Context())
	w.Note = func(string) { interrupt() }
	err := w.Save(ctx, target, w.identity.Recipient())
	content, _ := os.ReadFile(target)
	if entries, _ := os.ReadDir(filepath.Dir(target)); err == nil || len(entries) != 1 || string(content) != "earlier" {
		t.Fatalf("got %v, and left %v", err, entries)
	}
}

func (w *world) craft(format int, recipient age.Recipient, headers ...tar.Header) []byte {
	var file bytes.Buffer
	sealed, err := age.Encrypt(&file, recipient)
	must(w.t, err)
	archive, about := tar.NewWriter(sealed), fmt.Sprintf(`{"format":%d,"key":%q}`, format, masterkey.Encode(w.Key))
	must(w.t, archive.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(about))}))
	_, err = io.WriteString(archive, about)
	must(w.t, err)
	for _, header := range headers {
		must(w.t, archive.WriteHeader(&header))
	}
	must(w.t, archive.Close())
	must(w.t, sealed.Close())
	return file.Bytes()
}

func TestABadBackupIsRefusedAndLeavesNothing(t *testing.T) {
	w, parent := newWorld(t), t.TempDir()
	refuse := func(file []byte, identity age.Identity, says string) {
		t.Helper()
		err := w.restore(file, filepath.Join(parent, "new", "data"), identity)
		if left, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), says) || len(left) > 0 {
			t.Fatalf("got %v, want %q; left %v", err, says, left)
		}
	}
	w.install("first")
	good := w.backUp(func() {})
	for _, at := range []int{20, 300, bufferSize + 200, len(good) / 2, len(good) - 1} {
		refuse(good[:at], w.identity, "damaged")
		altered := slices.Clone(good)
		altered[at] ^= 1
		refuse(altered, w.identity, "damaged")
	}
	refuse(append(slices.Clone(good), 0), w.identity, "damaged")
	refuse(nil, w.identity, "not a backup")
	key := masterkey.Encode(w.Key)
	if err := w.restore([]byte(key+"\n"), parent, w.identity); err == nil || strings.Contains(err.Error(), key[:8]) {
		t.Fatalf("for a key file, got %v", err)
	}

	locked, err := age.NewScryptRecipient("the right passphrase")
	must(t, err)
	locked.SetWorkFactor(1)
	wrong, err := age.NewScryptIdentity("a wrong passphrase")
	must(t, err)
	refuse(w.craft(archiveFormat, locked), wrong, "does not open")
	refuse(good, wrong, "does not open")

	recipient := w.identity.Recipient()
	refuse(w.craft(archiveFormat+1, recipient), w.identity, "newer plughost")
	refuse(w.craft(archiveFormat, recipient), w.identity, "no database")
	folder := func(name string) tar.Header { return tar.Header{Typeflag: tar.TypeDir, Name: name} }
	link := func(name string) tar.Header {
		return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: parent}
	}
	for _, headers := range [][]tar.Header{
		{{Name: "../../../out"}}, {{Name: filepath.Join(parent, "out")}}, {{Name: "packages/../../../../out"}}, {folder("packages/..")},
		{{Name: "owner.token"}}, {{Name: "plughost.db-wal"}}, {link("plughost.db")}, {link("media/a")}, {folder("packages/a"), link("packages/a/b")},
		{{Typeflag: tar.TypeLink, Name: "media/a", Linkname: "../vault.key"}}, {{Typeflag: tar.TypeFifo, Name: "media/a"}},
		{folder("native-data/i"), folder("native-data/i/u"), link("native-data/i/u/data")},
		{folder("native-data/i"), folder("native-data/i/u"), folder("native-data/i/u/data"), link("native-data/i/u/data/l"), {Name: "native-data/i/u/data/l/out"}},
	} {
		refuse(w.craft(archiveFormat, recipient, headers...), w.identity, "has no place")
	}

	// The database becomes a newer one once the snapshot is open, and before it is copied.
	refuse(w.backUp(func() {
		snapshots, _ := filepath.Glob(w.Dir.Path("tmp/backup-*"))
		db := sqlx.MustOpen("sqlite3", snapshots[0])
		db.MustExec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
		must(t, db.Close())
	}), w.identity, "newer plughost wrote this database")
}
