package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"plughost/migrations"
)

// ErrNoDatabase means that no host has stored anything yet.
var ErrNoDatabase = errors.New("there is no database yet")

// Stored is a look at a database, of this format or an older one, that changes nothing of it. A host may be running.
type Stored struct {
	db     *DB
	format int
	check  []byte
}

// Inspect opens the database at path for a look, and refuses one that a newer version wrote.
func Inspect(ctx context.Context, path string) (*Stored, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoDatabase
	}
	// On closing, a connection that may write folds the WAL into the file, and one that may not leaves an empty WAL behind.
	mode := "ro"
	if _, err := os.Stat(path + "-wal"); err != nil {
		mode = "rw"
	}
	reader, err := sqlx.Open("sqlite3", fileURI(path)+"?_busy_timeout=5000&mode="+mode)
	if err != nil {
		return nil, err
	}
	reader.SetMaxOpenConns(1)
	s := &Stored{db: &DB{reader: reader}}
	if err := s.readHead(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, explainDisk(err)), s.Close())
	}
	return s, nil
}

func fileURI(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

func (s *Stored) readHead(ctx context.Context) error {
	tables, err := tablesOf(ctx, s.db.reader)
	if err != nil {
		return err
	}
	known := migrations.Latest()
	if onPostgres(s.db.reader) {
		known = migrations.Postgres{}.Latest()
		if !slices.Contains(tables, "package_parts") {
			if err := checkVacant(ctx, s.db.reader, tables); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(tables, isVersionTable) {
		if err := s.db.reader.GetContext(ctx, &s.format, storedFormat); err != nil {
			return err
		}
	}
	if s.format == 0 {
		return ErrNoDatabase
	}
	if err := refuseNewer(s.format, known); err != nil {
		return err
	}
	return s.db.reader.GetContext(ctx, &s.check, `SELECT vault_check FROM host`)
}

const storedFormat = `SELECT coalesce(max(version_id), 0) FROM goose_db_version`

func refuseNewer(format, known int) error {
	if format > known {
		return fmt.Errorf("a newer plughost wrote this database (format %d; this one reads up to %d); upgrade plughost", format, known)
	}
	return nil
}

func isVersionTable(name string) bool { return name == "goose_db_version" }

// Close ends the look.
func (s *Stored) Close() error { return s.db.reader.Close() }

// Sealed reports whether the database has a master key.
func (s *Stored) Sealed() bool { return s.check != nil }

// Accepts returns ErrWrongKey unless the key is the database's, or the database has none.
func (s *Stored) Accepts(key []byte) error {
	v, err := newVault(key)
	if err != nil || !s.Sealed() {
		return err
	}
	return v.verify(s.check)
}

// Verify reads the whole database, and returns the first damage that it meets.
func (s *Stored) Verify(ctx context.Context) error {
	var verdict string
	if err := s.db.reader.GetContext(ctx, &verdict, `PRAGMA quick_check(1)`); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(strings.Join(strings.Fields(verdict), " "))
}

// Snapshot writes the database, as of one moment, to a new SQLite file. Writers do not wait for it.
func (s *Stored) Snapshot(ctx context.Context, path string) error {
	if onPostgres(s.db.reader) {
		return s.export(ctx, path)
	}
	return snapshot(ctx, s.db.reader, path)
}

func snapshot(ctx context.Context, from *sqlx.DB, path string) error {
	// SQLite would create the file readable by all.
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	_, err := from.ExecContext(ctx, `VACUUM INTO ?`, path)
	return explainDisk(err)
}

// Holdings names what a database expects to find beside it.
type Holdings struct{ Packages, Installations, Media []string }

// Holdings reads them as they are now.
func (s *Stored) Holdings(ctx context.Context) (held Holdings, err error) {
	records, err := s.db.Plugins(ctx)
	if err != nil {
		return held, err
	}
	for _, record := range records {
		held.Packages = append(held.Packages, record.Digests()...)
		held.Installations = append(held.Installations, record.Installation)
	}
	err = s.db.reader.SelectContext(ctx, &held.Media, `SELECT DISTINCT hash FROM media`)
	return held, err
}
