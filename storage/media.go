package storage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/domain/media"
	"plughost/domain/plugin"
)

// minMediaCharge is the least that a blob counts for, so that the capacity also bounds their number.
const minMediaCharge = 64 << 10

// Media implements media.Store: each blob is a file named by its hash, and the database says whose it is.
type Media struct {
	db       *DB
	dir      string
	capacity int64
}

type mediaRow struct {
	Hash      string      `db:"hash"`
	Ext       string      `db:"ext"`
	MediaType string      `db:"media_type"`
	Size      int64       `db:"size"`
	Private   bool        `db:"private"`
	Claim     media.Claim `db:"claim"`
	Caption   string      `db:"caption"`
}

func (r mediaRow) blob() media.Blob {
	return media.Blob{Hash: r.Hash, Ext: r.Ext, MediaType: r.MediaType, Size: r.Size, Private: r.Private}
}

// OpenMedia returns the store in dir, rid of the files that an interrupted write left.
func OpenMedia(ctx context.Context, db *DB, dir string, capacity int64) (*Media, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the media store: %w", err)
	}
	m := &Media{db: db, dir: dir, capacity: capacity}
	if onPostgres(db.reader) {
		return m, m.Sweep(ctx)
	}
	var hashes []string
	if err := db.reader.SelectContext(ctx, &hashes, mediaHashes); err != nil {
		return nil, fmt.Errorf("open the media store: %w", err)
	}
	return m, retain(dir, hashes)
}

const mediaHashes = `SELECT DISTINCT hash FROM media`

// Sweep deletes the files that no user has. Others may be saving meanwhile.
func (m *Media) Sweep(ctx context.Context) error {
	unused, err := m.db.unusedIn(ctx, m.dir, mediaHashes)
	m.discardUnused(unused)
	return err
}

// change keeps the blobs' files and rows in step, and their sum within the capacity, by running one edit at a time.
func (m *Media) change(ctx context.Context, edit func(*sqlx.Tx) error, audit ...plugin.AuditEntry) error {
	return m.db.write(ctx, func(tx *sqlx.Tx) error {
		if err := cmp.Or(shareEveryone(tx), lockFor(tx, "media")); err != nil {
			return err
		}
		return edit(tx)
	}, audit...)
}

// retain deletes every entry of dir but those.
func retain(dir string, names []string) error {
	entries, err := os.ReadDir(dir)
	slices.Sort(names)
	for _, entry := range entries {
		if _, used := slices.BinarySearch(names, entry.Name()); !used {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Save implements media.Store.
func (m *Media) Save(ctx context.Context, user plugin.UserID, blob media.Blob, content io.Reader, producer *media.Reader) (media.Blob, error) {
	staged, err := os.CreateTemp(m.dir, "staging-")
	if err != nil {
		return media.Blob{}, fmt.Errorf("store media: %w", err)
	}
	defer os.Remove(staged.Name())
	defer staged.Close()
	digest := sha256.New()
	if blob.Size, err = io.Copy(io.MultiWriter(staged, digest), content); err != nil {
		return media.Blob{}, err
	}
	blob.Hash = hex.EncodeToString(digest.Sum(nil))
	if err := errors.Join(staged.Sync(), staged.Close()); err != nil {
		return media.Blob{}, fmt.Errorf("store media: %w", err)
	}

	var evicted []string
	err = m.change(ctx, func(tx *sqlx.Tx) (err error) {
		if err := os.Rename(staged.Name(), filepath.Join(m.dir, blob.Hash)); err != nil {
			return fmt.Errorf("store media: %w", err)
		}
		SyncDir(m.dir)
		if blob.Private, err = insertMedia(tx, user, blob, producer); err == nil {
			evicted, err = m.makeRoom(tx, blob.Hash)
		}
		return err
	})
	if err != nil {
		evicted = []string{blob.Hash}
	}
	m.discardUnused(evicted)
	return blob, err
}

func insertMedia(tx *sqlx.Tx, user plugin.UserID, blob media.Blob, producer *media.Reader) (private bool, err error) {
	var source string
	if producer != nil {
		source = producer.Installation
	}
	err = tx.Get(&private, `
		INSERT INTO media (user_id, hash, ext, media_type, size, private, source, stored_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (user_id, hash) DO UPDATE SET private = media.private AND excluded.private, stored_at = excluded.stored_at
		RETURNING private`,
		user, blob.Hash, blob.Ext, blob.MediaType, blob.Size, blob.Private, source, time.Now().UnixMicro())
	if err != nil || producer == nil {
		return private, err
	}
	return private, insertReader(tx, user, blob.Hash, *producer)
}

// makeRoom forgets the oldest media of the largest source of whoever holds the most, so that no member or plugin can push out the others'.
func (m *Media) makeRoom(tx *sqlx.Tx, spared string) (evicted []string, err error) {
	for {
		var used int64
		if err := tx.Get(&used, `SELECT coalesce(sum(CASE WHEN size > ?1 THEN size ELSE ?1 END), 0) FROM media`, minMediaCharge); err != nil || used <= m.capacity {
			return evicted, err
		}
		var hash string
		err := tx.Get(&hash, `
			DELETE FROM media WHERE (user_id, hash) = (
				SELECT user_id, hash FROM media WHERE hash <> ?1 AND (user_id, source) = (
					SELECT user_id, source FROM media WHERE hash <> ?1 GROUP BY user_id, source
					ORDER BY sum(sum(CASE WHEN size > ?2 THEN size ELSE ?2 END)) OVER (PARTITION BY user_id) DESC,
						sum(CASE WHEN size > ?2 THEN size ELSE ?2 END) DESC LIMIT 1)
				ORDER BY stored_at LIMIT 1)
			RETURNING hash`, spared, minMediaCharge)
		if err != nil {
			return nil, fmt.Errorf("make room for media: %w", err)
		}
		evicted = append(evicted, hash)
	}
}

// discardUnused deletes the files that no user has. One that stays behind goes at the next start.
func (m *Media) discardUnused(hashes []string) {
	for _, hash := range hashes {
		_ = m.change(context.Background(), func(tx *sqlx.Tx) error {
			var used bool
			if err := tx.Get(&used, `SELECT EXISTS (SELECT 1 FROM media WHERE hash = ?)`, hash); err != nil || used {
				return err
			}
			return os.Remove(filepath.Join(m.dir, hash))
		})
	}
}

// AddReader implements media.Store.
func (m *Media) AddReader(ctx context.Context, user plugin.UserID, hash string, reader media.Reader) error {
	return m.change(ctx, func(tx *sqlx.Tx) error { return insertReader(tx, user, hash, reader) })
}

func insertReader(tx *sqlx.Tx, user plugin.UserID, hash string, reader media.Reader) error {
	_, err := tx.Exec(`
		INSERT INTO media_readers (installation, user_id, hash, claim, caption, created_at) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (installation, user_id, hash) DO UPDATE SET claim = excluded.claim, caption = excluded.caption, created_at = excluded.created_at
		WHERE excluded.claim >= media_readers.claim`,
		reader.Installation, user, hash, reader.Claim, reader.Caption, time.Now().UnixMicro())
	return err
}

// Find implements media.Store.
func (m *Media) Find(ctx context.Context, user plugin.UserID, installation, hash string) (media.Blob, media.Claim, error) {
	var row mediaRow
	err := m.db.reader.GetContext(ctx, &row, `
		SELECT m.hash, ext, media_type, size, private, coalesce(claim, 0) AS claim
		FROM media m LEFT JOIN media_readers r ON r.user_id = m.user_id AND r.hash = m.hash AND r.installation = ?
		WHERE m.user_id = ? AND m.hash = ?`, installation, user, hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = media.ErrNotFound
	}
	return row.blob(), row.Claim, err
}

// Content implements media.Store.
func (m *Media) Content(blob media.Blob) (io.ReadSeekCloser, error) {
	file, err := os.Open(filepath.Join(m.dir, blob.Hash))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, media.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Gallery implements media.Store.
func (m *Media) Gallery(ctx context.Context, user plugin.UserID, installation string, limit int) ([]media.Exhibit, error) {
	var rows []mediaRow
	err := m.db.reader.SelectContext(ctx, &rows, `
		SELECT hash, ext, media_type, size, private, caption FROM media_readers JOIN media USING (user_id, hash)
		WHERE installation = ? AND user_id = ? AND claim = ? ORDER BY created_at DESC LIMIT ?`, installation, user, media.Produced, limit)
	gallery := make([]media.Exhibit, len(rows))
	for i, row := range rows {
		gallery[i] = media.Exhibit{Blob: row.blob(), Caption: row.Caption}
	}
	return gallery, err
}
