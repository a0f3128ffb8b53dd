package setup

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// filler looks up the values of one server's templates. It keeps the first error, and notes the secrets and folders that it hands out.
type filler struct {
	seat  plugin.Seat
	state *State
	home  string

	secrets, folders []string
	err              error
}

func (f *filler) fail(code plugin.Code, format string, arguments ...any) {
	if f.err == nil {
		f.err = plugin.Errorf(code, format, arguments...)
	}
}

func (f *filler) refuse(format string, arguments ...any) {
	f.fail(plugin.CodeInvalidRequest, format, arguments...)
}

// text fills in a template. A value that may be missing, and is, is empty.
func (f *filler) text(template plugin.Template) string {
	var filled strings.Builder
	for _, part := range template {
		separator := ","
		if c := f.seat.Plugin.Manifest.Credential(part.Text); part.From == plugin.FromCredential && c != nil && isPath(c.Input) {
			separator = string(os.PathListSeparator)
		}
		filled.WriteString(strings.Join(f.values(part), separator))
	}
	return filled.String()
}

// complete reports whether no value of a template is missing.
func (f *filler) complete(template plugin.Template) bool {
	return !slices.ContainsFunc(template, func(part plugin.Part) bool { return len(f.values(part)) == 0 })
}

// needed is text for a template that makes no sense with a value missing.
func (f *filler) needed(template plugin.Template) string {
	for _, part := range template {
		if len(f.values(part)) == 0 {
			f.missing(part.Text)
		}
	}
	return f.text(template)
}

func (f *filler) missing(key string) {
	if c := f.seat.Plugin.Manifest.Credential(key); c != nil {
		key = c.Label
	}
	f.fail(plugin.CodeSetupRequired, "%s is not set up, so the server was not started. The user can add it in the plughost console.", key)
}

// values returns what a part stands for: nothing, one text or a list.
func (f *filler) values(part plugin.Part) []string {
	switch part.From {
	case plugin.FromCredential:
		return f.input(part.Text)
	case plugin.FromSetting:
		return []string{f.setting(part.Text)}
	case plugin.FromPackage:
		return []string{f.seat.Plugin.Dir}
	case plugin.FromWorkspace:
		if f.state.member {
			f.fail(plugin.CodePermissionDenied, "The server works on a folder of the host's machine, which only an administrator can name.")
		}
		if f.seat.Workspace == "" {
			f.refuse("The server works on ${workspaceFolder}, and this session has no approved working directory.")
		}
		return []string{f.seat.Workspace}
	case plugin.FromHome:
		if f.home == "" {
			f.refuse("The server needs the user's home directory, and the host's account has none.")
		}
		return []string{f.home}
	default:
		return []string{part.Text}
	}
}

func (f *filler) input(key string) (values []string) {
	m := f.seat.Plugin.Manifest
	c := m.Credential(key)
	if c == nil || c.Input == nil {
		f.refuse("The server uses ${input:%s}, which the plugin does not declare.", key)
		return nil
	}
	secret := f.state.Credentials[key].secret(c)
	if secret == nil {
		if isRequired(m, key) {
			f.missing(key)
		}
		// A default is the author's word: it is no secret, grants nothing and names no other value.
		for _, fallback := range c.Input.Default {
			values = append(values, f.text(slices.DeleteFunc(slices.Clone(fallback), func(p plugin.Part) bool { return p.From == plugin.FromCredential })))
		}
		return values
	}
	if values = []string{secret.Value}; c.Input.Multiple {
		values = lines(secret.Value)
	}
	if isPath(c.Input) {
		f.folders = append(f.folders, values...)
	}
	if !c.Input.Plain {
		f.hide(values...)
	}
	return values
}

// innerSecret is the token or the URL's password within a larger value, such as a JSON object of headers.
var innerSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)bearer ([\w.~+/=-]+)|://[^\s/:@]*:(\S+)@`) })

// hide notes secrets, and the parts that a server may repeat alone.
func (f *filler) hide(values ...string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			f.secrets = append(f.secrets, value)
		}
		if words := strings.Fields(value); len(words) == 2 {
			f.secrets = append(f.secrets, words[1])
		}
		for _, match := range innerSecret().FindAllStringSubmatch(value, -1) {
			decoded, _ := url.PathUnescape(match[2])
			f.secrets = append(f.secrets, match[1]+match[2], cmp.Or(decoded, match[1]+match[2]))
		}
	}
}

// setting returns a setting that is a number, a boolean or a string with something in it.
func (f *filler) setting(key string) string {
	var saved map[string]jsontext.Value
	_ = json.Unmarshal(f.state.KV, &saved, jsontext.AllowInvalidUTF8(true)) // none is saved, or it is an object
	value, chosen := saved[key]
	for _, declared := range f.seat.Plugin.Manifest.Settings {
		if declared.Key == key && (!chosen || bytes.Equal(value, declared.Default)) {
			value, chosen = declared.Default, false
		}
	}
	var text string
	if strings.ContainsRune("0tf", rune(value.Kind())) {
		text = string(value)
	} else if json.Unmarshal(value, &text) != nil || text == "" {
		f.fail(plugin.CodeSetupRequired, "The server needs the setting %q, which is empty. The user can set it with `plughost settings %s`.", key, f.seat.Plugin.ID)
	}
	if chosen && f.state.member {
		use := useOf(f.seat.Plugin.Manifest, plugin.Part{From: plugin.FromSetting, Text: key})
		f.err = cmp.Or(f.err, use.check("The setting "+strconv.Quote(key), text))
	}
	return text
}
