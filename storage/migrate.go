package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"plughost/migrations"
)

// keptCopies is how many upgrades can be undone. Each copy is as large as the database.
const keptCopies = 3

// copiesOf is the folder that holds the database as it was before each of its last migrations.
func copiesOf(path string) string { return filepath.Join(filepath.Dir(path), "before-upgrade") }

func (db *DB) migrate(ctx context.Context) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writer.DB, migrations.Files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil || stored >= known {
		return err
	}
	if stored > 0 {
		if err := db.keepCopy(ctx, stored); err != nil {
			return fmt.Errorf("the database was not upgraded, since it could not be copied to %s first: %w", copiesOf(db.path), err)
		}
	}
	_, err = provider.Up(ctx)
	return err
}

func (db *DB) keepCopy(ctx context.Context, format int64) error {
	dir := copiesOf(db.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, name := filepath.Join(dir, "draft"), fmt.Sprintf("format-%05d.db", format)
	defer os.Remove(draft)
	if err := snapshot(ctx, db.writer, draft); err != nil {
		return err
	}
	file, err := os.OpenFile(draft, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, filepath.Join(dir, name)); err != nil {
		return err
	}
	SyncDir(dir)
	SyncDir(filepath.Dir(dir))

	entries, err := os.ReadDir(dir)
	others := slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == name || !strings.HasPrefix(entry.Name(), "format-")
	})
	for _, oldest := range others[:max(0, len(others)-(keptCopies-1))] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, oldest.Name())))
	}
	return err
}
