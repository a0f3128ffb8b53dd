package setup

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"plughost/domain/plugin"
)

const (
	// MaxSecretLength is the format's limit, in characters.
	MaxSecretLength = 4096
	// A tail helps the user tell keys apart; it is shown only for values long enough to spare it.
	tailLength       = 4
	minLengthForTail = 12
)

// SecretStatus is all that can be read back of a secret.
type SecretStatus struct {
	Key     string `json:"key"`
	Label   string `json:"label"`
	Saved   bool   `json:"saved"`
	Expired bool   `json:"expired,omitzero"`
	Tail    string `json:"tail,omitzero"`
	// Shared marks what is the team's to provide.
	Shared bool `json:"shared,omitzero"`
	// Field is set for an MCP server's value, and Value for one of those that is no secret.
	Field *plugin.Field `json:"field,omitzero"`
	Value string        `json:"value,omitzero"`
}

// Secrets describes each declared secret. It holds servers' plain values, so it is not for agents or viewers.
func (s *Store) Secrets(ctx context.Context, scope Scope) ([]SecretStatus, error) {
	state, err := s.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	var statuses []SecretStatus
	for _, c := range scope.Plugin.Manifest.Credentials {
		if c.Kind != plugin.CredentialSecret {
			continue
		}
		status := SecretStatus{Key: c.Key, Label: c.Label, Shared: state.Credentials[c.Key].team}
		if secret := state.Credentials[c.Key].secret(&c); secret != nil {
			status.Saved, status.Expired = true, secret.Refused
			switch {
			case status.Shared:
			case c.Input != nil && c.Input.Plain:
				status.Value = secret.Value
			default:
				status.Tail = tail(secret.Value)
			}
		}
		if c.Input != nil {
			field := fieldFor(plugin.Requirement{Label: c.Label, Hint: c.Hint}, c.Input)
			field.Required, status.Field = isRequired(scope.Plugin.Manifest, c.Key), &field
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func tail(value string) string {
	if characters := []rune(value); len(characters) >= minLengthForTail && !strings.Contains(value, "\n") {
		return string(characters[len(characters)-tailLength:])
	}
	return ""
}

// SaveSecret stores a pasted value, bound to where the plugin now sends it.
func (s *Store) SaveSecret(ctx context.Context, scope Scope, key, pasted string) error {
	c, err := scope.declared(key, plugin.CredentialSecret)
	if err != nil {
		return err
	}
	// Before the value is looked at, since a path's faults tell of the server's files.
	if err := s.mayGive(ctx, scope, c); err != nil {
		return err
	}
	var value string
	if c.Input != nil {
		value, err = s.cleanInput(scope.Plugin.Manifest, c, pasted)
	} else {
		value, err = cleanPasted(pasted, c.Inject != nil && c.Exchange == nil)
	}
	if err == nil && !s.isAdmin(scope.User) {
		err = checkMembersInput(scope.Plugin.Manifest, c, value)
	}
	if err != nil {
		return err
	}
	return s.update(ctx, scope, plugin.CredentialSecret, key, "secret.save", func(c *plugin.Credential, saved *Saved) error {
		saved.Secret = &Secret{Value: value, Binding: saved.binding(c)}
		return nil
	})
}

// DeleteSecret erases a secret, if there is one.
func (s *Store) DeleteSecret(ctx context.Context, scope Scope, key string) error {
	return s.update(ctx, scope, plugin.CredentialSecret, key, "secret.delete", func(_ *plugin.Credential, saved *Saved) error {
		if saved.Secret == nil {
			return errUnchanged
		}
		saved.Secret = nil
		return nil
	})
}

// markSecret records whether the service refuses value, unless the user has replaced it meanwhile.
func (s *Store) markSecret(ctx context.Context, scope Scope, key, value string, refused bool) error {
	return s.update(ctx, scope, plugin.CredentialSecret, key, "secret."+verdictOf(refused), func(_ *plugin.Credential, saved *Saved) error {
		if saved.Secret == nil || saved.Secret.Value != value || saved.Secret.Refused == refused {
			return errUnchanged
		}
		saved.Secret.Refused = refused
		return nil
	})
}

// CleanKey tidies a pasted key that will go in a header.
func CleanKey(pasted string) (string, error) { return cleanPasted(pasted, true) }

// cleanPasted trims what copying adds to the ends of a value, and refuses what cannot be sent.
// Its errors never repeat the value.
func cleanPasted(pasted string, forHeader bool) (string, error) {
	value := trimInvisible(pasted)
	if value == "" {
		return "", plugin.Errorf(plugin.CodeInvalidRequest, "The value is empty.")
	}
	if utf8.RuneCountInString(value) > MaxSecretLength {
		return "", plugin.Errorf(plugin.CodeTooLarge, "The value is longer than %d characters.", MaxSecretLength)
	}
	for i, r := range []rune(value) {
		var fault string
		switch {
		case r == '\n' || r == '\r':
			fault = "a line break"
		case unicode.IsControl(r):
			fault = "a control character"
		case forHeader && r > unicode.MaxASCII && isInvisible(r):
			fault = "an invisible character"
		case forHeader && r > unicode.MaxASCII:
			fault = "a character outside ASCII"
		default:
			continue
		}
		return "", plugin.Errorf(plugin.CodeInvalidRequest,
			"The value has %s at position %d, which cannot be sent in a request. Copy it again.", fault, i+1)
	}
	return value, nil
}

func trimInvisible(text string) string { return strings.TrimFunc(text, isInvisible) }

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
