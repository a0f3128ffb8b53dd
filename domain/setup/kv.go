package setup

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// MaxKVBytes is the format's limit on a plugin's settings object.
const MaxKVBytes = 64 << 10

// KV returns the plugin's own settings object.
func (s *Store) KV(ctx context.Context, scope Scope) (jsontext.Value, error) {
	state, err := s.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	if state.KV == nil {
		return jsontext.Value("{}"), nil
	}
	return state.KV, nil
}

// SaveKV replaces the plugin's own settings object.
func (s *Store) SaveKV(ctx context.Context, scope Scope, kv jsontext.Value) error {
	if len(kv) > MaxKVBytes {
		return plugin.Errorf(plugin.CodeTooLarge, "The settings are %d bytes; the limit is %d.", len(kv), MaxKVBytes)
	}
	kv = kv.Clone()
	if err := kv.Compact(jsontext.AllowDuplicateNames(false)); err != nil || kv.Kind() != '{' {
		return plugin.Errorf(plugin.CodeInvalidRequest, "The settings must be one JSON object, with no key twice.")
	}
	audit := plugin.Audited(ctx, scope.User, "kv.save", scope.Plugin.ID, "")
	return s.write(ctx, scope, event.Setup, func(ctx context.Context, next *State) (err error) {
		next.KV, next.Revision, err = s.repo.UpdateKV(ctx, scope, event.Setup, replaceKV(kv), audit)
		return err
	})
}

func replaceKV(kv jsontext.Value) KVEdit {
	return func(func() (jsontext.Value, error)) (jsontext.Value, error) { return kv, nil }
}

// hasSetting reports whether the top-level setting is present, not null and not blank.
func (s *State) hasSetting(name string) bool {
	var settings map[string]jsontext.Value
	if json.Unmarshal(s.KV, &settings, jsontext.AllowInvalidUTF8(true)) != nil || settings[name] == nil {
		return false
	}
	var text string
	isTextOrNull := json.Unmarshal(settings[name], &text) == nil
	return !isTextOrNull || strings.TrimSpace(text) != ""
}
