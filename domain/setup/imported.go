package setup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"plughost/domain/plugin"
)

// CheckValues says which of a configuration's values, by key, no server could be given.
func CheckValues(values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if utf8.RuneCountInString(values[key]) > maxLocalLength {
			return plugin.Errorf(plugin.CodeTooLarge, "The value of %s is longer than %d characters.", key, maxLocalLength)
		}
		if strings.ContainsRune(values[key], 0) {
			return invalidValue("The value of %s has a NUL character.", key)
		}
	}
	return nil
}

// Import stores values that passed CheckValues exactly as they are. One that the last import brought too
// does not displace what the user has entered since.
func (s *Store) Import(ctx context.Context, scope Scope, values map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		digest := importDigest(values[key])
		c, err := scope.declared(key, plugin.CredentialSecret)
		if err != nil {
			return err
		}
		// Not update: the importer's own value is kept even while the team's stands in for it.
		err = s.commit(ctx, scope, key, "secret.import", func(saved *Saved) error {
			if saved.Imported == digest && saved.secret(c) != nil {
				return errUnchanged
			}
			saved.Secret, saved.Imported = &Secret{Value: values[key], Binding: saved.binding(c)}, digest
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// WasImported reports whether the last import brought these values, whatever the user has entered since.
func (s *Store) WasImported(ctx context.Context, scope Scope, values map[string]string) bool {
	e, err := s.entry(ctx, scope)
	if err != nil {
		return false
	}
	for key, value := range values {
		if e.state.Load().Credentials[key].Imported != importDigest(value) {
			return false
		}
	}
	return true
}

func importDigest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}
