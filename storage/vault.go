package storage

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// VaultKeySize is the length of the master key, in bytes.
const VaultKeySize = 32

// sealVersion is the first byte of a sealed value. After it come a random 12-byte nonce and the
// AES-256-GCM ciphertext of the value's JSON. The additional data is the version and the value's
// purpose, so a row copied to another user, plugin or key does not open.
const sealVersion = 1

// ErrWrongKey means that the database was sealed with another master key.
var ErrWrongKey = errors.New("the vault key is not the one that this database was sealed with")

type vault struct {
	key  []byte
	aead cipher.AEAD
}

func newVault(key []byte) (*vault, error) {
	if len(key) != VaultKeySize {
		return nil, fmt.Errorf("the vault key has %d bytes, not %d", len(key), VaultKeySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &vault{key, aead}, err
}

func (v *vault) verify(check []byte) error {
	if v.open(check, new(bool), "check") != nil {
		return ErrWrongKey
	}
	return nil
}

// Unlock checks the master key against the database or, for a new one, adopts it.
func (db *DB) Unlock(ctx context.Context, key []byte) (err error) {
	if db.vault, err = newVault(key); err != nil {
		return err
	}
	return db.adoptKey(ctx)
}

func (db *DB) adoptKey(ctx context.Context) (err error) {
	var check []byte
	if err := db.reader.GetContext(ctx, &check, `SELECT vault_check FROM host`); err != nil {
		return err
	}
	if check != nil {
		return db.vault.verify(check)
	}
	if check, err = db.vault.seal(true, "check"); err != nil {
		return err
	}
	return db.exec(ctx, nil, `UPDATE host SET vault_check = ?`, check)
}

// DeriveKey returns 32 bytes that every node has, and that tell nothing of the master key or of another purpose's.
func (db *DB) DeriveKey(purpose string) []byte {
	key, _ := hkdf.Key(sha256.New, db.vault.key, nil, "plughost "+purpose, VaultKeySize) // fails only for a longer one
	return key
}

// seal encrypts a value for a column, which must be among sealedColumns.
func (v *vault) seal(value any, purpose ...string) ([]byte, error) {
	plaintext, err := json.Marshal(value)
	if err != nil {
		// The encoder's error may quote the value.
		return nil, fmt.Errorf("encode a %s for the vault", purpose[0])
	}
	return v.aead.Seal([]byte{sealVersion}, nil, plaintext, additionalData(purpose)), nil
}

func (v *vault) open(sealed []byte, value any, purpose ...string) error {
	if len(sealed) > 0 && sealed[0] == sealVersion {
		plaintext, err := v.aead.Open(nil, nil, sealed[1:], additionalData(purpose))
		if err == nil && json.Unmarshal(plaintext, value) == nil {
			return nil
		}
	}
	return fmt.Errorf("a sealed %s is damaged", purpose[0])
}

func additionalData(purpose []string) []byte {
	return append([]byte{sealVersion}, strings.Join(purpose, "\x00")...)
}
