package masterkey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"plughost/storage"
)

// OfCluster reads the value of Variable, the only place that all nodes can have their key from.
func OfCluster(given string) ([]byte, error) {
	if strings.TrimSpace(given) == "" {
		return nil, fmt.Errorf("--database-url needs %s, the same on every node; for a new database, make one with `openssl rand -base64 %d`",
			Variable, storage.VaultKeySize)
	}
	return Parse(given, Variable)
}

// OpenPostgres is Keeper.Open for a node of a cluster.
func OpenPostgres(ctx context.Context, database storage.Postgres, given string) (*storage.DB, error) {
	key, err := OfCluster(given)
	if err != nil {
		return nil, err
	}
	db, err := storage.OpenPostgres(ctx, database, key)
	return db, explainWrongKey(err)
}

func explainWrongKey(err error) error {
	if errors.Is(err, storage.ErrWrongKey) {
		return fmt.Errorf("%w; set %s to the key that the other nodes have", err, Variable)
	}
	return err
}

// FindOfCluster is Keeper.Find for a cluster.
func FindOfCluster(ctx context.Context, database storage.Postgres, given string) (Key, error) {
	key, err := inEnvironment(given)
	if err != nil {
		return key, err
	}
	stored, err := storage.InspectPostgres(ctx, database)
	if err != nil {
		return key, err
	}
	defer stored.Close()
	if !stored.Sealed() {
		return key, storage.ErrNoDatabase
	}
	return key, explainWrongKey(stored.Accepts(key.Bytes))
}

// RotateCluster is Keeper.Rotate for a cluster, all of whose nodes must have stopped.
func RotateCluster(ctx context.Context, database storage.Postgres, given string, to Target) (done Rotation, err error) {
	if to.Given == "" {
		return done, errNextKeyIsYours
	}
	if err := (Keeper{}).allows(to); err != nil {
		return done, err
	}
	done.Key, _ = inEnvironment(to.Given)
	old, err := FindOfCluster(ctx, database, given)
	if err == nil && bytes.Equal(old.Bytes, done.Key.Bytes) {
		return done, errSameKey
	}
	// The same command again, after one that was cut short past its commit, only has to scrub.
	resealed := errors.Is(err, storage.ErrWrongKey)
	if resealed {
		old, err = FindOfCluster(ctx, database, to.Given)
	}
	if err != nil {
		return done, err
	}
	db, _, err := storage.ClaimPostgres(ctx, database, old.Bytes)
	if err != nil {
		return done, err
	}
	defer db.Close()
	if err = db.Upgrade(ctx); err == nil && !resealed {
		done.Damaged, err = db.Reseal(ctx, done.Key.Bytes, auditOf("key.rotate", done.Key))
	}
	if err != nil {
		return done, err
	}
	if err := db.Scrub(ctx); err != nil {
		return done, fmt.Errorf("the new key is in force, but what the old one sealed is not erased yet; run the same command again: %w", err)
	}
	return done, nil
}
