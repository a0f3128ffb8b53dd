package masterkey

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/storage"
)

// NewVariable holds the key that a rotation leads to, if the owner chooses it.
const NewVariable = "PLUGHOST_NEW_VAULT_KEY"

// A rotation writes these two entries, reseals in one transaction, and settles. Wherever it is cut short, the
// database says which key holds, and the next Open settles.
const (
	// rotating holds the fingerprint of the new key.
	rotating = "vault.rotating"
	// nextKey is the key file to be, unless the new key is the owner's to keep.
	nextKey = "vault.key.next"
)

var (
	errSameKey        = fmt.Errorf("%s is the key in use; make another", NewVariable)
	errNextKeyIsYours = fmt.Errorf("the key comes from %s, so the next one is yours to keep too: put %d random bytes, in base64, in %s", Variable, storage.VaultKeySize, NewVariable)
)

// Target is what a rotation leads to: the key in Given, or else a new one in Place. With neither, the place stays.
type Target struct {
	Given string
	Place Place
}

// Rotation is what came of one.
type Rotation struct {
	Key Key
	// Damaged counts the values that the old key could not open either.
	Damaged int
}

// Rotate replaces the master key, for the caller that has claimed the directory.
func (k Keeper) Rotate(ctx context.Context, to Target) (Rotation, error) {
	if err := k.allows(to); err != nil {
		return Rotation{}, err
	}
	old, err := k.Find(ctx)
	if to.Given != "" {
		next, _ := inEnvironment(to.Given)
		if err == nil && bytes.Equal(old.Bytes, next.Bytes) {
			return Rotation{}, errSameKey
		}
		// The same command again, after one that was cut short past its commit, only has to settle.
		if found, unfit := (Keeper{Dir: k.Dir, Given: to.Given}).Find(ctx); unfit == nil && found.Place == InEnvironment {
			db, err := k.openWith(ctx, next.Bytes)
			if err != nil {
				return Rotation{}, err
			}
			return Rotation{Key: next}, db.Close()
		}
	}
	if err != nil {
		return Rotation{}, err
	}
	if to.Place = cmp.Or(to.Place, old.Place); to.Given == "" && to.Place == InEnvironment {
		return Rotation{}, errNextKeyIsYours
	}
	return k.replace(ctx, old.Bytes, to, "key.rotate")
}

// Adopt takes a database that came from elsewhere with its key, and gives it a key of this keeper's.
func (k Keeper) Adopt(ctx context.Context, key []byte, place Place) (Rotation, error) {
	if k.Given != "" {
		if _, err := Parse(k.Given, Variable); err != nil {
			return Rotation{}, err
		}
	}
	to := Target{Given: k.Given, Place: place}
	if err := k.allows(to); err != nil {
		return Rotation{}, err
	}
	to.Place = cmp.Or(place, k.defaultPlace())
	return k.replace(ctx, key, to, "backup.restore")
}

func (k Keeper) allows(to Target) (err error) {
	switch {
	case to.Given != "" && to.Place != "":
		return errors.New("a key from the environment is not stored, so it takes no --key-store")
	case to.Given != "":
		_, err = Parse(to.Given, NewVariable)
	case to.Place == InKeychain && k.Keychain == nil:
		return errors.New("the keychain is used only on macOS and Windows")
	case to.Place != "" && to.Place != InKeychain && to.Place != InFile:
		return fmt.Errorf("a key is stored in a %s or the %s, not in %q", InFile, InKeychain, to.Place)
	}
	return err
}

func (k Keeper) replace(ctx context.Context, old []byte, to Target, action string) (done Rotation, err error) {
	db, err := k.openWith(ctx, old)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if to.Given != "" {
		done.Key, err = inEnvironment(to.Given)
	} else {
		done.Key, err = k.create(nextKey, to.Place)
	}
	if err != nil {
		return done, err
	}
	if err := k.Dir.Write(rotating, fingerprint(done.Key.Bytes)); err != nil {
		return done, err
	}
	// After a failed commit too, it is the next Open that sees which key holds.
	if done.Damaged, err = db.Reseal(ctx, done.Key.Bytes, auditOf(action, done.Key)); err != nil {
		return done, err
	}
	if done.Key.Place == InFile {
		done.Key.Where = k.Dir.Path(datadir.VaultKey)
	}
	return done, k.settle(context.WithoutCancel(ctx), db, done.Key.Bytes)
}

func auditOf(action string, key Key) plugin.AuditEntry {
	return plugin.AuditEntry{At: time.Now(), User: plugin.LocalUser, Actor: "host", Action: action, Target: string(key.Place), Outcome: "ok"}
}

// settle finishes a rotation that has committed, and takes back one that has not. Key is the one that opens db.
func (k Keeper) settle(ctx context.Context, db *storage.DB, key []byte) error {
	intended, err := k.Dir.Read(rotating)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if next, _ := k.load(nextKey); intended != fingerprint(key) && !bytes.Equal(next.Bytes, key) {
		return errors.Join(k.discard(nextKey), os.RemoveAll(k.Dir.Path(rotating)))
	}
	if err := db.Scrub(ctx); err != nil {
		return fmt.Errorf("the new key is in force, but what the old one sealed is not erased yet, which the next start tries again: %w", err)
	}
	// A key file that cannot be read just now may be the new one already.
	if old, err := k.load(datadir.VaultKey); err == nil && !bytes.Equal(old.Bytes, key) {
		if err := k.discard(datadir.VaultKey); err != nil {
			return err
		}
	}
	if err := os.Rename(k.Dir.Path(nextKey), k.Dir.Path(datadir.VaultKey)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	storage.SyncDir(string(k.Dir))
	return os.RemoveAll(k.Dir.Path(rotating))
}

func fingerprint(key []byte) string { return fmt.Sprintf("%x", sha256.Sum256(key)) }
