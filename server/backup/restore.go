package backup

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/files"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// Destination is a data directory to restore into.
type Destination struct {
	// Keeper gives the restored database a key of its own, in Place if that is set.
	Keeper masterkey.Keeper
	Place  masterkey.Place
	// Note hears of each thing that the owner should know about the copy.
	Note func(string)
}

func damaged(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the backup is cut short or damaged (%v)", err) //nolint:errorlint // an io.EOF in it must not pass for the end
}

// unopened leaves out age's words, which quote the file: it may be a key that was named by mistake.
func unopened(err error) error {
	if _, locked := errors.AsType[*age.NoIdentityMatchError](err); locked {
		return errors.New("the passphrase or identity does not open this backup")
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return unreadable
	}
	return errors.New("this is not a backup, or a damaged one")
}

// CheckEmpty refuses a directory that holds anything but this machine's configuration, and what a killed restore or a new disk has.
func (d Destination) CheckEmpty() error {
	entries, err := os.ReadDir(string(d.Keeper.Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	harmless := []string{"lost+found", datadir.Config}
	if _, err := os.Lstat(d.Keeper.Dir.Path(datadir.Lock)); err == nil {
		harmless = append(harmless, datadir.Lock, datadir.Temp)
	}
	for _, entry := range entries {
		if !slices.Contains(harmless, entry.Name()) {
			return fmt.Errorf("%s is not empty (it holds %s); restore into a new directory with --data-dir, or move this one away", d.Keeper.Dir, entry.Name())
		}
	}
	return err
}

// Restore fills the directory from a backup. If it fails, it leaves nothing behind.
func (d Destination) Restore(ctx context.Context, backup io.Reader, identities ...age.Identity) (done masterkey.Rotation, err error) {
	if err := d.CheckEmpty(); err != nil {
		return done, err
	}
	opened, err := open(ctx, backup, identities)
	if err != nil {
		return done, err
	}

	dir, made := d.Keeper.Dir, d.Keeper.Dir.MissingFolders()
	release, err := dir.Claim(ctx)
	if err != nil {
		return done, err
	}
	// A host may have come and gone since the first look.
	if err := d.CheckEmpty(); err != nil {
		return done, errors.Join(err, release())
	}
	defer func() {
		err = errors.Join(err, storage.Erase(dir.Path(datadir.Temp)), release())
		if err != nil {
			for _, leftover := range append([]string{dir.Path(datadir.Lock)}, made...) {
				_ = os.Remove(leftover)
			}
		}
	}()

	staged := d.Keeper
	staged.Dir = datadir.Dir(dir.Path(datadir.Temp))
	if done, err = d.stage(ctx, opened, staged, files.RealPath(string(dir))); err != nil {
		return done, err
	}
	if done.Key.Place == masterkey.InFile {
		done.Key.Where = dir.Path(datadir.VaultKey)
	}
	return done, moveIn(staged.Dir, dir)
}

// contents is a backup that has been read as far as its manifest.
type contents struct {
	plain   io.Reader
	archive *tar.Reader
	about   manifest
	key     []byte
}

func open(ctx context.Context, backup io.Reader, identities []age.Identity) (c contents, err error) {
	plain, err := age.Decrypt(backup, identities...)
	if err != nil {
		return c, unopened(err)
	}
	c.plain = interruptible{ctx, plain}
	c.archive = tar.NewReader(c.plain)
	if c.about, err = readManifest(c.archive); err != nil {
		return c, err
	}
	c.key, err = masterkey.Parse(c.about.Key, "the backup's key")
	return c, err
}

// stage makes a whole personal install, under its new key, in the keeper's directory. Its files will move to final.
func (d Destination) stage(ctx context.Context, c contents, staged masterkey.Keeper, final string) (done masterkey.Rotation, err error) {
	if err := d.unpack(c, staged.Dir, final); err != nil {
		return done, err
	}
	// Only its last chunk tells age that the file is whole.
	if _, err := io.Copy(io.Discard, c.plain); err != nil {
		return done, damaged(err)
	}
	if err := d.arrive(ctx, staged.Dir, c.key); err != nil {
		return done, err
	}
	return staged.Adopt(ctx, c.key, d.Place)
}

func readManifest(archive *tar.Reader) (about manifest, err error) {
	header, err := archive.Next()
	if err != nil {
		return about, damaged(err)
	}
	if header.Name != manifestName || header.Size > maxManifestBytes {
		return about, errors.New("this file is not a backup of plughost")
	}
	text, err := io.ReadAll(archive)
	if err != nil {
		return about, damaged(err)
	}
	// The decoder's error may quote the key.
	unreadable := json.Unmarshal(text, &about, jsontext.AllowInvalidUTF8(true)) != nil
	switch {
	case about.Format > archiveFormat:
		return about, fmt.Errorf("a newer plughost wrote this backup (format %d; this one reads up to %d); upgrade plughost", about.Format, archiveFormat)
	case unreadable || about.Format < 1:
		return about, errors.New("the backup's manifest is damaged")
	}
	return about, nil
}

func (d Destination) unpack(c contents, staged datadir.Dir, final string) error {
	root, err := os.OpenRoot(string(staged))
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{root: root, from: c.about.DataDir, to: final, note: d.Note}
	return u.unpackAll(c.archive)
}

// arrive checks and migrates the database, and tells what of the other machine does not hold here.
func (d Destination) arrive(ctx context.Context, staged datadir.Dir, key []byte) error {
	_, err := masterkey.Keeper{Dir: staged, Given: masterkey.Encode(key)}.Find(ctx)
	switch {
	case errors.Is(err, storage.ErrNoDatabase):
		return errors.New("the backup holds no database")
	case errors.Is(err, storage.ErrWrongKey):
		return errors.New("the backup's key does not open its database")
	case err != nil:
		return err
	}
	db, err := storage.Open(ctx, staged.Path(datadir.Database))
	if err != nil {
		return err
	}
	moved, err := db.Arrive(ctx)
	for _, id := range moved.Watched {
		d.Note(fmt.Sprintf("%s no longer follows its folder. Install it with --dev again for that.", id))
	}
	for _, path := range moved.Paths {
		if _, err := os.Stat(path); err != nil {
			d.Note(fmt.Sprintf("A grant or a setting names %q, which is not on this machine.", path))
		}
	}
	return errors.Join(err, db.Close())
}

// moveIn moves the key first and the database last, and takes all back if one fails.
func moveIn(staged, dir datadir.Dir) error {
	entries := slices.Concat([]string{datadir.VaultKey, datadir.PublisherKey}, areas, []string{datadir.Database})
	for i, entry := range entries {
		if err := os.Rename(staged.Path(entry), dir.Path(entry)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			for _, moved := range entries[:i] {
				err = errors.Join(err, storage.Erase(dir.Path(moved)))
			}
			return err
		}
	}
	storage.SyncDir(string(dir))
	return nil
}
