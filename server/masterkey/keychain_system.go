//go:build darwin || windows

package masterkey

import (
	"errors"
	"io/fs"

	"github.com/zalando/go-keyring"
)

func systemKeychain() Keychain { return osKeychain{} }

type osKeychain struct{}

func (osKeychain) Get(account string) (string, error) {
	secret, err := keyring.Get(service, account)
	if errors.Is(err, keyring.ErrNotFound) {
		err = fs.ErrNotExist
	}
	return secret, err
}

func (osKeychain) Set(account, secret string) error { return keyring.Set(service, account, secret) }

func (osKeychain) Delete(account string) error { return keyring.Delete(service, account) }
