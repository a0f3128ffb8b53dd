package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	_ "github.com/mattn/go-sqlite3"

	"plughost/domain/format"
	"plughost/e2e/harness"
	"plughost/migrations"
)

// crowd is what a host holds besides the plugin that is measured. fill may restart the host.
type crowd struct {
	name string
	fill func(b *testing.B, h *harness.Host)
}

var crowds = []crowd{
	{"empty", func(*testing.B, *harness.Host) {}},
	{"1000-plugins", func(b *testing.B, h *harness.Host) { fillPlugins(b, h, "crowd", 1000) }},
	{"1M-audit-rows", func(b *testing.B, h *harness.Host) { fillAudit(b, h, 1_000_000) }},
}

// editStopped changes the database of a stopped host in one transaction, and starts it again.
func editStopped(b *testing.B, h *harness.Host, edit func(tx *sqlx.Tx)) {
	h.Stop()
	db := sqlx.MustOpen("sqlite3", filepath.Join(h.Dir, "plughost.db"))
	tx := db.MustBegin()
	edit(tx)
	harness.Must(b, tx.Commit())
	harness.Must(b, db.Close())
	h.Serve()
}

// fillPlugins installs prefix-0 and stores its siblings, each with a package of its own, as an install would.
func fillPlugins(b *testing.B, h *harness.Host, prefix string, count int) {
	first := prefix + "-0"
	h.Install(echoPlugin(first))
	editStopped(b, h, func(tx *sqlx.Tx) {
		tx.MustExec(`CREATE TEMP TABLE sibling AS SELECT * FROM plugins WHERE id = ?`, first)
		for i := 1; i < count; i++ {
			id := fmt.Sprint(prefix, "-", i)
			ghost := echoPlugin(id)
			folder := ghost.Folder(b)
			pkg, err := format.OpenUnpacked(os.DirFS(folder))
			harness.Must(b, err)
			digest, err := pkg.Digest()
			harness.Must(b, err)
			harness.Must(b, os.Rename(folder, filepath.Join(h.Dir, "packages", digest)))
			tx.MustExec(`UPDATE sibling SET installation = upper(hex(randomblob(13))), id = ?, name = ?, digest = ?`, id, ghost.Manifest["name"], digest)
			tx.MustExec(`INSERT INTO plugins SELECT * FROM sibling`)
		}
	})
	listed := h.Get("/v1/agent/plugins").Body
	if got := strings.Count(listed, `"id":"`+prefix+`-`); got != count {
		b.Fatalf("%d plugins are usable, want %d", got, count)
	}
}

// fillAudit adds calls to 1,000 plugins, spread over the past week. One in 50 failed.
func fillAudit(b *testing.B, h *harness.Host, count int) {
	const week = 7 * 24 * time.Hour
	editStopped(b, h, func(tx *sqlx.Tx) {
		tx.MustExec(`
			WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
			INSERT INTO audit (at, user_id, actor, action, plugin_id, target, outcome, duration, wait)
			SELECT ? + n * ?, 'local', 'agent-' || (n % 5), 'call', 'crowd-' || (n % 1000), 'echo', iif(n % 50, 'ok', 'TIMEOUT'), n % 9000, 0 FROM numbers`,
			count, time.Now().Add(-week).UnixMicro(), week.Microseconds()/int64(count))
		// They are indexed as the rows of an older host are.
		migration, err := migrations.Files.ReadFile("00011_audit_blocks.sql")
		harness.Must(b, err)
		tx.MustExec(string(migration[bytes.Index(migration, []byte("INSERT")):]))
	})
}

// crowdedHosts starts one host for each crowd, and prepares each.
func crowdedHosts(b *testing.B, prepare func(h *harness.Host)) []*harness.Host {
	hosts := make([]*harness.Host, len(crowds))
	for i, c := range crowds {
		hosts[i] = harness.Start(b)
		c.fill(b, hosts[i])
		prepare(hosts[i])
	}
	return hosts
}
