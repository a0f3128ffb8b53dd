// Package masterkey finds, makes and rotates the key that seals a database's credentials.
package masterkey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"plughost/server/datadir"
	"plughost/storage"
)

// Keeper looks after the key of one data directory.
type Keeper struct {
	Dir datadir.Dir
	// Given is the value of Variable. It comes before any key of the directory's own.
	Given string
	// Keychain is nil on a system that has none.
	Keychain Keychain
}

// For returns the keeper of a directory on this system.
func For(dir datadir.Dir, given string) Keeper {
	return Keeper{Dir: dir, Given: strings.TrimSpace(given), Keychain: systemKeychain()}
}

func (k Keeper) defaultPlace() Place {
	if k.Keychain != nil {
		return InKeychain
	}
	return InFile
}

// Check says where the key is, and returns the error with which Open would refuse it. It changes nothing, and a host
// may be running. If Open would make a key, the error is storage.ErrNoDatabase.
func (k Keeper) Check(ctx context.Context) (where string, err error) {
	key, err := k.findOrFirst(ctx)
	return key.Where, err
}

// findOrFirst is Find, but that a new database takes the key that its owner has put ready.
func (k Keeper) findOrFirst(ctx context.Context) (Key, error) {
	key, err := k.Find(ctx)
	if !errors.Is(err, storage.ErrNoDatabase) {
		return key, err
	}
	if err := k.Dir.CheckNew(); err != nil {
		return key, err
	}
	if key, err = k.current(); errors.Is(err, fs.ErrNotExist) {
		err = storage.ErrNoDatabase
	}
	return key, err
}

// Find returns the key that opens the database, or an error with its fix. Before the first start that is storage.ErrNoDatabase.
func (k Keeper) Find(ctx context.Context) (Key, error) {
	key, unusable := k.current()
	stored, err := storage.Inspect(ctx, k.Dir.Path(datadir.Database))
	if err != nil {
		return key, err
	}
	defer stored.Close()
	switch {
	case !stored.Sealed():
		return key, storage.ErrNoDatabase
	case unusable == nil && stored.Accepts(key.Bytes) == nil:
		return key, nil
	}
	// A rotation may have been cut short after its commit.
	if next, err := k.load(nextKey); err == nil && stored.Accepts(next.Bytes) == nil {
		return next, nil
	}
	switch {
	case errors.Is(unusable, fs.ErrNotExist):
		return key, fmt.Errorf("the vault key is missing: put it back in %s, or set %s, or restore a backup into an empty directory", key.Where, Variable)
	case unusable != nil:
		return key, unusable
	case key.Place == InEnvironment:
		return key, fmt.Errorf("%s: %w; set it to the right key, or unset it if the data directory has its own", key.Where, storage.ErrWrongKey)
	}
	return key, fmt.Errorf("%s: %w; put the right key back, or set %s", key.Where, storage.ErrWrongKey, Variable)
}

func (k Keeper) current() (Key, error) {
	if k.Given != "" {
		return inEnvironment(k.Given)
	}
	return k.load(datadir.VaultKey)
}

// Open returns the database, migrated and unlocked, to the caller that has claimed the directory. It changes nothing
// until the key is known to fit. A key is made only for a new database: for another it would orphan every credential.
func (k Keeper) Open(ctx context.Context) (*storage.DB, error) {
	key, err := k.findOrFirst(ctx)
	if errors.Is(err, storage.ErrNoDatabase) {
		key, err = k.create(datadir.VaultKey, k.defaultPlace())
	}
	if err != nil {
		return nil, err
	}
	return k.openWith(ctx, key.Bytes)
}

func (k Keeper) openWith(ctx context.Context, key []byte) (*storage.DB, error) {
	db, err := storage.Open(ctx, k.Dir.Path(datadir.Database))
	if err != nil {
		return nil, err
	}
	if err = db.Unlock(ctx, key); err == nil {
		err = k.settle(ctx, db, key)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
