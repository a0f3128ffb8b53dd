package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"plughost/domain/files"
	"plughost/domain/format"
	"plughost/domain/plugin"
	"plughost/e2e/harness/postgres"
)

// fillEveryTable adds a plugin, and to each other table a row in which every text is the one given, so that all
// references hold. It goes by the schema, so no new table is left out.
func fillEveryTable(t *testing.T, db *DB, text string) (tables []string) {
	_, err := db.SavePlugin(t.Context(), plugin.Record{ID: "filled", Installation: text, Digest: "lost"}, plugin.AuditEntry{})
	noError(t, err)
	schema := openSQLite(t).reader
	tables, err = tablesInOrder(t.Context(), schema)
	noError(t, err)
	samples := map[string]any{"TEXT": text, "BLOB": []byte{0, 255}, "BYTEA": []byte{}, "BOOLEAN": true, "INTEGER": 100, "BIGINT": int64(1) << 60}
	for _, table := range tables {
		if table == "host" || table == "plugins" {
			continue
		}
		var columns []struct{ Name, Type string }
		noError(t, schema.Select(&columns, `SELECT name, type FROM pragma_table_info(?)`, table))
		var names []string
		var values []any
		for _, column := range columns {
			names, values = append(names, column.Name), append(values, samples[column.Type])
		}
		db.writer.MustExec(fmt.Sprintf(`INSERT INTO %s ("%s") VALUES (?%s)`, table, strings.Join(names, `", "`), strings.Repeat(", ?", len(names)-1)), values...)
	}
	return tables
}

func rowsOf(t *testing.T, db *DB, table string) (rows [][]any, err error) {
	err = readTable(t.Context(), db.reader, table, func(_ []string, next func() ([]any, error)) error {
		for {
			row, err := next()
			if row == nil {
				return err
			}
			rows = append(rows, row)
		}
	})
	return rows, err
}

func TestEveryRowMovesToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	ctx, url, personal := t.Context(), postgres.Database(t), openSQLite(t)
	tables := fillEveryTable(t, personal, oddText)
	packages, err := NewPackages(t.TempDir())
	noError(t, err)
	digests := map[string]string{}
	for _, id := range []string{"whole", "altered"} {
		pkg, err := format.OpenUnpacked(fstest.MapFS{"main.js": {Data: []byte(id)}})
		noError(t, err)
		digests[id], err = pkg.Digest()
		noError(t, errors.Join(err, packages.Put(pkg, digests[id])))
		_, err = personal.SavePlugin(ctx, plugin.Record{ID: id, Installation: id, Digest: digests[id]}, plugin.AuditEntry{})
		noError(t, err)
	}
	noError(t, os.WriteFile(filepath.Join(packages.Dir(digests["altered"]), "main.js"), nil, 0o600))

	claimed, _, err := ClaimPostgres(ctx, parsed(t, url), testKey)
	noError(t, err)
	_, err = claimed.Import(ctx, personal, packages, func(string) error { return os.ErrPermission })
	expectError(t, err, os.ErrPermission)
	expect(t, 0)(countOf(claimed, "(SELECT digest FROM plugins UNION SELECT digest FROM packages) AS left_by_the_failure"))
	expect(t, []string{"filled", "altered"})(claimed.Import(ctx, personal, packages, func(string) error { return nil }))
	noError(t, claimed.Close())

	live, err := InspectPostgres(ctx, parsed(t, url))
	noError(t, err)
	defer live.Close()
	path := filepath.Join(t.TempDir(), "db")
	noError(t, live.Snapshot(ctx, path))
	back, err := Open(ctx, path)
	noError(t, err)
	defer back.Close()
	// The copy's counter may be ahead.
	back.writer.MustExec(`UPDATE host SET revision = revision - 1`)
	for _, table := range tables {
		rows, err := rowsOf(t, personal, table)
		expect(t, true)(len(rows) > 0, err)
		expect(t, rows)(rowsOf(t, back, table))
	}

	// Revisions and ids go on where they were, and changes are announced again.
	node := openNode(t, url)
	expect(t, int64(4))(install(t, node, "next").Revision, nil)
	noError(t, node.NoteWrite(ctx, files.Holder{Installation: "whole"}, "/", timeOf(1)))
	expect(t, 1)(countOf(node, "file_writes WHERE id = 101"))
	expect(t, 0)(countOf(node, "pg_trigger WHERE tgenabled = 'D'"))
	cache, err := NewSharedPackages(node, t.TempDir())
	noError(t, errors.Join(err, cache.Fetch(ctx, digests["whole"])))
}
