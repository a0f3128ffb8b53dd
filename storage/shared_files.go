package storage

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/files"
	"plughost/domain/plugin"
)

// abandonedAfter is how long a draft lies untouched before it is taken for a crash's, and not another node's.
const abandonedAfter = time.Hour

var errUninstalled = plugin.Errorf(plugin.CodeNotFound, "The plugin is no longer installed.")

// unusedIn returns the entries of dir that the query does not name, but for drafts in progress. It lists the directory
// first: what another node makes after that is not in the list, and what it made before is in the database.
func (db *DB) unusedIn(ctx context.Context, dir, query string) (unused []string, err error) {
	entries, err := os.ReadDir(dir)
	if isAbsent(err) {
		return nil, nil
	}
	var used []string
	if err := errors.Join(err, db.reader.SelectContext(ctx, &used, query)); err != nil {
		return nil, err
	}
	slices.Sort(used)
	for _, entry := range entries {
		if _, named := slices.BinarySearch(used, entry.Name()); !named && !isLiveDraft(entry) {
			unused = append(unused, entry.Name())
		}
	}
	return unused, nil
}

func isLiveDraft(entry fs.DirEntry) bool {
	if !strings.HasPrefix(entry.Name(), "staging-") && !strings.HasSuffix(entry.Name(), ".part") {
		return false
	}
	info, err := entry.Info()
	return err != nil || time.Since(info.ModTime()) < abandonedAfter
}

// eraseUninstalled goes by the database, since this node may not have heard of an install yet.
func (db *DB) eraseUninstalled(dir string) error {
	unused, err := db.unusedIn(context.Background(), dir, `SELECT installation FROM plugins`)
	for _, name := range unused {
		err = errors.Join(err, Erase(filepath.Join(dir, name)))
	}
	return err
}

// inTurn runs change alone, in the whole cluster, among those of the holder's files, and before any uninstall.
// Turns are numbered: after any but its own last one, a node must count the files again.
func (db *DB) inTurn(holder files.Holder, change func(turn int64) error) error {
	var failed error
	err := db.write(context.Background(), func(tx *sqlx.Tx) error {
		if _, err := tx.Exec(`SET LOCAL synchronous_commit = off`); err != nil {
			return err
		}
		if err := shareEveryone(tx); err != nil {
			return err
		}
		var turn int64
		err := tx.Get(&turn, `
			INSERT INTO data_turns (installation, user_id, turn) SELECT installation, ?, ? FROM plugins WHERE installation = ?
			ON CONFLICT (installation, user_id) DO UPDATE SET turn = data_turns.turn + 1 RETURNING turn`,
			holder.User, 2+rand.Int64N(1<<62), holder.Installation)
		if errors.Is(err, sql.ErrNoRows) {
			return errUninstalled
		}
		if err == nil {
			failed = change(turn)
		}
		return err
	})
	if failed != nil {
		return failed
	}
	return err
}
