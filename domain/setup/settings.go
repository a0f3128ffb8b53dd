package setup

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxSettingsBytes is for plugins that keep all their data in their settings; the largest known holds 20 MB of notes.
const maxSettingsBytes = 32 << 20

// Settings returns the declared defaults, overlaid by the plugin's settings object.
func (s *Store) Settings(ctx context.Context, scope Scope) (jsontext.Value, error) {
	saved, err := s.KV(ctx, scope)
	if err != nil {
		return nil, err
	}
	var settings object
	for _, declared := range scope.Plugin.Manifest.Settings {
		if len(declared.Default) > 0 {
			settings.set(declared.Key, declared.Default)
		}
	}
	if len(settings.keys) == 0 {
		return saved, nil
	}
	if err := settings.overlay(saved); err != nil {
		return nil, err
	}
	return settings.encode(), nil
}

// DeclaredSettings is Settings without the undeclared keys, which are the plugin's own data.
func (s *Store) DeclaredSettings(ctx context.Context, scope Scope) (jsontext.Value, error) {
	settings, err := s.Settings(ctx, scope)
	if err != nil {
		return nil, err
	}
	var all, shown object
	if err := all.overlay(settings); err != nil {
		return nil, err
	}
	for _, declared := range scope.Plugin.Manifest.Settings {
		if value, has := all.values[declared.Key]; has {
			shown.set(declared.Key, value)
		}
	}
	return shown.encode(), nil
}

// MergeSettings is the plugin's own write: it replaces the top-level keys that changes has, and announces nothing.
func (s *Store) MergeSettings(ctx context.Context, scope Scope, changes jsontext.Value) error {
	return s.mergeSettings(ctx, scope, "", changes)
}

func (s *Store) mergeSettings(ctx context.Context, scope Scope, reason event.Reason, changes jsontext.Value) error {
	audit := plugin.Audited(ctx, scope.User, "settings.save", scope.Plugin.ID, "")
	return s.write(ctx, scope, reason, func(ctx context.Context, next *State) (err error) {
		edit := func(stored func() (jsontext.Value, error)) (jsontext.Value, error) {
			kv, err := stored()
			if err != nil {
				return nil, err
			}
			return merge(kv, changes)
		}
		if s.link == nil {
			// With no other writer memory is what is stored, and it spares reading megabytes back.
			merged, err := merge(next.KV, changes)
			if err != nil {
				return err
			}
			edit = replaceKV(merged)
		}
		next.KV, next.Revision, err = s.repo.UpdateKV(ctx, scope, reason, edit, audit)
		return err
	})
}

func merge(kv, changes jsontext.Value) (merged jsontext.Value, err error) {
	var settings object
	if kv != nil {
		err = settings.overlay(kv)
	}
	if err == nil {
		err = settings.overlay(changes)
	}
	if err != nil {
		return nil, err
	}
	switch merged = settings.encode(); {
	case len(merged) > maxSettingsBytes:
		return nil, plugin.Errorf(plugin.CodeTooLarge, "The settings would be %d bytes; the limit is %d.", len(merged), maxSettingsBytes)
	case bytes.Equal(merged, kv):
		return nil, errUnchanged
	}
	return merged, nil
}

// UpdateSettings is the owner's write: only declared keys of the right type, all or none.
func (s *Store) UpdateSettings(ctx context.Context, scope Scope, changes jsontext.Value) error {
	var given object
	if err := given.overlay(changes); err != nil {
		return err
	}
	declared := scope.Plugin.Manifest.Settings
	for _, key := range given.keys {
		i := slices.IndexFunc(declared, func(setting plugin.Setting) bool { return setting.Key == key })
		if i < 0 {
			return plugin.Errorf(plugin.CodeInvalidArgument, "%s declares no setting %q.", scope.Plugin.Manifest.Name, Clip(key))
		}
		if wanted := misfit(declared[i], given.values[key]); wanted != "" {
			return plugin.Errorf(plugin.CodeInvalidArgument, "The setting %q must be %s.", key, wanted)
		}
	}
	if len(given.keys) == 0 {
		return nil
	}
	return s.mergeSettings(ctx, scope, event.Settings, changes)
}

var shortcut = sync.OnceValue(func() *regexp.Regexp {
	const function = `(?i:F[1-9]|F1[0-2])`
	return regexp.MustCompile(`^(` + function + `|((Mod|Ctrl|Alt|Shift)\+)+([A-Za-z0-9]|` + function +
		`|Enter|Space|Tab|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)` +
		`|Comma|Period|Equal|Minus|Slash|Backslash|Semicolon|Quote|Bracket(Left|Right)|Backquote))$`)
})

// misfit says what the setting takes, or returns "" if it takes value.
func misfit(setting plugin.Setting, value jsontext.Value) string {
	// A number that is not finite stays nil.
	var given any
	if json.Unmarshal(value, &given) != nil {
		given = nil
	}
	text, isText := given.(string)
	_, isNumber := given.(float64)
	_, isBoolean := given.(bool)
	offered := func(option plugin.SettingOption) bool {
		var scalar any
		return json.Unmarshal(option.Value, &scalar) == nil && scalar == given && option.Value.Kind() == value.Kind()
	}
	switch {
	case setting.Type == "string" && !isText:
		return "a string"
	case setting.Type == "number" && !isNumber:
		return "a finite number"
	case setting.Type == "boolean" && !isBoolean:
		return "true or false"
	case setting.Type == "select" && !slices.ContainsFunc(setting.Options, offered):
		return "one of the values that it lists"
	case setting.Type == "shortcut" && !shortcut().MatchString(text):
		return "a shortcut, such as Mod+Shift+K or F6"
	}
	return ""
}
