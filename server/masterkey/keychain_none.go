//go:build !darwin && !windows

package masterkey

// Here a keychain needs a desktop session, which a server does not have.
func systemKeychain() Keychain { return nil }
