package masterkey

import (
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
