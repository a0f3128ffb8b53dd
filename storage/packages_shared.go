package storage

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/jmoiron/sqlx"

	"plughost/domain/format"
	"plughost/domain/registry"
)

// packagePart is how much of an archive one row holds.
const packagePart = 1 << 20

// NewSharedPackages returns the store of a cluster's node: packages are in the database, and dir holds those in use here.
func NewSharedPackages(db *DB, dir string) (*Packages, error) {
	p, err := NewPackages(dir)
	p.db = db
	return p, err
}

// storePackage copies an unpacked package into the database, in place of any copy there, which may be damaged.
func storePackage(tx *sqlx.Tx, dir, digest string) error {
	_, err := tx.Exec(`INSERT INTO packages (digest, wanted_at) VALUES (?, now()) ON CONFLICT (digest) DO UPDATE SET wanted_at = now()`, digest)
	if err == nil {
		_, err = tx.Exec(`DELETE FROM package_parts WHERE digest = ?`, digest)
	}
	if err != nil {
		return err
	}
	parts := bufio.NewWriterSize(&partWriter{tx: tx, digest: digest}, packagePart)
	archive := zip.NewWriter(parts)
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	if err := archive.AddFS(os.DirFS(dir)); err != nil {
		return fmt.Errorf("store a package: %w", err)
	}
	return errors.Join(archive.Close(), parts.Flush())
}

// partWriter makes a row of each write.
type partWriter struct {
	tx       *sqlx.Tx
	digest   string
	position int
}

func (w *partWriter) Write(part []byte) (int, error) {
	if _, err := w.tx.Exec(`INSERT INTO package_parts (digest, position, content) VALUES (?, ?, ?)`, w.digest, w.position, part); err != nil {
		return 0, err
	}
	w.position++
	return len(part), nil
}

// Fetch unpacks a cluster's package on this node, if it is not here yet, and checks it against its digest.
func (p *Packages) Fetch(ctx context.Context, digest string) error {
	if p.db == nil || p.has(digest) {
		return nil
	}
	p.filling.RLock()
	defer p.filling.RUnlock()
	_, err, _ := p.fetching.Do(digest, func() (any, error) {
		if p.has(digest) {
			return nil, nil
		}
		// Others may be waiting for it too.
		return nil, p.download(context.WithoutCancel(ctx), digest)
	})
	return err
}

func (p *Packages) has(digest string) bool {
	_, err := os.Stat(p.Dir(digest))
	return err == nil
}

func (p *Packages) download(ctx context.Context, digest string) error {
	file, err := os.CreateTemp(p.dir, "staging-")
	if err != nil {
		return fmt.Errorf("fetch a package: %w", err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := p.db.readPackage(ctx, digest, file)
	if err != nil {
		return fmt.Errorf("fetch a package: %w", err)
	}
	var pkg *format.Package
	archive, err := zip.NewReader(file, size)
	if err == nil {
		pkg, err = format.OpenUnpacked(archive)
	}
	if err == nil {
		if actual, _ := pkg.Digest(); actual == digest {
			return p.unpack(pkg, digest)
		}
	}
	return registry.ErrPackageLost
}

// readPackage reads the parts of one moment, each in its own statement, whose time is bounded.
func (db *DB) readPackage(ctx context.Context, digest string, to io.Writer) (size int64, err error) {
	tx, err := db.beginSnapshot(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	for position := 0; ; position++ {
		var part []byte
		err := tx.GetContext(ctx, &part, `SELECT content FROM package_parts WHERE digest = ? AND position = ?`, digest, position)
		if errors.Is(err, sql.ErrNoRows) {
			return size, nil
		}
		if err == nil {
			_, err = to.Write(part)
		}
		if err != nil {
			return 0, err
		}
		size += int64(len(part))
	}
}

// dropPackagesBut also spares what a plugin names, and what another node may be about to install.
func (db *DB) dropPackagesBut(digests []string) error {
	return db.exec(context.Background(), nil, `
		DELETE FROM packages WHERE digest IN (
			SELECT digest FROM packages WHERE digest <> ALL (?) AND coalesce(wanted_at < now() - INTERVAL '10 minutes', TRUE)
				AND NOT EXISTS (SELECT 1 FROM plugins p WHERE strpos(p.digest || p.previous || p.trial, packages.digest) > 0)
			FOR UPDATE SKIP LOCKED)`, append([]string{}, digests...))
}
