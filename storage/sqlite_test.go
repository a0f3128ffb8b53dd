package storage

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

func openScratch(t *testing.T) *DB {
	t.Helper()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "a b?#%.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	db.writer.MustExec(`CREATE TABLE scratch (value BLOB)`)
	return db
}

// The driver ignores an option that it does not know, and most hold for one connection only.
func TestEveryConnectionHasTheSettings(t *testing.T) {
	db := openScratch(t)
	for i, pool := range []*sqlx.DB{db.writer, db.reader, db.reader, db.reader, db.reader} {
		conn, err := pool.Connx(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		for pragma, want := range map[string]string{
			"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "busy_timeout": "5000", "secure_delete": "1",
			"fullfsync": "1", "journal_size_limit": strconv.Itoa(maxIdleWAL), "wal_autocheckpoint": "1000", "query_only": strconv.Itoa(min(i, 1)),
		} {
			var got string
			if err := conn.GetContext(t.Context(), &got, "PRAGMA "+pragma); err != nil || got != want {
				t.Errorf("connection %d has %s = %s (%v), want %s", i, pragma, got, err, want)
			}
		}
	}
}

func TestTheLogShrinksAfterALargeTransaction(t *testing.T) {
	db := openScratch(t)
	db.writer.MustExec(`INSERT INTO scratch VALUES (zeroblob(?))`, maxIdleWAL+1<<20)
	db.writer.MustExec(`INSERT INTO scratch VALUES (1)`)
	if info, err := os.Stat(db.path + "-wal"); err != nil || info.Size() > maxIdleWAL {
		t.Fatalf("the log is %+v (%v)", info, err)
	}
}

func TestAnUninstalledPluginsValuesAreInNoFile(t *testing.T) {
	db := openScratch(t)
	const mark = "a value that spans pages "
	record := plugin.Record{ID: "p", Installation: "i", Name: strings.Repeat(mark, 2000)}
	var err error
	if record.Revision, err = db.SavePlugin(t.Context(), record, plugin.AuditEntry{}); err != nil {
		t.Fatal(err)
	}
	db.scrubLog() // into the main file
	if _, err := db.SavePlugin(t.Context(), record, plugin.AuditEntry{}); err != nil {
		t.Fatal(err)
	}
	if err := db.DeletePlugin(t.Context(), "p", plugin.AuditEntry{}); err != nil {
		t.Fatal(err)
	}
	for _, suffix := range []string{"", "-wal"} {
		if content, err := os.ReadFile(db.path + suffix); err != nil || bytes.Contains(content, []byte(mark)) {
			t.Errorf("the file %q still has it (%v)", suffix, err)
		}
	}
}

func TestOpeningAgainKeepsTheLocks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists a descriptor's locks")
	}
	db := openScratch(t)
	if err := createPrivate(db.path); err != nil {
		t.Fatal(err)
	}
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		info, _ := os.ReadFile(strings.Replace(descriptor, "/fd/", "/fdinfo/", 1))
		if target == db.path && bytes.Contains(info, []byte("POSIX")) {
			return
		}
	}
	t.Fatal("the database is no longer locked")
}
