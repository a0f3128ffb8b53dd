package setup

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// maxForeignText bounds, in characters, a provider's text that is shown to the user.
const maxForeignText = 200

// Clip cuts a provider's text to a length fit for a card.
func Clip(text string) string {
	if characters := []rune(text); len(characters) > maxForeignText {
		return string(characters[:maxForeignText]) + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// identify reads an account's name, and the label to show for it, from the provider's profile.
func identify(declared *plugin.Identity, profile jsontext.Value, tokens Tokens) (identity, label string) {
	read := func(path string) string {
		// The plugin picks the paths and can read the label, so a profile that echoes the token must not reach it.
		return Redact(textAt(profile, path), tokens.Access, tokens.Refresh)
	}
	identity = Clip(read(declared.LabelPath))
	for rest := declared.DisplayTemplate; rest != ""; {
		before, after, _ := strings.Cut(rest, "{")
		path, after, closed := strings.Cut(after, "}")
		value := read(path)
		if closed && value == "" {
			return identity, identity
		}
		label, rest = label+before+value, after
	}
	return identity, cmp.Or(Clip(label), identity)
}

// textAt returns the string or the digits of the number at a dot path, or "".
func textAt(value jsontext.Value, path string) string {
	for name := range strings.SplitSeq(path, ".") {
		var object map[string]jsontext.Value
		if json.Unmarshal(value, &object) != nil {
			return ""
		}
		value = object[name]
	}
	var text string
	if value.Kind() == '0' {
		return string(value)
	}
	if json.Unmarshal(value, &text) != nil {
		return ""
	}
	return text
}
