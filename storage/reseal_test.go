package storage

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pressly/goose/v3"

	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/migrations"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryBinaryColumnIsResealedOrKnownToBePlain(t *testing.T) {
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	noError(t, err)
	defer db.Close()
	var known []string
	for _, c := range sealedColumns {
		known = append(known, c.table+"."+c.column)
	}
	var found []string
	noError(t, db.reader.Select(&found, `
		SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND (upper(c.type) IN ('BLOB', 'BYTEA', '') OR c.name LIKE '%seal%') AND t.name NOT LIKE 'sqlite%'
			AND c.name NOT LIKE '%hash' ORDER BY 1`))
	if slices.Sort(known); !slices.Equal(found, known) {
		t.Fatalf("the schema has %v, and a rotation knows of %v; add a sealed column to sealedColumns", found, known)
	}
}

func TestADamagedValueDoesNotStopARotation(t *testing.T) {
	onBoth(t, func(t *testing.T, db, _ *DB) {
		ctx, none := t.Context(), plugin.AuditEntry{}
		scope, saved := setup.Scope{User: "ada", Plugin: install(t, db, "p")}, setup.Saved{Secret: &setup.Secret{Value: "a secret"}}
		_, _, err := db.UpdateCredential(ctx, scope, oddText, func(s *setup.Saved) error { *s = saved; return nil }, none)
		noError(t, err)
		db.writer.MustExec(`INSERT INTO providers SELECT 'ada', 'main', 1, 'url', vault_check, FALSE, '', '', '' FROM host`)
		expect(t, 1)(db.Reseal(ctx, bytes.Repeat([]byte{1}, VaultKeySize), none))
		noError(t, db.Scrub(ctx))
		expect(t, 1)(countOf(db, "providers WHERE length(sealed_key) = 0"))
		state, err := db.State(ctx, scope)
		noError(t, err)
		expect(t, saved)(state.Credentials[oddText], nil)
	})
}

func TestAMigrationCopiesTheDatabaseFirstAndKeepsFewCopies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	old := openPool(path, "", 1)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old.DB, migrations.Files)
	noError(t, err)
	_, err = provider.UpTo(t.Context(), 5)
	noError(t, err)
	old.MustExec(`UPDATE host SET revision = 42`)
	noError(t, old.Close())
	expectOld := func(path string) {
		t.Helper()
		db := openPool(path, "", 1)
		defer db.Close()
		var got string
		noError(t, db.Get(&got, `SELECT max(version_id) || ' ' || revision FROM goose_db_version, host`))
		if got != "5 42" {
			t.Fatalf("the format and revision of %s are %s", path, got)
		}
	}

	noError(t, os.WriteFile(copiesOf(path), nil, 0o600))
	if _, err := Open(t.Context(), path); err == nil {
		t.Fatal("it was migrated with nowhere to put a copy")
	}
	expectOld(path)

	noError(t, os.Remove(copiesOf(path)))
	noError(t, os.Mkdir(copiesOf(path), 0o700))
	for _, name := range []string{"format-00001.db", "format-00002.db", "format-00003.db"} {
		noError(t, os.WriteFile(filepath.Join(copiesOf(path), name), nil, 0o600))
	}
	db, err := Open(t.Context(), path)
	noError(t, err)
	defer db.Close()
	copies, _ := fs.Glob(os.DirFS(copiesOf(path)), "*")
	if !slices.Equal(copies, []string{"format-00002.db", "format-00003.db", "format-00005.db"}) {
		t.Fatalf("the copies are %v", copies)
	}
	expectOld(filepath.Join(copiesOf(path), "format-00005.db"))

	noError(t, db.Scrub(t.Context()))
	if _, err := os.Stat(copiesOf(path)); err == nil {
		t.Fatal("copies under the old key outlived a rotation")
	}
}
