package masterkey

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"plughost/storage"
)

// Variable holds the master key, in base64, of an owner who keeps it themselves.
const Variable = "PLUGHOST_VAULT_KEY"

// Place is where a key is kept.
type Place string

// The places.
const (
	InFile        Place = "file"
	InKeychain    Place = "keychain"
	InEnvironment Place = "environment"
)

// reference begins a key file that names the key's account in the keychain, and so follows the directory when it moves.
const reference = "keychain:"

// Key is a master key.
type Key struct {
	Bytes []byte
	Place Place
	// Where names the place for a person.
	Where   string
	account string
}

// Parse reads a key in base64 that was found at where.
func Parse(encoded, where string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil || len(key) != storage.VaultKeySize {
		return nil, fmt.Errorf("%s must hold %d bytes in base64", where, storage.VaultKeySize)
	}
	return key, nil
}

// Encode is the reverse of Parse.
func Encode(key []byte) string { return base64.StdEncoding.EncodeToString(key) }

func inEnvironment(encoded string) (key Key, err error) {
	key = Key{Place: InEnvironment, Where: Variable}
	key.Bytes, err = Parse(encoded, Variable)
	return key, err
}

func inKeychain(account string) Key {
	return Key{Place: InKeychain, Where: fmt.Sprintf("the system keychain (%s, %s)", service, account), account: account}
}

// load reads the key that a key file holds or names. It says where it looked even when it fails.
func (k Keeper) load(entry string) (Key, error) {
	key := Key{Place: InFile, Where: k.Dir.Path(entry)}
	encoded, err := k.Dir.ReadPrivate(entry)
	if account, named := strings.CutPrefix(encoded, reference); named {
		key = inKeychain(account)
		if k.Keychain == nil {
			return key, fmt.Errorf("the vault key is in the keychain of another system; move the data with `plughost backup` and `plughost restore`, or set %s", Variable)
		}
		if encoded, err = k.Keychain.Get(account); err != nil && !errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("read %s: %w; unlock the keychain, or set %s", key.Where, err, Variable)
		}
	}
	if err == nil {
		key.Bytes, err = Parse(encoded, key.Where)
	}
	return key, err
}

// create makes a key, and returns once it is durably in its place and a key file holds or names it.
func (k Keeper) create(entry string, place Place) (Key, error) {
	secret := make([]byte, storage.VaultKeySize)
	_, _ = rand.Read(secret)
	line := Encode(secret)
	if place == InKeychain {
		account := rand.Text()
		if err := k.Keychain.Set(account, line); err != nil {
			return Key{}, fmt.Errorf("store the vault key in the system keychain: %w; unlock the keychain, or set %s", err, Variable)
		}
		line = reference + account
	}
	if err := k.Dir.Write(entry, line); err != nil {
		return Key{}, err
	}
	// Nothing is sealed with a key that does not come back.
	return k.load(entry)
}

// discard removes a key file, and the keychain's entry that it names.
func (k Keeper) discard(entry string) error {
	key, _ := k.load(entry)
	k.forget(key)
	return os.RemoveAll(k.Dir.Path(entry))
}

// forget ignores a failure, since the entry that stays behind opens nothing.
func (k Keeper) forget(key Key) {
	if key.Place == InKeychain && k.Keychain != nil {
		_ = k.Keychain.Delete(key.account)
	}
}
