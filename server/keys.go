package server

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"plughost/domain/permission"
	"plughost/server/datadir"
	"plughost/storage"
)

// unlockVault gives the database its master key. A missing key is made only for a new database:
// a fresh one would silently orphan every saved credential.
func unlockVault(ctx context.Context, db *storage.DB, dir datadir.Dir, configured string) error {
	source, encoded := "PLUGHOST_VAULT_KEY", strings.TrimSpace(configured)
	if encoded == "" {
		source = dir.Path(datadir.VaultKey)
		var err error
		if encoded, err = dir.Read(datadir.VaultKey); errors.Is(err, fs.ErrNotExist) {
			encoded, err = createVaultKey(ctx, db, dir)
		}
		if err != nil {
			return err
		}
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != storage.VaultKeySize {
		return fmt.Errorf("%s must hold %d bytes in base64", source, storage.VaultKeySize)
	}
	if err := db.Unlock(ctx, key); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

func createVaultKey(ctx context.Context, db *storage.DB, dir datadir.Dir) (string, error) {
	sealed, err := db.Sealed(ctx)
	if err != nil {
		return "", err
	}
	if sealed {
		return "", fmt.Errorf("the vault key is missing: restore %s, or set PLUGHOST_VAULT_KEY", dir.Path(datadir.VaultKey))
	}
	key := make([]byte, storage.VaultKeySize)
	_, _ = rand.Read(key)
	encoded := base64.StdEncoding.EncodeToString(key)
	return encoded, dir.Write(datadir.VaultKey, encoded)
}

// ensureOwnerToken keeps a working token where the CLI looks for it.
func ensureOwnerToken(ctx context.Context, authority *permission.Authority, dir datadir.Dir) error {
	value, _ := dir.Read(datadir.OwnerToken)
	if token, err := authority.Authenticate(value); err == nil && token.CommandLine {
		return nil
	}
	value, err := authority.ReplaceCommandLineToken(ctx)
	if err != nil {
		return err
	}
	return dir.Write(datadir.OwnerToken, value)
}
