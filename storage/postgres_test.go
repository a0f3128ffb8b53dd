package storage

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"plughost/domain/files"
	"plughost/domain/format"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/e2e/harness/postgres"
)

func expectRefusal(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), postgres.Password) {
		t.Fatalf("got %v, want %q and no password", err, says)
	}
}

func TestNodesStartTogetherAndRefuseWhatIsNotTheirs(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), postgres.Database(t)
	p, conn := parsed(t, url), postgres.Connect(t, url)
	run := func(statement string) {
		_, err := conn.Exec(ctx, statement)
		noError(t, err)
	}
	refused := func(p Postgres, key []byte, says string) {
		t.Helper()
		_, err := OpenPostgres(ctx, p, key)
		expectRefusal(t, err, says)
	}
	run(`CREATE TABLE invoices ()`)
	refused(p, testKey, "not plughost's, such as invoices")
	run(`DROP TABLE invoices`)
	refused(parsed(t, url+"&role=pg_monitor"), testKey, "may not create tables")

	// Half of them have another key, and whichever comes first decides.
	nodes := make([]*DB, 4)
	together(t, nil, nil, len(nodes), func(_ *DB, i int) (err error) {
		if nodes[i], err = OpenPostgres(ctx, p, bytes.Repeat([]byte{byte(i % 2)}, VaultKeySize)); errors.Is(err, ErrWrongKey) {
			return nil
		}
		return err
	})
	nodes = slices.DeleteFunc(nodes, func(db *DB) bool { return db == nil })
	expect(t, 2)(len(nodes), nil)
	key := nodes[0].vault.key
	expect(t, key)(nodes[1].vault.key, nil)

	run(`CREATE SCHEMA second`)
	refused(parsed(t, url+"&search_path=second"), key, `its schema "public" holds an install`)
	run(`UPDATE goose_db_version SET version_id = -version_id WHERE version_id = (` + storedFormat + `)`)
	refused(p, key, "nodes of an older one are using it")
	run(`UPDATE goose_db_version SET version_id = abs(version_id)`)

	_, _, err := ClaimPostgres(ctx, p, key)
	expectRefusal(t, err, "stop every node")
	nodes[0].reader.SetMaxIdleConns(0)
	run(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	expectRefusal(t, nodes[0].Ping(ctx), "a newer plughost")
	noError(t, errors.Join(nodes[0].Close(), nodes[1].Close()))
	refused(p, key, "a newer plughost")
	refused(parsed(t, strings.Replace(url, postgres.Password, postgres.Password+"x", 1)), key, "password authentication failed")
	for _, bad := range []string{
		"mysql://u:PASSWORD@h/db", "password=PASSWORD", "postgres://u:1/PASSWORD@h/db", "postgres://u:PASSWORD%@h/db", "postgres://u:PASSWORD@h/db?sslmode=odd",
		"postgres://u:PASSWORD@h:port/db", "postgres://h/db?password=PASSWORD&connect_timeout=soon",
	} {
		_, err := ParsePostgres(strings.Replace(bad, "PASSWORD", postgres.Password, 1))
		expectRefusal(t, err, "--database-url")
	}
}

func TestBothDatabasesHaveTheSameColumnsKeysAndCascades(t *testing.T) {
	t.Parallel()
	var sqlite, pg []string
	noError(t, openSQLite(t).reader.Select(&sqlite, `
		WITH t AS (SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%')
		SELECT concat_ws(' ', t.name, c.name, CASE c.type WHEN 'BLOB' THEN 'bytea' WHEN 'INTEGER' THEN 'bigint' ELSE lower(c.type) END,
			iif(c."notnull" OR c.pk, 'required', NULL)) FROM t, pragma_table_info(t.name) c
		UNION SELECT concat_ws(' ', t.name, 'primary', group_concat(c.name, ', ' ORDER BY c.pk)) FROM t, pragma_table_info(t.name) c WHERE c.pk GROUP BY t.name
		UNION SELECT concat_ws(' ', t.name, 'unique', group_concat(c.name, ', ' ORDER BY c.seqno)) FROM t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
			WHERE i.origin = 'u' GROUP BY i.name
		UNION SELECT concat_ws(' ', t.name, 'refers', f."table", iif(f.on_delete = 'CASCADE', 'cascade', NULL)) FROM t, pragma_foreign_key_list(t.name) f`))
	noError(t, openNode(t, postgres.Database(t)).reader.Select(&pg, `
		SELECT concat_ws(' ', table_name, column_name, replace(data_type, 'integer', 'bigint'), CASE is_nullable WHEN 'NO' THEN 'required' END)
			FROM information_schema.columns WHERE table_schema = 'public'
		UNION SELECT concat_ws(' ', conrelid::regclass, CASE contype WHEN 'p' THEN 'primary' WHEN 'u' THEN 'unique' ELSE 'refers' END,
			CASE contype WHEN 'f' THEN confrelid::regclass::text ELSE translate(substring(pg_get_constraintdef(oid) FROM '\((.*)\)'), '"', '') END,
			CASE confdeltype WHEN 'c' THEN 'cascade' END)
			FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype IN ('p', 'u', 'f')`))
	onlyIn := func(one, other []string) []string {
		return slices.DeleteFunc(slices.Clone(one), func(line string) bool {
			table, _, _ := strings.Cut(line, " ")
			return slices.Contains(other, line) || slices.Contains([]string{"goose_db_version", "cluster", "packages", "package_parts", "data_turns"}, table)
		})
	}
	expect(t, []string{"file_writes unique installation, user_id, path"})(onlyIn(sqlite, pg), nil)
	expect(t, []string{})(onlyIn(pg, sqlite), nil)
}

func TestALostRaceAndAFullDatabaseAreNamed(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), openNode(t, postgres.Database(t))
	noError(t, db.AllowOrigin(ctx, permission.AllowedOrigin{ID: "first"}, plugin.AuditEntry{}))
	expectError(t, db.AllowOrigin(ctx, permission.AllowedOrigin{ID: "second"}, plugin.AuditEntry{}), errRaced)
	expectError(t, db.CreateSession(ctx, &permission.Session{TokenID: "revoked"}), errRaced)
	// Renewed tokens and audit entries are kept in memory through any DiskFault.
	expect(t, errDatabaseFull)(plugin.DiskFault(db.exec(ctx, nil, `DO $$ BEGIN RAISE disk_full; END $$`)), nil)
}

func TestAnOutageIsNamedAndLosesNoAuditEntry(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), postgres.Start(t)
	url := server.Database(t)
	db := openNode(t, url)
	log := NewAuditLog(db, slog.New(slog.DiscardHandler), func(plugin.UserID) {})
	install(t, db, "p")
	server.Kill()
	server.Serve(t)
	install(t, db, "on the connections that the restart has broken")
	expect(t, 2)(countOf(db, "plugins"))

	server.Stop()
	expectError(t, db.Ping(ctx), ErrUnavailable)
	expectError(t, db.DeletePlugin(ctx, "p", plugin.AuditEntry{}), ErrUnavailable)
	entry := plugin.AuditEntry{At: time.Now(), User: "ada", Action: plugin.ActionCall}
	log.Record(entry)
	log.Flush()
	server.Serve(t)
	log.Flush()
	expect(t, 1)(countOf(db, "audit WHERE user_id = 'ada'"))

	// The commit of a batch goes through, and the answer to it is lost.
	log.Record(entry)
	log.doubted = 1
	log.Flush()
	expect(t, []int{0, 0})([]int{log.Backlog(), log.Lost()}, nil)
	expect(t, 1)(countOf(db, "audit WHERE user_id = 'ada'"))

	// A node that was cut off during a rotation must not seal anything with the old key.
	db.writer.SetMaxIdleConns(0)
	db.reader.SetMaxIdleConns(0)
	rotating, _, err := ClaimPostgres(ctx, parsed(t, url), testKey)
	noError(t, err)
	_, err = rotating.Reseal(ctx, bytes.Repeat([]byte{1}, VaultKeySize), plugin.AuditEntry{})
	noError(t, errors.Join(err, rotating.Close()))
	expectError(t, db.Ping(ctx), ErrWrongKey)
}

func TestNodesPruneTheAuditLogByTheBlock(t *testing.T) {
	t.Parallel()
	db := openNode(t, postgres.Database(t))
	log := NewAuditLog(db, slog.Default(), func(plugin.UserID) {})
	for id, pluginID := range map[int64]string{1: "gone", auditBlock + 1: "trimmed", 2*auditBlock - 1: "kept"} {
		db.writer.MustExec(`SELECT setval('audit_id_seq', ?, FALSE)`, id)
		log.Record(plugin.AuditEntry{User: "ann", PluginID: pluginID})
		log.Flush()
	}
	db.writer.MustExec(`SELECT setval('audit_id_seq', ?, FALSE)`, (maxAuditRows/auditBlock+2)*auditBlock)
	log.Record(plugin.AuditEntry{User: "ann", PluginID: "new"})
	log.Flush()
	var entries, indexed []string
	noError(t, db.reader.Select(&indexed, `SELECT value FROM audit_blocks WHERE field = 'plugin_id' ORDER BY 1`))
	noError(t, db.reader.Select(&entries, `SELECT plugin_id FROM audit ORDER BY 1`))
	expect(t, "[kept new] [kept new trimmed]")(fmt.Sprint(entries, indexed), nil)
}

func TestNodesSharePackagesAndFilesAndSweepOnlyWhatIsGone(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), postgres.Database(t)
	a, b := openNode(t, url), openNode(t, url)
	onA, errA := NewSharedPackages(a, t.TempDir())
	onB, errB := NewSharedPackages(b, t.TempDir())
	large := make([]byte, packagePart*3/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	pkg, err := format.OpenUnpacked(fstest.MapFS{"bin/run": {Data: large, Mode: 0o755}, "empty": {}, "青/a.txt": {Data: []byte("a")}})
	noError(t, errors.Join(errA, errB, err))
	digest, err := pkg.Digest()
	noError(t, errors.Join(err, onA.Put(pkg, digest)))

	// The install has yet to commit, and then b has yet to hear of it.
	noError(t, onB.Retain(nil))
	revision, err := a.SavePlugin(ctx, plugin.Record{ID: "p", Installation: "of-p", Digest: digest}, plugin.AuditEntry{})
	noError(t, errors.Join(err, onB.Retain(nil)))
	// Installing it again mends a copy that is damaged.
	a.writer.MustExec(`DELETE FROM package_parts WHERE position = 1`)
	expectError(t, onB.Fetch(ctx, digest), registry.ErrPackageLost)
	noError(t, onA.Put(pkg, digest))
	_, err = a.SavePlugin(ctx, plugin.Record{ID: "p", Installation: "of-p", Digest: digest, Revision: revision}, plugin.AuditEntry{})
	noError(t, err)
	together(t, a, b, 4, func(*DB, int) error { return onB.Fetch(ctx, digest) })
	expect(t, true)(isCopy(onB.Dir(digest), pkg, digest), nil)
	a.writer.MustExec(`INSERT INTO packages VALUES ('another', NULL); INSERT INTO package_parts SELECT 'another', position, content FROM package_parts`)
	expectError(t, onB.Fetch(ctx, "another"), registry.ErrPackageLost)

	shared, holder := t.TempDir(), files.Holder{Installation: "of-p", User: "ada"}
	dataA, err := OpenPluginData(shared, func() []string { return []string{"of-p"} }, a)
	noError(t, errors.Join(err, dataA.Write(holder, "first", nil)))
	defer dataA.Close()
	for name, age := range map[string]time.Duration{".plughost-live.part": 0, ".plughost-abandoned.part": 2 * abandonedAfter, "of-gone": 0} {
		path := filepath.Join(shared, name)
		noError(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age))))
	}
	var knownToB []string
	dataB, err := OpenPluginData(shared, func() []string { return knownToB }, b)
	noError(t, err)
	defer dataB.Close()
	expect(t, []string{filepath.Join(shared, ".plughost-live.part"), filepath.Join(shared, "of-p")})(filepath.Glob(filepath.Join(shared, "*")))

	// What b has written counts against the quota on a.
	knownToB = []string{"of-p"}
	noError(t, dataB.Write(holder, "large", nil))
	noError(t, os.Truncate(filepath.Join(shared, dataFolder(holder), "large"), files.MaxDataBytes))
	expectError(t, dataA.Write(holder, "more", []byte("x")), files.ErrDataFull)

	noError(t, errors.Join(b.DeletePlugin(ctx, "p", plugin.AuditEntry{}), onB.Retain(nil)))
	expectError(t, dataA.Write(holder, "late", nil), errUninstalled)
	expect(t, 0)(countOf(a, "package_parts"))
}
